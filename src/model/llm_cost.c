#include "model/llm_cost.h"

#include "model/llm_calibration.h"
#include "model/llm_work.h"

#include <math.h>

enum {
  ALLREDUCES_A_LAYER = 2,
  ACTIVATION_ELEMENT_BYTES = 2,
  LLAMA_CPP_CHUNK_TOKENS = 512,
  VLLM_CHUNK_TOKENS = 8192,
};

// What one GPU sustains, a second.
typedef struct Rates {
  double bytes, weight_bytes, product_flops, attention_flops, vector_flops, link_bytes;
} Rates;

// The larger of two times that overlap, and somewhat more when they are close, as overlap is then imperfect.
static double overlapped(double a, double b) {
  return cbrt(a * a * a + b * b * b);
}

DeviceField llm_half_peak(const Device *device, LlmEngine engine) {
  // GeForce cards halve their rate when sums are kept in FP32, as vLLM keeps them and llama.cpp does not.
  static const DeviceField vllm[] = {DEVICE_BF16_TFLOPS, DEVICE_FP16_FP32ACC_TFLOPS, DEVICE_FP16_TFLOPS};
  static const DeviceField llama_cpp[] = {DEVICE_FP16_TFLOPS, DEVICE_BF16_TFLOPS, DEVICE_FP16_FP32ACC_TFLOPS};
  const DeviceField *order = engine == LLM_ENGINE_VLLM ? vllm : llama_cpp;
  for (size_t i = 0; i < G_N_ELEMENTS(vllm); i++)
    if (device_value(device, order[i]) > 0) return order[i];
  return DEVICE_FP32_TFLOPS;
}

static double flops_or(const Device *device, DeviceField field, double otherwise) {
  return device_value(device, field) > 0 ? device_value(device, field) * 1e12 : otherwise;
}

static Rates sustained_rates(const double *constants, const Device *device, const LlmSetup *setup) {
  double peak = device_value(device, setup->peak) * 1e12, link = device_value(device, DEVICE_LINK_GB_S_ONE_WAY);
  double half_peak = flops_or(device, llm_half_peak(device, setup->engine), peak);
  bool narrow = constants[LLM_NARROW_GAIN] > 0 && peak > half_peak;
  Rates rates = {
      .bytes = device_value(device, DEVICE_MEMORY_GB_S) * 1e9 * constants[LLM_BANDWIDTH_SHARE],
      .product_flops = (narrow ? half_peak * pow(peak / half_peak, constants[LLM_NARROW_GAIN]) : peak) *
                       constants[LLM_COMPUTE_SHARE],
      .attention_flops = half_peak * constants[LLM_COMPUTE_SHARE],
      .vector_flops = flops_or(device, DEVICE_FP32_TFLOPS, peak),
      .link_bytes = (link > 0 ? link : LLM_ASSUMED_LINK_GB_S) * 1e9,
  };
  double mhz = device_value(device, DEVICE_BOOST_MHZ);
  double pulled = constants[LLM_SM_BYTES_PER_CYCLE] * device_value(device, DEVICE_SM_COUNT) * mhz * 1e6;
  // The constant is about GPUs' SMs, not about a CPU's cores.
  bool limited = pulled > 0 && device->vendor != DEVICE_VENDOR_OTHER;
  rates.weight_bytes = limited ? 1 / overlapped(1 / rates.bytes, 1 / pulled) : rates.bytes;
  return rates;
}

static double parallel_gpus(const LlmSetup *setup) {
  return setup->tensor_parallel ? setup->gpus : 1;
}

// The matrix products for `tokens` tokens at once.
static double products_s(const double *constants, const Rates *rates, double bytes_per_s, const LlmSetup *setup,
                         double tokens) {
  const LlmShape *shape = &setup->shape;
  double read = llm_params_used(shape, tokens) - shape->unread_params;
  double flops = LLM_OPS_PER_TOKEN * (llm_params_used(shape, 1) - shape->unread_params) * tokens;
  double unpack_s = setup->bits < 12 ? read * constants[LLM_UNPACK_FLOPS] / rates->vector_flops : 0;
  return overlapped(read * setup->bits / 8 / bytes_per_s, flops / rates->product_flops + unpack_s) /
         parallel_gpus(setup);
}

