// What the runtime needs to know about the program as a whole, told through weak symbols that it looks for.
#pragma once

#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__GPUTWIN_LIBRARY)
#ifdef __cplusplus
#define __GPUTWIN_DECLARE(fact) extern "C" __attribute__((weak, visibility("default"))) const char fact = 1;
#else
#define __GPUTWIN_DECLARE(fact) __attribute__((weak, visibility("default"))) const char fact = 1;
#endif
#else
#define __GPUTWIN_DECLARE(fact)
#endif

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
__GPUTWIN_DECLARE(__gputwin_program_has_per_thread_streams)
#endif
