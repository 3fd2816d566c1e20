#include "runtime/pool.h"

#include "runtime/threads.h"

#include <stdatomic.h>

// Long enough to bridge the gap between back-to-back launches, which then pay for no wake-up.
enum { SPIN_NS = 100000 };

// The parts of Pool.state.
static const uint64_t INSIDE = (1U << 31) - 1, OPEN = 1U << 31, NEXT_JOB = (uint64_t)1 << 32;

struct Pool {
  unsigned threads;
  atomic_bool taken;
  bool started;
  void (*work)(void *data);
  void *data;
  _Atomic uint64_t state; // the job's number, whether workers may still join it, and how many are inside

  GMutex lock;
  GCond invited, left;
  atomic_uint sleepers;
  atomic_bool owner_sleeps, closing;
  unsigned alive;
};

Pool *pool_new(unsigned threads) {
  Pool *pool = g_new0(Pool, 1);
  pool->threads = threads;
  g_mutex_init(&pool->lock);
  g_cond_init(&pool->invited);
  g_cond_init(&pool->left);
  return pool;
}

void pool_free(Pool *pool) {
  g_mutex_lock(&pool->lock);
  pool->closing = true;
  g_cond_broadcast(&pool->invited);
  while (pool->alive) g_cond_wait(&pool->left, &pool->lock);
  g_mutex_unlock(&pool->lock);
  g_cond_clear(&pool->invited);
  g_cond_clear(&pool->left);
  g_mutex_clear(&pool->lock);
  g_free(pool);
}

unsigned pool_threads(const Pool *pool) {
  return pool->threads;
}

// False once the thread should sleep instead.
static bool spin(uint64_t since_ns) {
#ifdef __x86_64__
  for (int i = 0; i < 8; i++) __builtin_ia32_pause();
#endif
  return clock_now_ns() - since_ns < SPIN_NS;
}

static void await_job(Pool *pool, uint64_t last_job) {
  for (uint64_t since_ns = clock_now_ns(); spin(since_ns);)
    if (pool->state / NEXT_JOB != last_job) return;
  g_mutex_lock(&pool->lock);
  pool->sleepers++;
  while (pool->state / NEXT_JOB == last_job && !pool->closing) g_cond_wait(&pool->invited, &pool->lock);
  pool->sleepers--;
  g_mutex_unlock(&pool->lock);
}

static void leave_job(Pool *pool) {
  if ((--pool->state & INSIDE) || !pool->owner_sleeps) return;
  g_mutex_lock(&pool->lock);
  g_cond_signal(&pool->left);
  g_mutex_unlock(&pool->lock);
}

static void *serve(void *data) {
  Pool *pool = data;
  for (uint64_t last_job = 0; !pool->closing;) {
    await_job(pool, last_job);
    uint64_t state = pool->state;
    while ((state & OPEN) && !atomic_compare_exchange_weak(&pool->state, &state, state + 1)) continue;
    last_job = state / NEXT_JOB;
    if (!(state & OPEN)) continue;
    pool->work(pool->data);
    leave_job(pool);
  }
  g_mutex_lock(&pool->lock);
  pool->alive--;
  g_cond_signal(&pool->left);
  g_mutex_unlock(&pool->lock);
  return NULL;
}

static void wake(Pool *pool, size_t helpers) {
  g_mutex_lock(&pool->lock);
  if (helpers >= pool->sleepers)
    g_cond_broadcast(&pool->invited);
  else
    for (size_t i = 0; i < helpers; i++) g_cond_signal(&pool->invited);
  g_mutex_unlock(&pool->lock);
}

bool pool_invite(Pool *pool, void (*work)(void *data), void *data, size_t helpers) {
  if (pool->threads == 1 || !helpers || atomic_exchange(&pool->taken, true)) return false;
  pool->work = work;
  pool->data = data;
  pool->state += NEXT_JOB + OPEN;
  if (pool->sleepers) wake(pool, helpers);
  if (!pool->started)
    while (pool->alive + 1 < pool->threads && threads_start("gputwin-worker", serve, pool)) pool->alive++;
  pool->started = true;
  return true;
}

void pool_dismiss(Pool *pool) {
  pool->state &= ~OPEN;
  for (uint64_t since_ns = clock_now_ns(); (pool->state & INSIDE) && spin(since_ns);) continue;
  if (pool->state & INSIDE) {
    g_mutex_lock(&pool->lock);
    pool->owner_sleeps = true;
    while (pool->state & INSIDE) g_cond_wait(&pool->left, &pool->lock);
    pool->owner_sleeps = false;
    g_mutex_unlock(&pool->lock);
  }
  pool->taken = false;
}

typedef struct Loop {
  size_t count;
  atomic_size_t next;
  void (*work)(void *data, size_t index);
  void *data;
} Loop;

static void run_loop(void *data) {
  Loop *loop = data;
  for (size_t index; (index = loop->next++) < loop->count;) loop->work(loop->data, index);
}

void pool_for(Pool *pool, size_t count, void (*work)(void *data, size_t index), void *data) {
  Loop loop = {.count = count, .work = work, .data = data};
  bool shared = count > 1 && pool_invite(pool, run_loop, &loop, count - 1);
  run_loop(&loop);
  if (shared) pool_dismiss(pool);
}
