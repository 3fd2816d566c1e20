// The device functions that cuda_runtime.h and hip/hip_runtime.h bring, with the C headers that come with them.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime_api.h>
#else
#include <cuda_runtime_api.h>
#endif

#include <gputwin/atomics.h>
#include <gputwin/conversions.h>
#include <gputwin/coordinates.h>
#include <gputwin/integer_intrinsics.h>
#include <gputwin/texture.h>

#ifdef __HIP__
#include <gputwin/hip_intrinsics.h>
#include <gputwin/hip_warp.h>
#else
#include <gputwin/cuda_intrinsics.h>
#include <gputwin/cuda_warp.h>
#include <gputwin/simd_intrinsics.h>
#endif

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <utility>

template <class Value> __GPUTWIN_DEVICE Value __ldg(const Value *address) {
  return *address;
}
