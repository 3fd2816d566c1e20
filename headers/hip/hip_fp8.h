// The E4M3 and E5M2 types and their conversions, in the OCP encodings and in the FNUZ ones of gfx942.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <gputwin/fp8.h>

enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

#define __GPUTWIN_FP8_EXPLICIT
__GPUTWIN_FP8_CONVERSIONS(__hip)
__GPUTWIN_FP8_TYPES(__hip, e4m3, __HIP_E4M3)
__GPUTWIN_FP8_TYPES(__hip, e5m2, __HIP_E5M2)
__GPUTWIN_FP8_TYPES(__hip, e4m3_fnuz, __HIP_E4M3_FNUZ)
__GPUTWIN_FP8_TYPES(__hip, e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef __GPUTWIN_FP8_EXPLICIT
