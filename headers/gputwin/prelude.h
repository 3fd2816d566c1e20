// The forced include of every CUDA and HIP file, in both passes. It gives what the vendor's compiler gives a file that
// includes nothing: nvcc all of cuda_runtime.h, hipcc only the qualifiers, the maths and a few standard headers.
#pragma once
#pragma clang system_header

#if defined(__CUDA__) && !defined(__HIP__) && !defined(__CUDACC__)
#define __CUDACC__ 1
#endif

#include <gputwin/qualifiers.h>

// Device overloads first: clang would otherwise take libstdc++'s constexpr functions for device code too.
#include <gputwin/complex_arithmetic.h>
#include <gputwin/device_libc.h>
#include <gputwin/device_math.h>
#include <gputwin/float_intrinsics.h>
#include <gputwin/min_max.h>

#include <cmath>
#include <cstdlib>
#include <math.h>
#include <stdlib.h>

#include <gputwin/device_new.h>
#include <gputwin/special_functions.h>

#ifdef __HIP__
#include <hip/hip_version.h>

#include <algorithm>
#include <sstream>
#include <stdint.h>

// hipcc makes std::complex work in device code, by libstdc++'s own formulas in place of the C library's.
#pragma push_macro("_GLIBCXX_USE_C99_COMPLEX")
#undef _GLIBCXX_USE_C99_COMPLEX
#define _GLIBCXX_USE_C99_COMPLEX 0
#pragma clang force_cuda_host_device begin
#include <complex>
#pragma clang force_cuda_host_device end
#pragma pop_macro("_GLIBCXX_USE_C99_COMPLEX")
#else
// New releases of CCCL include each of these that they find, and would find our refusals.
#define CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVFP8_SUPPORT
#include <cuda_runtime.h>
#endif
