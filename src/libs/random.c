// The host API of cuRAND and hipRAND.
#include "libs/random_sequence.h"
#include "runtime/library.h"

#include <curand.h>
#include <glib.h>

// Begins the definition of curandNAME and hiprandNAME.
#define RAND(name)                                                                                                     \
  extern __typeof__(curand##name) hiprand##name __attribute__((visibility("default"), alias("curand" #name)));         \
  curandStatus_t curand##name

#define REQUIRE_GENERATOR                                                                                              \
  if (!__gputwin_find_handle(generator, LIBRARY_GENERATOR)) return CURAND_STATUS_NOT_INITIALIZED

struct curandGenerator_st {
  Origin origin;
  bool on_host;
  cudaStream_t stream;
  Sequence *sequence; // NULL until the first numbers after a change of origin
};

typedef struct Task {
  Sequence *sequence;
  Request request;
  bool in_graph; // it then runs any number of times, and keeps the sequence for good
} Task;

RAND(GetVersion)(int *version) {
  enum { VERSION = 10309 };
  if (version) *version = VERSION;
  return version ? CURAND_STATUS_SUCCESS : CURAND_STATUS_OUT_OF_RANGE;
}

static curandStatus_t create(curandGenerator_t *generator, curandRngType_t type, bool on_host) {
  Engine engine = ENGINE_XORWOW;
  if (type == CURAND_RNG_PSEUDO_MTGP32 || type == CURAND_RNG_PSEUDO_MT19937)
    __gputwin_refuse_call("a Mersenne Twister generator (MTGP32, MT19937)", NULL, 0);
  if (type >= CURAND_RNG_QUASI_DEFAULT && type <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
    __gputwin_refuse_call("a quasi-random generator (Sobol)", NULL, 0);
  if (type == CURAND_RNG_PSEUDO_MRG32K3A)
    engine = ENGINE_MRG;
  else if (type == CURAND_RNG_PSEUDO_PHILOX4_32_10)
    engine = ENGINE_PHILOX;
  else if (type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW)
    return CURAND_STATUS_TYPE_ERROR;
  if (!generator) return CURAND_STATUS_INITIALIZATION_FAILED;
  const struct curandGenerator_st made = {.origin.engine = engine, .on_host = on_host};
  *generator = __gputwin_add_handle(g_memdup2(&made, sizeof made), LIBRARY_GENERATOR);
  return CURAND_STATUS_SUCCESS;
}

RAND(CreateGenerator)(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, false);
}

RAND(CreateGeneratorHost)(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, true);
}

static curandStatus_t start_over(curandGenerator_t generator) {
  g_clear_pointer(&generator->sequence, sequence_unref);
  return CURAND_STATUS_SUCCESS;
}

RAND(DestroyGenerator)(curandGenerator_t generator) {
  if (!__gputwin_remove_handle(generator, LIBRARY_GENERATOR)) return CURAND_STATUS_NOT_INITIALIZED;
  sequence_unref(generator->sequence);
  g_free(generator);
  return CURAND_STATUS_SUCCESS;
}

RAND(SetStream)(curandGenerator_t generator, cudaStream_t stream) {
  REQUIRE_GENERATOR;
  generator->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

RAND(SetPseudoRandomGeneratorSeed)(curandGenerator_t generator, unsigned long long seed) {
  REQUIRE_GENERATOR;
  generator->origin.seed = seed;
  return start_over(generator);
}

RAND(SetGeneratorOffset)(curandGenerator_t generator, unsigned long long offset) {
  REQUIRE_GENERATOR;
  generator->origin.offset = offset;
  return start_over(generator);
}

// The dynamic order promises no particular sequence, so the default one serves.
RAND(SetGeneratorOrdering)(curandGenerator_t generator, curandOrdering_t ordering) {
  REQUIRE_GENERATOR;
  if (ordering < CURAND_ORDERING_PSEUDO_BEST || ordering > CURAND_ORDERING_PSEUDO_DYNAMIC)
    return CURAND_STATUS_OUT_OF_RANGE;
  if (ordering == CURAND_ORDERING_PSEUDO_SEEDED) __gputwin_refuse_call("the ordering PSEUDO_SEEDED", NULL, 0);
  generator->origin.legacy_order = ordering == CURAND_ORDERING_PSEUDO_LEGACY;
  return start_over(generator);
}

// States are made as numbers need them.
RAND(GenerateSeeds)(curandGenerator_t generator) {
  REQUIRE_GENERATOR;
  return CURAND_STATUS_SUCCESS;
}

static void run_task(void *data) {
  const Task *task = data;
  size_t bytes = 0;
  if (!g_size_checked_mul(&bytes, task->request.count, task->request.doubles ? sizeof(double) : sizeof(float)))
    bytes = SIZE_MAX;
  if (__gputwin_check_argument("output", task->request.output, bytes)) {
    sequence_generate(task->sequence, &task->request);
    __gputwin_note_access(task->request.output, bytes, 1, 0, true);
  }
  if (!task->in_graph) sequence_unref(task->sequence);
}

static curandStatus_t generate(curandGenerator_t generator, const char *name, Request request) {
  REQUIRE_GENERATOR;
  if (request.distribution >= NORMAL && request.count % 2) {
    __gputwin_warn(name, "normal numbers come in pairs, so their count must be even");
    return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  }
  if (!generator->sequence) generator->sequence = sequence_new(generator->origin);
  if (generator->on_host) {
    sequence_generate(generator->sequence, &request);
    return CURAND_STATUS_SUCCESS;
  }
  cudaStreamCaptureStatus capturing = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(generator->stream, &capturing)) return CURAND_STATUS_PREEXISTING_FAILURE;
  const Task task = {sequence_ref(generator->sequence), request, capturing != cudaStreamCaptureStatusNone};
  if (!__gputwin_enqueue(generator->stream, name, run_task, &task, sizeof task)) return CURAND_STATUS_SUCCESS;
  sequence_unref(task.sequence);
  return CURAND_STATUS_LAUNCH_FAILURE;
}

RAND(Generate)(curandGenerator_t generator, unsigned *output, size_t count) {
  return generate(generator, __func__, (Request){BITS, false, 0, 0, output, count});
}

RAND(GenerateUniform)(curandGenerator_t generator, float *output, size_t count) {
  return generate(generator, __func__, (Request){UNIFORM, false, 0, 0, output, count});
}

RAND(GenerateUniformDouble)(curandGenerator_t generator, double *output, size_t count) {
  return generate(generator, __func__, (Request){UNIFORM, true, 0, 0, output, count});
}

RAND(GenerateNormal)(curandGenerator_t generator, float *output, size_t count, float mean, float deviation) {
  return generate(generator, __func__, (Request){NORMAL, false, mean, deviation, output, count});
}

RAND(GenerateNormalDouble)(curandGenerator_t generator, double *output, size_t count, double mean, double deviation) {
  return generate(generator, __func__, (Request){NORMAL, true, mean, deviation, output, count});
}

RAND(GenerateLogNormal)(curandGenerator_t generator, float *output, size_t count, float mean, float deviation) {
  return generate(generator, __func__, (Request){LOG_NORMAL, false, mean, deviation, output, count});
}

RAND(GenerateLogNormalDouble)(curandGenerator_t generator, double *output, size_t count, double mean,
                              double deviation) {
  return generate(generator, __func__, (Request){LOG_NORMAL, true, mean, deviation, output, count});
}
