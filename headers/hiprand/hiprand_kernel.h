// hipRAND's device API.
#pragma once

#include <gputwin/random_states.h>
#include <hiprand/hiprand.h>

#define __RAND(name) hiprand##name
#define __RAND_BITS hiprand
#include <gputwin/api/random_device.h>
#undef __RAND
#undef __RAND_BITS
