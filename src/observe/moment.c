// Vector clocks. A clock counts along chains of ordered work, not along streams: new work extends any chain whose end
// it follows. Clocks are thus as long as the program is concurrent, however many streams it makes and destroys.
#include "observe/timeline.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

typedef struct Clock {
  uint64_t *ticks;
  unsigned length;
} Clock;

// Everything so far on a GPU's legacy stream, on its blocking streams, and on any.
typedef struct GpuClocks {
  Clock legacy, blocking, all;
} GpuClocks;

struct Order {
  GMutex lock;
  Clock ends; // of the chains
  Clock host;
  GpuClocks *gpus;
  unsigned gpu_count, streams_named;
  bool has_non_blocking;
  GQueue unfinished; // moments
};

struct Timeline {
  Order *order;
  unsigned gpu;
  StreamKind kind;
  bool is_branch;
  char *name; // a GRefString
  Clock clock;
};

struct Moment {
  Order *order;
  Clock clock; // never changes
  unsigned chain;
  bool on_legacy_stream;
  char *stream_name;
  GList link;
};

static uint64_t clock_at(const Clock *clock, unsigned chain) {
  return chain < clock->length ? clock->ticks[chain] : 0;
}

static void clock_extend(Clock *clock, unsigned length) {
  if (length <= clock->length) return;
  clock->ticks = g_renew(uint64_t, clock->ticks, length);
  memset(clock->ticks + clock->length, 0, (length - clock->length) * sizeof *clock->ticks);
  clock->length = length;
}

static void clock_join(Clock *clock, const Clock *other) {
  clock_extend(clock, other->length);
  for (unsigned i = 0; i < other->length; i++) clock->ticks[i] = MAX(clock->ticks[i], other->ticks[i]);
}

static void join_locked(Order *order, Clock *clock, const Clock *other) {
  g_mutex_lock(&order->lock);
  clock_join(clock, other);
  g_mutex_unlock(&order->lock);
}

static bool clock_has(const Clock *clock, const Moment *moment) {
  return clock_at(clock, moment->chain) >= moment->clock.ticks[moment->chain];
}

Order *order_new(unsigned gpu_count) {
  Order *order = g_new0(Order, 1);
  g_mutex_init(&order->lock);
  order->gpus = g_new0(GpuClocks, gpu_count);
  order->gpu_count = gpu_count;
  return order;
}

void order_free(Order *order) {
  for (unsigned i = 0; i < order->gpu_count; i++) {
    g_free(order->gpus[i].legacy.ticks);
    g_free(order->gpus[i].blocking.ticks);
    g_free(order->gpus[i].all.ticks);
  }
  g_free(order->gpus);
  g_free(order->ends.ticks);
  g_free(order->host.ticks);
  g_mutex_clear(&order->lock);
  g_free(order);
}

static char *name_stream(Order *order, unsigned gpu, StreamKind kind) {
  if (kind != STREAM_LEGACY) return g_strdup_printf("stream %u", ++order->streams_named);
  return order->gpu_count > 1 ? g_strdup_printf("the default stream of device %u", gpu)
                              : g_strdup("the default stream");
}

Timeline *timeline_new(Order *order, unsigned gpu, StreamKind kind) {
  g_mutex_lock(&order->lock);
  g_autofree char *name = name_stream(order, gpu, kind);
  order->has_non_blocking |= kind == STREAM_NON_BLOCKING;
  g_mutex_unlock(&order->lock);
  Timeline *timeline = g_new(Timeline, 1);
  *timeline = (Timeline){order, gpu, kind, .name = g_ref_string_new(name)};
  return timeline;
}

Timeline *timeline_branch(const Timeline *trunk) {
  g_autofree char *name = g_strconcat(trunk->is_branch ? "" : "a branch of a graph in ", trunk->name, NULL);
  Timeline *branch = g_new(Timeline, 1);
  *branch = (Timeline){trunk->order, trunk->gpu, trunk->kind, true, .name = g_ref_string_new(name)};
  timeline_join(branch, trunk);
  return branch;
}

