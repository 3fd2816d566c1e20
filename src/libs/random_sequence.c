#include "libs/random_sequence.h"

#include "runtime/library.h"

#include <glib.h>
#include <gputwin/random_engines.h>

// XORWOW and MRG32k3a deal one item to each subsequence in turn: a number, or a pair of normal ones. Philox deals four
// numbers to each, and needs no states, since it can go straight to any of them.
enum { XORWOW_STREAMS = 4096, MRG_STREAMS = 81920, PHILOX_STREAMS = 65536, PHILOX_RUN = 4 };
// What a thread takes at a time.
enum { PIECE_STREAMS = 1024, PIECE_RUNS = 8192 };

typedef union State {
  __gputwin_xorwow xorwow;
  __gputwin_mrg mrg;
  __gputwin_philox philox;
} State;

struct Sequence {
  Origin origin;
  size_t streams;
  GMutex lock;
  uint64_t next_item;
  GArray *states; // of the first so many streams; the others are made when they are needed
  State fresh;    // the next stream's, at the start of the offset's round
};

typedef struct Job {
  const Sequence *sequence;
  const Request *request;
  uint64_t first, end; // items
} Job;

static void skip(Engine engine, State *state, uint64_t subsequences, uint64_t draws) {
  if (engine == ENGINE_XORWOW) __gputwin_xorwow_skip(&state->xorwow, subsequences, draws);
  if (engine == ENGINE_MRG) __gputwin_mrg_skip(&state->mrg, subsequences, draws);
}

Sequence *sequence_new(Origin origin) {
  Sequence *sequence = g_atomic_rc_box_new0(Sequence);
  sequence->origin = origin;
  sequence->streams = origin.engine == ENGINE_MRG && !origin.legacy_order ? MRG_STREAMS : XORWOW_STREAMS;
  sequence->next_item = origin.offset;
  sequence->states = g_array_new(FALSE, FALSE, sizeof(State));
  g_mutex_init(&sequence->lock);
  if (origin.engine == ENGINE_XORWOW) __gputwin_xorwow_seed(&sequence->fresh.xorwow, origin.seed);
  if (origin.engine == ENGINE_MRG) __gputwin_mrg_seed(&sequence->fresh.mrg, origin.seed);
  skip(origin.engine, &sequence->fresh, 0, origin.offset / sequence->streams);
  return sequence;
}

Sequence *sequence_ref(Sequence *sequence) {
  return g_atomic_rc_box_acquire(sequence);
}

static void clear(void *data) {
  Sequence *sequence = data;
  g_array_unref(sequence->states);
  g_mutex_clear(&sequence->lock);
}

void sequence_unref(Sequence *sequence) {
  if (sequence) g_atomic_rc_box_release_full(sequence, clear);
}

static unsigned draw_bits(Engine engine, State *state) {
  if (engine == ENGINE_XORWOW) return __gputwin_xorwow_next(&state->xorwow);
  return engine == ENGINE_MRG ? __gputwin_mrg_next(&state->mrg) : __gputwin_philox_next(&state->philox);
}

static double draw_uniform(Engine engine, State *state, bool doubles) {
  if (engine == ENGINE_MRG) return __gputwin_mrg_uniform(&state->mrg);
  const unsigned bits = draw_bits(engine, state);
  return doubles ? __gputwin_uniform_double_from(bits, draw_bits(engine, state)) : __gputwin_uniform_from(bits);
}

static size_t numbers_per_draw(const Request *request) {
  return request->distribution >= NORMAL ? 2 : 1;
}

