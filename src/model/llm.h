// How fast a language model runs on a device, and whether it fits (docs/roofline.md).
//
// There are two kinds of answer. Ceilings are arithmetic on the device's figures, and no run can beat them. Expected
// figures are predictions: llm_cost.c adds up what a step of an engine costs, with constants fitted to measurements.
#pragma once

#include "device/device.h"
#include "formats/llm_shape.h"

typedef enum LlmEngine { LLM_ENGINE_AUTO, LLM_ENGINE_LLAMA_CPP, LLM_ENGINE_VLLM } LlmEngine;

enum { LLM_OPS_PER_TOKEN = 2 }; // a multiply and an add for each parameter

// A field left at 0 takes its default.
typedef struct LlmQuestion {
  LlmShape shape; // `params` alone is enough: the rest is then that of a typical model of that size
  double bits;    // a weight; by default the file's, or else 4
  double kv_bits;
  bool has_peak; // by default, the peak is that of the type in which the engine computes
  DeviceField peak;
  LlmEngine engine;
  double gpus, batch;
  double context_tokens;               // that each sequence holds
  double prompt_tokens, output_tokens; // of each request
  bool peak_optional; // a device with no peak, such as one fitted from bytes and cycles, gets the bandwidth ceiling
                      // alone
} LlmQuestion;

// The question as it was taken.
typedef struct LlmSetup {
  LlmShape shape;
  double bits, kv_bits;
  DeviceField peak;
  bool lacks_peak; // then the compute ceiling and all that is predicted are NAN
  LlmEngine engine;
  bool tensor_parallel; // otherwise several GPUs split the layers, and work in turn
  double gpus, batch;
  double context_tokens, prompt_tokens, output_tokens;
  double mean_context_tokens; // over a request's steps of decoding
  bool output_assumed;
} LlmSetup;

// For the weights alone; over all sequences and GPUs.
typedef struct LlmCeilings {
  double bandwidth_tok_s, compute_tok_s, throughput_tok_s;
  bool bandwidth_bound;
} LlmCeilings;

// Over all GPUs.
typedef struct LlmMemory {
  bool known; // false where the device's file has no capacity; then only the first three sizes are set
  bool fits;
  double kv_bytes_per_token, kv_bytes, needed_bytes, usable_bytes;
  double max_batch;          // at this context
  double max_context_tokens; // at this batch
} LlmMemory;

typedef struct LlmRange {
  double expected, low, high;
} LlmRange;

// Seconds of one step of decoding.
typedef struct LlmStep {
  double weights_s, attention_s, communication_s, overhead_s;
  double prefill_s; // its share of the pauses for other requests' prompts
} LlmStep;

// A point on the roofline of one GPU.
typedef struct LlmPoint {
  double flops_per_byte, flops_per_s;
} LlmPoint;

typedef struct LlmAnswer {
  const Device *device;
  LlmSetup setup;
  double model_bytes, active_params;
  LlmCeilings ceilings;
  LlmMemory memory;
  LlmRange decode_tok_s; // over all sequences
  LlmStep step;
  LlmRange prefill_tok_s, first_token_s; // of one request, which finds room in the batch
  LlmPoint decode_point, prefill_point;
  bool calibrated; // whether the constants were fitted to measurements like this case
  LlmNotes notes;
} LlmAnswer;

// Fails for values that make no sense, naming their options, and where the device lacks a figure.
bool llm_predict(const Device *device, const LlmQuestion *question, LlmAnswer *answer, GError **error);

// The part of llm_predict()'s checks that does not depend on the device.
bool llm_check_question(const LlmQuestion *question, GError **error);

bool llm_engine_by_name(const char *name, LlmEngine *engine, GError **error);
const char *llm_engine_name(LlmEngine engine);

static inline double llm_step_total_s(const LlmStep *step) {
  return step->weights_s + step->attention_s + step->communication_s + step->overhead_s + step->prefill_s;
}
