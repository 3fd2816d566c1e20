// The forced include of every CUDA and HIP file, in both passes. It gives what the vendor's compiler gives a file that
// includes nothing: nvcc all of cuda_runtime.h, hipcc only the qualifiers, the maths and a few standard headers.
#pragma once
#pragma clang system_header

#if defined(__CUDA__) && !defined(__HIP__) && !defined(__CUDACC__)
#define __CUDACC__ 1
#endif

#include <gputwin/qualifiers.h>

// Device overloads first: clang would otherwise take libstdc++'s constexpr functions for device code too.
#include <gputwin/device_libc.h>

#include <cmath>
#include <cstdlib>
#include <math.h>
#include <new>
#include <stdlib.h>

#ifdef __HIP__
#include <stdint.h>
#else
#include <cuda_runtime.h>
#endif
