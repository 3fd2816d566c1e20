// hipRAND's device API.
#pragma once

#include <hiprand/hiprand.h>
#include <gputwin/random_states.h>

#define __RAND(name) hiprand##name
#define __RAND_BITS hiprand
#include <gputwin/api/random_device.h>
#undef __RAND
#undef __RAND_BITS
