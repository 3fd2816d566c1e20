// The fitted constants of each engine. tools/fit_llm finds them, and docs/roofline.md gives their errors.
#pragma once

#include "model/llm.h"

typedef enum LlmFamily {
  LLM_FAMILY_LLAMA_CPP,
  LLM_FAMILY_LLAMA_CPP_METAL,
  LLM_FAMILY_SERVER,
  LLM_FAMILY_COUNT
} LlmFamily;

// A constant at 0 turns its term off.
typedef enum LlmConstant {
  LLM_BANDWIDTH_SHARE,    // of the memory's peak that streaming reaches
  LLM_SM_BYTES_PER_CYCLE, // that one SM can pull, which limits a wide memory behind few SMs
  LLM_UNPACK_FLOPS,       // FP32 operations to unpack a quantised weight
  LLM_LAYER_US,           // the launches, ramps and all-reduce latencies of one layer
  LLM_HEAD_REREAD,        // the share of its keys and values that each query head fetches again
  LLM_SEQUENCE_US,        // sampling and scheduling, for each sequence in each step
  LLM_REQUEST_MS,         // receiving, tokenising and admitting a request
  LLM_COMPUTE_SHARE,      // of the arithmetic peak that large products reach
  LLM_NARROW_GAIN,        // the power to which FP8 and FP4 deliver their peaks' ratio to the 16-bit one
  LLM_ACTIVATION_BYTES,   // moved for each element of a token's hidden state in each layer
  LLM_SCORE_BYTES,        // moved for each attention score, where scores go through memory
  LLM_CONSTANT_COUNT,
} LlmConstant;

// Measured speed over predicted speed.
typedef struct LlmSpread {
  double low, high;
} LlmSpread;

typedef struct LlmCalibration {
  double constants[LLM_CONSTANT_COUNT];
  // The 5th and 95th percentiles, with each GPU left out of its own fit.
  LlmSpread decode, prefill;
  // For a batch of unknown output length, and for GPUs that split the layers; 0 where there is no measurement.
  LlmSpread decode_output_assumed, decode_pipelined, prefill_pipelined;
} LlmCalibration;

LlmFamily llm_family(const Device *device, LlmEngine engine);
const LlmCalibration *llm_calibration(LlmFamily family);

// llm_predict() with other constants than the built-in ones.
bool llm_predict_with(const LlmCalibration *calibration, const Device *device, const LlmQuestion *question,
                      LlmAnswer *answer, GError **error);
