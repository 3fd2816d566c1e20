// The seconds that an engine spends on a step of decoding and on a prompt.
#pragma once

#include "model/llm.h"

enum { LLM_ASSUMED_LINK_GB_S = 32 }; // PCIe 4 x16

// `constants` is indexed by LlmConstant.
LlmStep llm_step_cost(const double *constants, const Device *device, const LlmSetup *setup);
double llm_prefill_cost_s(const double *constants, const Device *device, const LlmSetup *setup);

// The peak for 16-bit arithmetic, or the nearest thing that the device has; DEVICE_FP32_TFLOPS if it has none.
DeviceField llm_half_peak(const Device *device, LlmEngine engine);
