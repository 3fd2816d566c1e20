// new and delete in device code, over the device's heap. When that is full, new gives a null pointer.
#pragma once

#include <gputwin/device_libc.h>

#include <new>

// For CUDA, but not for HIP, clang wraps <new> with the same.
#ifndef __CLANG_CUDA_WRAPPERS_NEW

#define __GPUTWIN_ALLOCATION(brackets)                                                                                 \
  __GPUTWIN_DEVICE_MEMBER void *operator new brackets(__SIZE_TYPE__ bytes) {                                           \
    return malloc(bytes ? bytes : 1);                                                                                  \
  }                                                                                                                    \
  __GPUTWIN_DEVICE_MEMBER void *operator new brackets(__SIZE_TYPE__ bytes, const std::nothrow_t &) noexcept {          \
    return malloc(bytes ? bytes : 1);                                                                                  \
  }                                                                                                                    \
  __GPUTWIN_DEVICE_MEMBER void operator delete brackets(void *address) noexcept {                                      \
    free(address);                                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE_MEMBER void operator delete brackets(void *address, __SIZE_TYPE__) noexcept {                       \
    free(address);                                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE_MEMBER void operator delete brackets(void *address, const std::nothrow_t &) noexcept {              \
    free(address);                                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE_MEMBER void operator delete brackets(void *, void *) noexcept {}
__GPUTWIN_ALLOCATION()
__GPUTWIN_ALLOCATION([])
#undef __GPUTWIN_ALLOCATION

// From C++26 the library's own are constexpr, and so serve the device too.
#if __cpp_lib_constexpr_new < 202406L
__GPUTWIN_DEVICE_MEMBER void *operator new(__SIZE_TYPE__, void *place) noexcept {
  return place;
}
__GPUTWIN_DEVICE_MEMBER void *operator new[](__SIZE_TYPE__, void *place) noexcept {
  return place;
}
#endif

#endif
