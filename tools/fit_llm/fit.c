// Minimises the mean absolute logarithm of predicted over measured, which a few bad runs cannot drag far. That has
// corners, so the search is a seeded random walk that keeps what improves.
#include "fit.h"

#include <math.h>

enum { TRIALS = 4000 };

// Round guesses, so that nothing learnt from a GPU leaks into the fit that leaves it out. Those at 0 stay off.
static const double STARTS[LLM_FAMILY_COUNT][LLM_CONSTANT_COUNT] = {
    [LLM_FAMILY_LLAMA_CPP] = {[LLM_BANDWIDTH_SHARE] = 0.8,
                              [LLM_SM_BYTES_PER_CYCLE] = 10,
                              [LLM_LAYER_US] = 50,
                              [LLM_HEAD_REREAD] = 1,
                              [LLM_COMPUTE_SHARE] = 0.5,
                              [LLM_ACTIVATION_BYTES] = 100,
                              [LLM_SCORE_BYTES] = 10},
    [LLM_FAMILY_LLAMA_CPP_METAL] = {[LLM_BANDWIDTH_SHARE] = 0.8,
                                    [LLM_UNPACK_FLOPS] = 10,
                                    [LLM_LAYER_US] = 50,
                                    [LLM_HEAD_REREAD] = 1,
                                    [LLM_COMPUTE_SHARE] = 0.5},
    [LLM_FAMILY_SERVER] = {[LLM_BANDWIDTH_SHARE] = 0.8,
                           [LLM_LAYER_US] = 50,
                           [LLM_SEQUENCE_US] = 10,
                           [LLM_REQUEST_MS] = 10,
                           [LLM_COMPUTE_SHARE] = 0.5,
                           [LLM_NARROW_GAIN] = 0.5,
                           [LLM_ACTIVATION_BYTES] = 10},
};

static bool is_fitted(const Sample *sample) {
  if (sample->flagged || sample->phase == PHASE_END_TO_END) return false;
  if (sample->family != LLM_FAMILY_SERVER) return sample->question.gpus == 1;
  // A server that lacks the memory runs a smaller batch than it was given.
  LlmAnswer answer;
  sample_predict(sample, llm_calibration(sample->family), &answer);
  return answer.memory.fits;
}

static double loss(const GPtrArray *fitted, const LlmCalibration *calibration) {
  if (calibration->constants[LLM_BANDWIDTH_SHARE] > 0.95 || calibration->constants[LLM_COMPUTE_SHARE] > 0.95)
    return INFINITY;
  double sum = 0;
  for (unsigned i = 0; i < fitted->len; i++) {
    const Sample *sample = fitted->pdata[i];
    sum += fabs(log(sample_predict(sample, calibration, NULL) / sample->tok_s));
  }
  return sum;
}

LlmCalibration fit_family(const Samples *samples, LlmFamily family, const Device *left_out) {
  g_autoptr(GPtrArray) fitted = g_ptr_array_new();
  for (unsigned i = 0; i < samples->rows->len; i++) {
    Sample *sample = &g_array_index(samples->rows, Sample, i);
    if (sample->family == family && sample->device != left_out && is_fitted(sample)) g_ptr_array_add(fitted, sample);
  }
  LlmCalibration best = {0};
  for (int i = 0; i < LLM_CONSTANT_COUNT; i++) best.constants[i] = STARTS[family][i];
  double best_loss = loss(fitted, &best);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int trial = 0; trial < TRIALS; trial++) {
    LlmCalibration candidate = best;
    double reach = exp(g_rand_double_range(random, log(0.005), log(0.5)));
    for (int i = 0; i < LLM_CONSTANT_COUNT; i++)
      if (g_rand_boolean(random)) candidate.constants[i] *= exp(g_rand_double_range(random, -reach, reach));
    double candidate_loss = loss(fitted, &candidate);
    if (candidate_loss < best_loss) {
      best = candidate;
      best_loss = candidate_loss;
    }
  }
  return best;
}
