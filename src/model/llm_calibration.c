#include "model/llm_calibration.h"

static const LlmCalibration CALIBRATIONS[LLM_FAMILY_COUNT] = {
    [LLM_FAMILY_LLAMA_CPP] =
        {
            .constants =
                {
                    [LLM_BANDWIDTH_SHARE] = 0.95,
                    [LLM_SM_BYTES_PER_CYCLE] = 7.01,
                    [LLM_LAYER_US] = 83.3,
                    [LLM_HEAD_REREAD] = 0.407,
                    [LLM_COMPUTE_SHARE] = 0.399,
                    [LLM_ACTIVATION_BYTES] = 18.2,
                    [LLM_SCORE_BYTES] = 25,
                },
            .decode = {0.91, 1.10},
            .decode_pipelined = {0.78, 1.04},
            .prefill = {0.67, 1.25},
            .prefill_pipelined = {0.37, 1.25},
        },
    [LLM_FAMILY_LLAMA_CPP_METAL] =
        {
            .constants =
                {
                    [LLM_BANDWIDTH_SHARE] = 0.796,
                    [LLM_UNPACK_FLOPS] = 24.5,
                    [LLM_LAYER_US] = 98.8,
                    [LLM_HEAD_REREAD] = 1.74,
                    [LLM_COMPUTE_SHARE] = 0.6,
                },
            .decode = {0.69, 1.25},
            .prefill = {0.68, 1.42},
        },
    [LLM_FAMILY_SERVER] =
        {
            .constants =
                {
                    [LLM_BANDWIDTH_SHARE] = 0.923,
                    [LLM_LAYER_US] = 69.3,
                    [LLM_SEQUENCE_US] = 25.4,
                    [LLM_REQUEST_MS] = 40.9,
                    [LLM_COMPUTE_SHARE] = 0.891,
                    [LLM_NARROW_GAIN] = 0.299,
                    [LLM_ACTIVATION_BYTES] = 29,
                },
            .decode = {0.80, 1.22},
            .decode_output_assumed = {0.52, 1.56},
            .prefill = {0.33, 1.30},
        },
};

LlmFamily llm_family(const Device *device, LlmEngine engine) {
  if (engine == LLM_ENGINE_VLLM) return LLM_FAMILY_SERVER;
  return device->vendor == DEVICE_APPLE ? LLM_FAMILY_LLAMA_CPP_METAL : LLM_FAMILY_LLAMA_CPP;
}

const LlmCalibration *llm_calibration(LlmFamily family) {
  return &CALIBRATIONS[family];
}
