// The device's side of the CUDA runtime. Thrust names these even when it launches nothing from a kernel, and clang
// calls them for <<<...>>> in a kernel, so they are refused only when reached.
#pragma once

#include <cuda_runtime_api.h>
#include <gputwin/engine.h>

#define __GPUTWIN_NESTED(Result, name, ...)                                                                            \
  extern "C" __GPUTWIN_DEVICE_MEMBER Result name(__VA_ARGS__) {                                                        \
    __gputwin_unsupported("dynamic parallelism (a launch from a kernel)");                                             \
  }
__GPUTWIN_NESTED(void *, cudaGetParameterBuffer, size_t, size_t)
__GPUTWIN_NESTED(cudaError_t, cudaLaunchDevice, void *, void *, dim3, dim3, unsigned = 0, cudaStream_t = 0)
__GPUTWIN_NESTED(cudaError_t, __cudaDeviceSynchronizeDeprecationAvoidance)
#undef __GPUTWIN_NESTED
