// Makes the installed Thrust stand in for rocThrust: in a HIP file its device system is thrust/system/hip, which gives
// the few algorithms that Thrust builds all the others from.
#pragma once

#if defined(__HIP__) && !defined(THRUST_DEVICE_SYSTEM)
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_HIP
#endif
#define THRUST_DEVICE_SYSTEM_HIP 5

#include_next <thrust/detail/config/device_system.h>

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_HIP
#if THRUST_VERSION >= 200000
#error "gputwin does not support HIP programs with Thrust 2 or later: leave out --cccl"
#endif
#define __THRUST_DEVICE_SYSTEM_NAMESPACE hip
#endif

#ifdef __HIP_DEVICE_COMPILE__
#undef THRUST_IS_DEVICE_CODE
#undef THRUST_IS_HOST_CODE
#undef THRUST_INCLUDE_DEVICE_CODE
#undef THRUST_INCLUDE_HOST_CODE
#define THRUST_IS_DEVICE_CODE 1
#define THRUST_IS_HOST_CODE 0
#define THRUST_INCLUDE_DEVICE_CODE 1
#define THRUST_INCLUDE_HOST_CODE 0
#endif
