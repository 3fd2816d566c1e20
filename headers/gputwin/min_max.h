// min and max outside std. nvcc has them for host and device, and for mixed types. hipcc's host has only int's.
#pragma once

#include <gputwin/device_math.h>

#define __GPUTWIN_INTEGERS(where, prefix, Result, First, Second)                                                       \
  where Result prefix##min(First a, Second b) {                                                                        \
    return (Result)b < (Result)a ? (Result)b : (Result)a;                                                              \
  }                                                                                                                    \
  where Result prefix##max(First a, Second b) {                                                                        \
    return (Result)b > (Result)a ? (Result)b : (Result)a;                                                              \
  }
#define __GPUTWIN_REALS(where, Result, First, Second)                                                                  \
  where Result min(First a, Second b) {                                                                                \
    return __builtin_elementwise_minimumnum(Result(a), Result(b));                                                     \
  }                                                                                                                    \
  where Result max(First a, Second b) {                                                                                \
    return __builtin_elementwise_maximumnum(Result(a), Result(b));                                                     \
  }
#define __GPUTWIN_SIGNS(where, Signed)                                                                                 \
  __GPUTWIN_INTEGERS(where, , Signed, Signed, Signed)                                                                  \
  __GPUTWIN_INTEGERS(where, , unsigned Signed, unsigned Signed, unsigned Signed)                                       \
  __GPUTWIN_INTEGERS(where, , unsigned Signed, unsigned Signed, Signed)                                                \
  __GPUTWIN_INTEGERS(where, , unsigned Signed, Signed, unsigned Signed)

#ifdef __HIP__
template <class Value> __GPUTWIN_DEVICE Value min(Value a, Value b) {
  return a < b ? a : b;
}
template <class Value> __GPUTWIN_DEVICE Value max(Value a, Value b) {
  return a > b ? a : b;
}
#ifndef __HIP_NO_HOST_MIN_MAX_IN_GLOBAL_NAMESPACE__
__GPUTWIN_INTEGERS(static inline, , int, int, int)
#endif
#define __GPUTWIN_WHERE __GPUTWIN_DEVICE
#else
#define __GPUTWIN_WHERE __GPUTWIN_ANYWHERE
#endif

__GPUTWIN_SIGNS(__GPUTWIN_WHERE, int)
__GPUTWIN_SIGNS(__GPUTWIN_WHERE, long)
__GPUTWIN_SIGNS(__GPUTWIN_WHERE, long long)
__GPUTWIN_REALS(__GPUTWIN_WHERE, float, float, float)
__GPUTWIN_REALS(__GPUTWIN_WHERE, double, double, double)
__GPUTWIN_REALS(__GPUTWIN_WHERE, double, float, double)
__GPUTWIN_REALS(__GPUTWIN_WHERE, double, double, float)
__GPUTWIN_INTEGERS(__GPUTWIN_WHERE, u, unsigned, unsigned, unsigned)
__GPUTWIN_INTEGERS(__GPUTWIN_WHERE, ll, long long, long long, long long)
__GPUTWIN_INTEGERS(__GPUTWIN_WHERE, ull, unsigned long long, unsigned long long, unsigned long long)

#undef __GPUTWIN_WHERE
#undef __GPUTWIN_SIGNS
#undef __GPUTWIN_REALS
#undef __GPUTWIN_INTEGERS
