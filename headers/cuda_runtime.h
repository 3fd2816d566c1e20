// The CUDA runtime API and, in a CUDA file, the device functions.
#pragma once
#define __CUDA_RUNTIME_H__ // programs test for it

#include <cuda_runtime_api.h>
#include <vector_types.h>

#ifdef __GPUTWIN_GPU_LANGUAGE
#include <gputwin/device.h>
#include <gputwin/nested_launches.h>
#endif