// Norms, residual sums and the like, which every GPU repeats.
static double activations_s(const double *constants, const Rates *rates, const LlmShape *shape, double tokens) {
  return tokens * shape->layers * shape->hidden * constants[LLM_ACTIVATION_BYTES] / rates->bytes;
}

static double allreduces_s(const Rates *rates, const LlmSetup *setup, double tokens) {
  double gpus = parallel_gpus(setup);
  double ring_bytes = 2 * (gpus - 1) / gpus * tokens * setup->shape.hidden * ACTIVATION_ELEMENT_BYTES;
  return setup->shape.layers * ALLREDUCES_A_LAYER * ring_bytes / rates->link_bytes;
}

static double prefill_attention_s(const double *constants, const Rates *rates, const LlmSetup *setup) {
  const LlmShape *shape = &setup->shape;
  double score_bytes = llm_prefill_pairs(shape, setup->prompt_tokens) * shape->heads * constants[LLM_SCORE_BYTES];
  return (llm_prefill_attention_flops(shape, setup->prompt_tokens) / rates->attention_flops +
          score_bytes / rates->bytes) /
         parallel_gpus(setup);
}

double llm_prefill_cost_s(const double *constants, const Device *device, const LlmSetup *setup) {
  Rates rates = sustained_rates(constants, device, setup);
  double chunks =
      ceil(setup->prompt_tokens / (setup->engine == LLM_ENGINE_VLLM ? VLLM_CHUNK_TOKENS : LLAMA_CPP_CHUNK_TOKENS));
  double tokens = setup->prompt_tokens / chunks;
  double chunk_s = products_s(constants, &rates, rates.bytes, setup, tokens) +
                   activations_s(constants, &rates, &setup->shape, tokens) + allreduces_s(&rates, setup, tokens) +
                   setup->shape.layers * constants[LLM_LAYER_US] * 1e-6;
  // GPUs that split the layers form a pipeline for the chunks.
  double stages = setup->tensor_parallel ? 1 : setup->gpus;
  return (chunks * chunk_s + prefill_attention_s(constants, &rates, setup)) * (chunks + stages - 1) / (chunks * stages);
}

static double decode_attention_s(const double *constants, const Rates *rates, const LlmSetup *setup) {
  const LlmShape *shape = &setup->shape;
  double passes = fmax(1, constants[LLM_HEAD_REREAD] * (shape->latent_dim > 0 ? 1 : shape->heads / shape->kv_heads));
  double memory_s = llm_kv_bytes(setup, setup->mean_context_tokens) * passes / rates->weight_bytes;
  double compute_s = llm_decode_attention_flops(shape, setup->mean_context_tokens) / rates->attention_flops;
  return setup->batch * overlapped(memory_s, compute_s) / parallel_gpus(setup);
}

// A prompt rides along with a step of decoding, whose weights are being read anyway.
static double added_by_prompt_s(const double *constants, const Rates *rates, const LlmSetup *setup) {
  double tokens = setup->prompt_tokens;
  return products_s(constants, rates, rates->weight_bytes, setup, setup->batch + tokens) -
         products_s(constants, rates, rates->weight_bytes, setup, setup->batch) +
         activations_s(constants, rates, &setup->shape, tokens) + allreduces_s(rates, setup, tokens) +
         prefill_attention_s(constants, rates, setup);
}

LlmStep llm_step_cost(const double *constants, const Device *device, const LlmSetup *setup) {
  Rates rates = sustained_rates(constants, device, setup);
  return (LlmStep){
      .weights_s = products_s(constants, &rates, rates.weight_bytes, setup, setup->batch),
      .attention_s = decode_attention_s(constants, &rates, setup),
      .communication_s = allreduces_s(&rates, setup, setup->batch),
      .overhead_s = (setup->shape.layers * constants[LLM_LAYER_US] + setup->batch * constants[LLM_SEQUENCE_US]) * 1e-6 +
                    activations_s(constants, &rates, &setup->shape, setup->batch),
      // While a request writes its output, each of the others ends once and a new prompt is read in its place.
      .prefill_s = (setup->batch - 1) * added_by_prompt_s(constants, &rates, setup) / setup->output_tokens,
  };
}
