// hipRAND's host API.
#pragma once

#include <hip/hip_runtime.h>

#define __RAND(name) hiprand##name
#define __RAND_CONSTANT(name) HIPRAND_##name
#define __RAND_STREAM hipStream_t
#include <gputwin/api/random.h>
#undef __RAND
#undef __RAND_CONSTANT
#undef __RAND_STREAM