void timeline_free(Timeline *timeline) {
  if (!timeline) return;
  g_ref_string_release(timeline->name);
  g_free(timeline->clock.ticks);
  g_free(timeline);
}

// Puts the clock at the new end of a chain.
static unsigned extend_chain(Order *order, Clock *clock) {
  unsigned chain = 0;
  while (clock_at(clock, chain) != clock_at(&order->ends, chain)) chain++;
  clock_extend(clock, chain + 1);
  clock_extend(&order->ends, chain + 1);
  clock->ticks[chain] = ++order->ends.ticks[chain];
  return chain;
}

Moment *timeline_advance(Timeline *timeline) {
  Order *order = timeline->order;
  GpuClocks *gpu = &order->gpus[timeline->gpu];
  const bool legacy = timeline->kind == STREAM_LEGACY, implicit = timeline->kind != STREAM_NON_BLOCKING;
  Moment *moment = g_atomic_rc_box_new0(Moment);
  moment->order = order;
  moment->on_legacy_stream = legacy && !timeline->is_branch;
  moment->stream_name = g_ref_string_acquire(timeline->name);
  moment->link.data = moment_ref(moment);

  g_mutex_lock(&order->lock);
  clock_join(&timeline->clock, &order->host);
  if (implicit) clock_join(&timeline->clock, legacy ? &gpu->blocking : &gpu->legacy);
  moment->chain = extend_chain(order, &timeline->clock);
  clock_join(&moment->clock, &timeline->clock);
  if (implicit) clock_join(legacy ? &gpu->legacy : &gpu->blocking, &moment->clock);
  clock_join(&gpu->all, &moment->clock);
  g_queue_push_tail_link(&order->unfinished, &moment->link);
  g_mutex_unlock(&order->lock);
  return moment;
}

void moment_finish(Moment *moment) {
  g_mutex_lock(&moment->order->lock);
  g_queue_unlink(&moment->order->unfinished, &moment->link);
  g_mutex_unlock(&moment->order->lock);
  moment_unref(moment);
}

void timeline_wait(Timeline *timeline, const Moment *moment) {
  join_locked(timeline->order, &timeline->clock, &moment->clock);
}

void timeline_join(Timeline *timeline, const Timeline *other) {
  join_locked(timeline->order, &timeline->clock, &other->clock);
}

void host_waited_for_moment(const Moment *moment) {
  join_locked(moment->order, &moment->order->host, &moment->clock);
}

void host_waited_for_timeline(const Timeline *timeline) {
  Order *order = timeline->order;
  join_locked(order, &order->host, &timeline->clock);
  if (timeline->kind == STREAM_LEGACY) join_locked(order, &order->host, &order->gpus[timeline->gpu].blocking);
}

void host_waited_for_gpu(Order *order, unsigned gpu) {
  join_locked(order, &order->host, &order->gpus[gpu].all);
}

Moment *moment_ref(Moment *moment) {
  return g_atomic_rc_box_acquire(moment);
}

static void moment_clear(void *data) {
  Moment *moment = data;
  g_free(moment->clock.ticks);
  g_ref_string_release(moment->stream_name);
}

void moment_unref(Moment *moment) {
  if (moment) g_atomic_rc_box_release_full(moment, moment_clear);
}

bool moment_precedes(const Moment *earlier, const Moment *later) {
  return clock_has(&later->clock, earlier);
}

bool moment_is_settled(const Moment *moment) {
  Order *order = moment->order;
  g_mutex_lock(&order->lock);
  bool settled = clock_has(&order->host, moment);
  for (const GList *link = order->unfinished.head; settled && link; link = link->next)
    settled = moment_precedes(moment, link->data);
  g_mutex_unlock(&order->lock);
  return settled;
}

// A stream that the program has made may have a rival by the next call, so it always counts.
bool moment_may_overlap(const Moment *moment) {
  Order *order = moment->order;
  g_mutex_lock(&order->lock);
  const bool may_overlap = !moment->on_legacy_stream || order->has_non_blocking || order->gpu_count > 1;
  g_mutex_unlock(&order->lock);
  return may_overlap;
}

const char *moment_stream_name(const Moment *moment) {
  return moment->stream_name;
}
