// The parts of the C library that device code may call. They come before the host's declarations, so that
// libstdc++'s `using ::malloc` and the like take both.
#pragma once

#include <gputwin/host_calls.h>
#include <gputwin/qualifiers.h>

extern "C" __device__ int printf(const char *format, ...);
extern "C" __device__ int vprintf(const char *format, const char *packed_arguments);

__GPUTWIN_DEVICE void *malloc(__SIZE_TYPE__ bytes) {
  return __gputwin_host_malloc(bytes);
}
__GPUTWIN_DEVICE void free(void *address) {
  __gputwin_host_free(address);
}

__GPUTWIN_DEVICE void *memcpy(void *to, const void *from, __SIZE_TYPE__ bytes) {
  return __builtin_memcpy(to, from, bytes);
}
__GPUTWIN_DEVICE void *memset(void *to, int byte, __SIZE_TYPE__ bytes) {
  return __builtin_memset(to, byte, bytes);
}

__GPUTWIN_DEVICE long clock() {
  return __gputwin_host_clock();
}
__GPUTWIN_DEVICE long long clock64() {
  return __gputwin_host_clock();
}

// What glibc's assert() calls.
__GPUTWIN_DEVICE __attribute__((noreturn)) void __assert_fail(const char *expression, const char *file, unsigned line,
                                                              const char *function) {
  __gputwin_host_assert_fail(expression, file, line, function, __gputwin_block_index(0), __gputwin_block_index(1),
                             __gputwin_block_index(2), __gputwin_thread_index(0), __gputwin_thread_index(1),
                             __gputwin_thread_index(2));
  __gputwin_trap("an assertion failed");
}

// The compiler fills the slots of pure and deleted virtual functions with these.
extern "C" __device__ __attribute__((weak, noreturn, nodebug)) inline void __cxa_pure_virtual() {
  __gputwin_trap("a pure virtual function was called");
}
extern "C" __device__ __attribute__((weak, noreturn, nodebug)) inline void __cxa_deleted_virtual() {
  __gputwin_trap("a deleted virtual function was called");
}
