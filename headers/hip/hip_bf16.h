// __hip_bfloat16 and __hip_bfloat162, which are like CUDA's. hip_bfloat16.h has another type of the same encoding.
#pragma once

#include <hip/hip_runtime.h>

#include <gputwin/narrow_formats.h>

#define __NARROW __hip_bfloat16
#define __NARROW2 __hip_bfloat162
#define __NARROW_RAW __hip_bfloat16_raw
#define __NARROW2_RAW __hip_bfloat162_raw
#include <gputwin/bfloat16.h>

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
