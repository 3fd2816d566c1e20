// cuRAND's device API.
#pragma once

#include <curand.h>
#include <gputwin/random_states.h>

#define __RAND(name) curand##name
#define __RAND_BITS curand
#include <gputwin/api/random_device.h>
#undef __RAND
#undef __RAND_BITS
