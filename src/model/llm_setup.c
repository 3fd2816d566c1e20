#include "model/llm_setup.h"

#include "model/llm_cost.h"
#include "model/llm_work.h"

#include <math.h>

enum { DEFAULT_BITS = 4, DEFAULT_CONTEXT_TOKENS = 1024, ASSUMED_OUTPUT_TOKENS = 1024 };

const char *llm_engine_name(LlmEngine engine) {
  return engine == LLM_ENGINE_VLLM ? "vllm" : "llama.cpp";
}

bool llm_engine_by_name(const char *name, LlmEngine *engine, GError **error) {
  for (*engine = LLM_ENGINE_LLAMA_CPP; *engine <= LLM_ENGINE_VLLM; ++*engine)
    if (g_ascii_strcasecmp(name, llm_engine_name(*engine)) == 0) return true;
  return error_set(error, ERROR_INPUT, "--engine must be llama.cpp or vllm, not '%s'", name);
}

bool llm_check_question(const LlmQuestion *question, GError **error) {
  const struct {
    const char *option;
    double value, min, max;
    bool whole;
  } values[] = {
      {"--params", question->shape.params, 1, 1e15, true}, {"--bits", question->bits, 0.5, 64, false},
      {"--kv-bits", question->kv_bits, 0.5, 64, false},    {"--gpus", question->gpus, 1, 4096, true},
      {"--batch", question->batch, 1, 1e6, true},          {"--context", question->context_tokens, 1, 1e8, true},
      {"--prompt", question->prompt_tokens, 1, 1e8, true}, {"--output", question->output_tokens, 1, 1e8, true},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
    double value = values[i].value;
    if (value == 0 && i > 0) continue;
    if (!(value >= values[i].min && value <= values[i].max) || (values[i].whole && value != floor(value)))
      return error_set(error, ERROR_INPUT, "%s must be a %snumber from %g to %.15g, not %.15g", values[i].option,
                       values[i].whole ? "whole " : "", values[i].min, values[i].max, value);
  }
  double least = fmax(question->prompt_tokens, 1) + question->output_tokens;
  if (question->context_tokens > 0 && question->context_tokens < least)
    return error_set(error, ERROR_INPUT, "--context %.0f cannot hold the %.0f tokens of --prompt and --output",
                     question->context_tokens, least);
  return true;
}

LlmEngine llm_choose_engine(const Device *device, const LlmQuestion *question) {
  if (question->engine != LLM_ENGINE_AUTO) return question->engine;
  bool serving = question->gpus > 1 || question->batch > 1;
  bool can_serve = device->vendor != DEVICE_APPLE && g_strcmp0(question->shape.origin, "gguf") != 0;
  return serving && can_serve ? LLM_ENGINE_VLLM : LLM_ENGINE_LLAMA_CPP;
}

// vLLM computes in the weights' own type where the hardware has it; all else is unpacked to 16 bits.
static DeviceField engine_peak(const Device *device, const LlmSetup *setup) {
  DeviceField narrow = setup->bits < 7 ? DEVICE_FP4_TFLOPS : DEVICE_FP8_TFLOPS;
  if (setup->engine == LLM_ENGINE_VLLM && setup->bits < 12 && device_value(device, narrow) > 0) return narrow;
  if (setup->bits > 24 && device_value(device, DEVICE_FP32_TFLOPS) > 0) return DEVICE_FP32_TFLOPS;
  return llm_half_peak(device, setup->engine);
}

static double given_or(double value, double otherwise) {
  return value > 0 ? value : otherwise;
}

static void set_lengths(const LlmQuestion *question, LlmSetup *setup) {
  double context = question->context_tokens, prompt = question->prompt_tokens, output = question->output_tokens;
  if (output == 0 && prompt > 0 && context > prompt) output = context - prompt;
  double usual = fmin(DEFAULT_CONTEXT_TOKENS, given_or(setup->shape.max_context_tokens, INFINITY));
  if (prompt == 0) prompt = context > 0 ? context - output : usual;
  setup->prompt_tokens = prompt;
  setup->context_tokens = given_or(context, prompt + output);
  setup->mean_context_tokens = prompt + output / 2;
  setup->output_assumed = output == 0;
  setup->output_tokens = given_or(output, ASSUMED_OUTPUT_TOKENS);
}

bool llm_set_up(const Device *device, const LlmQuestion *question, LlmSetup *setup, GError **error) {
  if (!llm_check_question(question, error)) return false;
  const LlmShape *shape = &question->shape;
  *setup = (LlmSetup){
      .shape = *shape,
      .bits = given_or(question->bits, given_or(8 * shape->weight_bytes / shape->params, DEFAULT_BITS)),
      .engine = llm_choose_engine(device, question),
      .gpus = given_or(question->gpus, 1),
      .batch = given_or(question->batch, 1),
  };
  if (shape->layers == 0) llm_guess_shape(&setup->shape);
  setup->tensor_parallel = setup->engine == LLM_ENGINE_VLLM;
  DeviceField native = engine_peak(device, setup);
  setup->peak = question->has_peak ? question->peak : native;
  setup->kv_bits = given_or(question->kv_bits, native == DEVICE_FP8_TFLOPS || native == DEVICE_FP4_TFLOPS ? 8 : 16);
  set_lengths(question, setup);
  setup->lacks_peak = question->peak_optional && !question->has_peak && !device_has(device, setup->peak);
  return device_require(device, DEVICE_MEMORY_GB_S, "a roofline", error) &&
         (setup->lacks_peak ||
          device_require(device, setup->peak, question->has_peak ? "this --peak" : "a roofline", error));
}
