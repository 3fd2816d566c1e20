// The HIP runtime API and, in a HIP file, the device functions.
#pragma once
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H // programs test for it

#include <hip/hip_vector_types.h>
#include <hip/hip_version.h>

#include <hip/hip_runtime_api.h>

// ROCm's brings these, and programs rely on it.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __cplusplus
#include <array>
#include <thread>
#endif

#ifdef __GPUTWIN_GPU_LANGUAGE
#include <gputwin/device.h>
#endif
