// The E4M3 and E5M2 types and their conversions.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include <cuda_bf16.h>
#include <gputwin/fp8.h>

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

#define __GPUTWIN_FP8_EXPLICIT explicit
__GPUTWIN_FP8_CONVERSIONS(__nv)
__GPUTWIN_FP8_TYPES(__nv, e4m3, __NV_E4M3)
__GPUTWIN_FP8_TYPES(__nv, e5m2, __NV_E5M2)
#undef __GPUTWIN_FP8_EXPLICIT
