// The HIP runtime API and, in a HIP file, the device functions.
#pragma once

#include <hip/hip_vector_types.h>

#include <hip/hip_runtime_api.h>

#ifdef __GPUTWIN_GPU_LANGUAGE
#include <gputwin/device.h>
#endif
