// The words of a launch line. The line itself is compiled as C++ at the end of the user's file, so clang evaluates its
// expressions and resolves its overloads. Names are reserved ones, since -D may define any other.
#pragma once
#pragma clang system_header

#if defined(__CUDA__) || defined(__HIP__)
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <gputwin/harness_calls.h>
#include <stdio.h>
#include <type_traits>

namespace __gputwin_launch {
template <class _Type> const char *__signature() {
  return __PRETTY_FUNCTION__;
}

template <class _Type, class = void> struct __Layout {
  static void __describe(void *__element, size_t __offset) {
    __gputwin_harness_add_class(__element, __offset, __signature<_Type>());
  }
};

template <class _Type> struct __Layout<_Type, typename std::enable_if<std::is_arithmetic<_Type>::value>::type> {
  static void __describe(void *__element, size_t __offset) {
    const char __integer = std::is_same<_Type, bool>::value ? 'b' : std::is_signed<_Type>::value ? 'i' : 'u';
    __gputwin_harness_add_number(__element, __offset, std::is_floating_point<_Type>::value ? 'f' : __integer,
                                 sizeof(_Type));
  }
};

template <class _Type>
struct __Layout<_Type, typename std::enable_if<std::is_enum<_Type>::value>::type> : __Layout<__underlying_type(_Type)> {
};

template <class _Type> using __LayoutOf = __Layout<typename std::remove_cv<_Type>::type>;

template <class _Type, size_t _Length> struct __Layout<_Type[_Length]> {
  static void __describe(void *__element, size_t __offset) {
    for (size_t __i = 0; __i < _Length; __i++) __LayoutOf<_Type>::__describe(__element, __offset + __i * sizeof(_Type));
  }
};

// Takes the place of printf in __builtin_dump_struct, which passes each member that it can print by reference, and
// the address of any other.
struct __Members {
  void *__element;
  size_t __offset;
  const char *__object;

  template <class _Type> void add(_Type *__member) const {
    __LayoutOf<_Type>::__describe(__element, __offset + ((size_t)__member - (size_t)__object));
  }
  template <class _Type> void add_either(const _Type &__member, bool) const { add(__builtin_addressof(__member)); }
  template <class _Type> void add_either(_Type *const &__member, bool __by_address) const {
    if (__by_address) add(__member);
  }

  template <class... _Others> void operator()(const char *, const _Others &...) const {}
  template <class _Type>
  void operator()(const char *__format, const char *, const char *, const char *, const _Type &__member) const {
    add_either(__member, __builtin_strchr(__format, '*'));
  }
};

template <class _Type>
struct __Layout<_Type, typename std::enable_if<(std::is_class<_Type>::value || std::is_union<_Type>::value) &&
                                               sizeof(_Type) != 0>::type> {
  static void __describe(void *__element, size_t __offset) {
    alignas(_Type) static char __object[sizeof(_Type)];
    const __Members __members{__element, __offset, __object};
    if (!__gputwin_harness_add_class(__element, __offset, __signature<_Type>()))
      __builtin_dump_struct((_Type *)__object, __members);
  }
};

// Becomes whatever pointer the kernel takes.
struct Buffer {
  void *__buffer;
  long long __skipped;

  template <class _Type> operator _Type *() const {
    typedef typename std::remove_cv<_Type>::type _Plain;
    typedef typename std::conditional<std::is_void<_Plain>::value, unsigned char, _Plain>::type _Element;
    void *__start =
        __gputwin_harness_address(__buffer, sizeof(_Element), __signature<_Element>(), __Layout<_Element>::__describe);
    return (_Element *)__start + __skipped;
  }
  Buffer operator+(long long __elements) const { return Buffer{__buffer, __skipped + __elements}; }
};

template <class _Type> using __Made = typename std::conditional<std::is_void<_Type>::value, Buffer, _Type *>::type;

template <class _Type>
__Made<_Type> __fill(int __kind, long double __count, long double __low = 0, long double __high = 0) {
  return Buffer{__gputwin_harness_fill(__kind, __count, __low, __high), 0};
}

namespace __words {
template <class _Type = void> __Made<_Type> full(long double __count, long double __value) {
  return __fill<_Type>(0, __count, __value);
}
template <class _Type = void> __Made<_Type> zeros(long double __count) {
  return __fill<_Type>(0, __count, 0);
}
template <class _Type = void> __Made<_Type> ones(long double __count) {
  return __fill<_Type>(0, __count, 1);
}
template <class _Type = void> __Made<_Type> iota(long double __count) {
  return __fill<_Type>(1, __count);
}
template <class _Type = void> __Made<_Type> random(long double __count) {
  return __fill<_Type>(2, __count);
}
template <class _Type = void> __Made<_Type> random(long double __count, long double __low, long double __high) {
  return __fill<_Type>(3, __count, __low, __high);
}
template <class _Type = void> __Made<_Type> load(const char *__path) {
  return Buffer{__gputwin_harness_load(__path), 0};
}
} // namespace __words
} // namespace __gputwin_launch

// The chevrons end in this call. Taking it over shows the harness which kernel they chose.
#ifdef __HIP__
extern "C" __attribute__((weak)) hipError_t hipLaunchKernel(const void *__kernel, dim3 __grid, dim3 __block,
                                                            void **__arguments, size_t __shared_bytes, hipStream_t) {
  return (hipError_t)__gputwin_harness_launch(__kernel, &__grid, &__block, __arguments, __shared_bytes);
}
#else
extern "C" __attribute__((weak)) cudaError_t cudaLaunchKernel(const void *__kernel, dim3 __grid, dim3 __block,
                                                              void **__arguments, size_t __shared_bytes, cudaStream_t) {
  return (cudaError_t)__gputwin_harness_launch(__kernel, &__grid, &__block, __arguments, __shared_bytes);
}
#endif
#endif
