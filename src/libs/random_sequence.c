#include "libs/random_sequence.h"

#include "runtime/library.h"

#include <glib.h>
#include <gputwin/random_engines.h>

// The subsequences take turns. In a turn XORWOW and MRG32k3a give one number, or one pair of normal ones. Philox gives
// four, and a turn that a request only begins is drawn again by the next.
enum { XORWOW_STREAMS = 4096, MRG_STREAMS = 81920, PHILOX_STREAMS = 65536, PHILOX_TURN = 4 };
// What a thread takes at a time.
enum { PIECE_STREAMS = 1024 };

typedef union State {
  __gputwin_xorwow xorwow;
  __gputwin_mrg mrg;
  __gputwin_philox philox;
} State;

struct Sequence {
  Origin origin;
  size_t streams;
  GMutex lock;
  size_t next_stream, used; // `used` counts the numbers of its turn that are gone
  GArray *states;           // of the first so many streams; the others are made when they are needed
  State fresh;              // the next of those, at the start of the offset's round
  size_t ahead;             // how many streams the offset has taken through that round
};

typedef struct Job {
  const Sequence *sequence;
  const Request *request;
  size_t turn;       // numbers
  size_t first, end; // numbers, from the start of the present round
} Job;

static void skip(Engine engine, State *state, uint64_t subsequences, uint64_t draws) {
  if (engine == ENGINE_XORWOW) __gputwin_xorwow_skip(&state->xorwow, subsequences, draws);
  if (engine == ENGINE_MRG) __gputwin_mrg_skip(&state->mrg, subsequences, draws);
  if (engine == ENGINE_PHILOX) __gputwin_philox_skip(&state->philox, subsequences, draws);
}

static size_t draws_per_offset_turn(Engine engine) {
  return engine == ENGINE_PHILOX ? PHILOX_TURN : 1;
}

Sequence *sequence_new(Origin origin) {
  Sequence *sequence = g_atomic_rc_box_new0(Sequence);
  sequence->origin = origin;
  sequence->streams = origin.engine == ENGINE_MRG && !origin.legacy_order ? MRG_STREAMS : XORWOW_STREAMS;
  if (origin.engine == ENGINE_PHILOX) sequence->streams = PHILOX_STREAMS;
  const size_t turn = draws_per_offset_turn(origin.engine);
  sequence->next_stream = sequence->ahead = origin.offset / turn % sequence->streams;
  sequence->used = origin.offset % turn;
  sequence->states = g_array_new(FALSE, FALSE, sizeof(State));
  g_mutex_init(&sequence->lock);
  if (origin.engine == ENGINE_XORWOW) __gputwin_xorwow_seed(&sequence->fresh.xorwow, origin.seed);
  if (origin.engine == ENGINE_MRG) __gputwin_mrg_seed(&sequence->fresh.mrg, origin.seed);
  if (origin.engine == ENGINE_PHILOX) __gputwin_philox_seed(&sequence->fresh.philox, origin.seed);
  skip(origin.engine, &sequence->fresh, 0, origin.offset / turn / sequence->streams * turn);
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

// `start` is the turn's first number.
static void take_turn(const Job *job, State *kept, size_t start) {
  State state = *kept;
  double numbers[PHILOX_TURN + 1];
  for (size_t i = 0; i < job->turn; i += numbers_per_draw(job->request))
    draw(job->sequence->origin.engine, &state, job->request, numbers + i);
  for (size_t i = MAX(start, job->first); i < MIN(start + job->turn, job->end); i++)
    store(job->request, i - job->first, numbers[i - start]);
  if (start + job->turn <= job->end) *kept = state;
}

static void deal(void *data, size_t piece) {
  const Job *job = data;
  State *states = (State *)job->sequence->states->data;
  for (size_t round = 0; round < job->end; round += job->sequence->streams * job->turn)
    for (size_t stream = piece * PIECE_STREAMS; stream < (piece + 1) * PIECE_STREAMS; stream++) {
      const size_t start = round + stream * job->turn;
      if (start >= job->end) return;
      if (start + job->turn > job->first) take_turn(job, &states[stream], start);
    }
}

static void make_states(Sequence *sequence, size_t count) {
  const Engine engine = sequence->origin.engine;
  while (sequence->states->len < count) {
    State state = sequence->fresh;
    for (size_t i = 0; sequence->states->len < sequence->ahead && i < draws_per_offset_turn(engine); i++)
      draw_bits(engine, &state);
    g_array_append_val(sequence->states, state);
    skip(engine, &sequence->fresh, 1, 0);
  }
}

void sequence_generate(Sequence *sequence, const Request *request) {
  const size_t turn = sequence->origin.engine == ENGINE_PHILOX ? PHILOX_TURN : numbers_per_draw(request);
  g_mutex_lock(&sequence->lock);
  const size_t first = sequence->next_stream * turn + sequence->used;
  Job job = {sequence, request, turn, first, first + request->count};
  const size_t streams = MIN((job.end + turn - 1) / turn, sequence->streams);
  make_states(sequence, streams);
  __gputwin_parallel_for((streams + PIECE_STREAMS - 1) / PIECE_STREAMS, deal, &job);
  sequence->next_stream = job.end / turn % sequence->streams;
  sequence->used = job.end % turn;
  g_mutex_unlock(&sequence->lock);
}
