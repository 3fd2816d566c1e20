// The CUDA runtime API and, in a CUDA file, the device functions.
#pragma once

#include <cuda_runtime_api.h>
#include <vector_types.h>

#ifdef __GPUTWIN_GPU_LANGUAGE
#include <gputwin/device.h>
#endif
