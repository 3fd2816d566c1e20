// cuRAND's host API.
#pragma once

#include <cuda_runtime.h>

#define __RAND(name) curand##name
#define __RAND_CONSTANT(name) CURAND_##name
#define __RAND_STREAM cudaStream_t
#include <gputwin/api/random.h>
#undef __RAND
#undef __RAND_CONSTANT
#undef __RAND_STREAM
