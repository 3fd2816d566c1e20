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

// clang registers a file's kernels only after its global objects are constructed, and nvcc before. So we call clang's
// constructor early as well; the runtime ignores the repeat. Only the assembler can name it, and a file may have none.
#if (defined(__CUDA__) || defined(__HIP__)) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#ifdef __HIP__
__asm__(".weakref __gputwin_module_ctor, __hip_module_ctor");
#else
__asm__(".weakref __gputwin_module_ctor, __cuda_module_ctor");
#endif
__asm__(".pushsection .data\n.balign 8\n__gputwin_register: .quad __gputwin_module_ctor\n.popsection");
extern "C" __attribute__((visibility("hidden"))) void (*__gputwin_register)(void);

__attribute__((constructor(101), nodebug)) static void __gputwin_register_early(void) {
  if (__gputwin_register) __gputwin_register();
}
#endif