// Gives numbers_per_draw() of them. A double holds each kind exactly.
static inline void draw(Engine engine, State *state, const Request *request, double numbers[2]) {
  numbers[0] = request->distribution == BITS ? draw_bits(engine, state) : draw_uniform(engine, state, request->doubles);
  if (request->distribution < NORMAL) return;
  numbers[1] = draw_uniform(engine, state, request->doubles);
  if (request->doubles) {
    __gputwin_normal_pair_double(numbers[0], numbers[1], &numbers[0], &numbers[1]);
  } else {
    float x = 0, y = 0;
    __gputwin_normal_pair((float)numbers[0], (float)numbers[1], &x, &y);
    numbers[0] = x, numbers[1] = y;
  }
  for (int i = 0; i < 2; i++) {
    numbers[i] = request->mean + request->deviation * numbers[i];
    if (request->distribution == LOG_NORMAL) numbers[i] = exp(numbers[i]);
  }
}

static inline void store(const Request *request, size_t index, double number) {
  if (request->distribution == BITS)
    ((unsigned *)request->output)[index] = (unsigned)number;
  else if (request->doubles)
    ((double *)request->output)[index] = number;
  else
    ((float *)request->output)[index] = (float)number;
}

static void deal_streams(void *data, size_t piece) {
  const Job *job = data;
  const Sequence *sequence = job->sequence;
  const size_t width = numbers_per_draw(job->request), first_stream = piece * PIECE_STREAMS;
  State *states = (State *)sequence->states->data;
  for (uint64_t round = job->first - job->first % sequence->streams; round < job->end; round += sequence->streams) {
    const uint64_t end = MIN(round + first_stream + PIECE_STREAMS, job->end);
    for (uint64_t item = MAX(round + first_stream, job->first); item < end; item++) {
      double numbers[2];
      draw(sequence->origin.engine, &states[item - round], job->request, numbers);
      for (size_t i = 0; i < width; i++) store(job->request, (item - job->first) * width + i, numbers[i]);
    }
  }
}

static void deal_runs(void *data, size_t piece) {
  const Job *job = data;
  const Request *request = job->request;
  const uint64_t first_run = job->first / PHILOX_RUN + piece * PIECE_RUNS;
  for (uint64_t run = first_run; run < first_run + PIECE_RUNS && run * PHILOX_RUN < job->end; run++) {
    State state;
    double numbers[PHILOX_RUN + 1];
    __gputwin_philox_seed(&state.philox, job->sequence->origin.seed);
    __gputwin_philox_skip(&state.philox, run % PHILOX_STREAMS, run / PHILOX_STREAMS * PHILOX_RUN << request->doubles);
    for (size_t i = 0; i < PHILOX_RUN; i += numbers_per_draw(request)) draw(ENGINE_PHILOX, &state, request, numbers + i);
    for (uint64_t item = MAX(run * PHILOX_RUN, job->first); item < MIN((run + 1) * PHILOX_RUN, job->end); item++)
      store(request, item - job->first, numbers[item % PHILOX_RUN]);
  }
}

static void make_states(Sequence *sequence, size_t count) {
  const Origin *origin = &sequence->origin;
  while (sequence->states->len < count) {
    State state = sequence->fresh;
    if (sequence->states->len < origin->offset % sequence->streams) draw_bits(origin->engine, &state);
    g_array_append_val(sequence->states, state);
    skip(origin->engine, &sequence->fresh, 1, 0);
  }
}

void sequence_generate(Sequence *sequence, const Request *request) {
  const bool philox = sequence->origin.engine == ENGINE_PHILOX;
  const size_t items = philox ? request->count : request->count / numbers_per_draw(request);
  g_mutex_lock(&sequence->lock);
  // Only the place in a round matters to the engines with states.
  const uint64_t first = philox ? sequence->next_item : sequence->next_item % sequence->streams;
  Job job = {sequence, request, first, first + items};
  if (philox) {
    __gputwin_parallel_for((items / PHILOX_RUN + 1) / PIECE_RUNS + 1, deal_runs, &job);
  } else {
    const size_t streams = MIN(job.end, sequence->streams);
    make_states(sequence, streams);
    __gputwin_parallel_for((streams + PIECE_STREAMS - 1) / PIECE_STREAMS, deal_streams, &job);
  }
  sequence->next_item = job.end;
  g_mutex_unlock(&sequence->lock);
}
