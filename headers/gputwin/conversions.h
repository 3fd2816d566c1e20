// Conversions in a given rounding mode, and reinterpretations of bits.
#pragma once

#include <gputwin/bits.h>

namespace __gputwin {

template <class Real> __GPUTWIN_ANYWHERE Real round_to_whole(Rounding mode, Real x) {
  if (mode == rn) return __builtin_elementwise_roundeven(x);
  if (mode == ru) return __builtin_elementwise_ceil(x);
  return mode == rd ? __builtin_elementwise_floor(x) : x;
}

// The engine's casts saturate and turn NaN into 0. NVIDIA's sets the top bit alone if either type has 64 bits.
template <class Integer, class Real> __GPUTWIN_DEVICE Integer to_integer(Rounding mode, Real x) {
  Integer saturated = Integer(round_to_whole(mode, x));
#ifndef __HIP__
  if (sizeof(Integer) == 8 || sizeof(Real) == 8) return x != x ? Integer(1ull << (8 * sizeof(Integer) - 1)) : saturated;
#endif
  return saturated;
}

template <class Real, class Integer> __GPUTWIN_DEVICE Real to_real(Rounding mode, Integer x) {
  if (mode == rn) return Real(x);
  Converted<Real, Integer> result(x);
  return bit_cast<Real>(redirect(mode, bits_of(result.nearest), result.too_high, result.too_low));
}

__GPUTWIN_DEVICE float narrow(Rounding mode, double x) {
  float nearest = float(x);
  return bit_cast<float>(redirect(mode, bits_of(nearest), (nearest > x), (nearest < x)));
}

} // namespace __gputwin

#define __GPUTWIN_ROUND_TRIP(mode, Real, name, Integer)                                                                \
  __GPUTWIN_DEVICE Integer __##Real##2##name##_##mode(Real x) {                                                        \
    return __gputwin::to_integer<Integer>(__gputwin::mode, x);                                                         \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real __##name##2##Real##_##mode(Integer x) {                                                        \
    return __gputwin::to_real<Real>(__gputwin::mode, x);                                                               \
  }
#define __GPUTWIN_CONVERSIONS(mode, Real)                                                                              \
  __GPUTWIN_ROUND_TRIP(mode, Real, int, int)                                                                           \
  __GPUTWIN_ROUND_TRIP(mode, Real, uint, unsigned)                                                                     \
  __GPUTWIN_ROUND_TRIP(mode, Real, ll, long long)                                                                      \
  __GPUTWIN_ROUND_TRIP(mode, Real, ull, unsigned long long)
#define __GPUTWIN_NARROWING(mode, Real)                                                                                \
  __GPUTWIN_DEVICE float __double2float_##mode(Real x) {                                                               \
    return __gputwin::narrow(__gputwin::mode, x);                                                                      \
  }

__GPUTWIN_FOR_EACH_ROUNDING(__GPUTWIN_CONVERSIONS, float)
__GPUTWIN_FOR_EACH_ROUNDING(__GPUTWIN_CONVERSIONS, double)
__GPUTWIN_FOR_EACH_ROUNDING(__GPUTWIN_NARROWING, double)

#undef __GPUTWIN_NARROWING
#undef __GPUTWIN_CONVERSIONS
#undef __GPUTWIN_ROUND_TRIP

__GPUTWIN_DEVICE int __float_as_int(float x) {
  return __builtin_bit_cast(int, x);
}
__GPUTWIN_DEVICE unsigned __float_as_uint(float x) {
  return __builtin_bit_cast(unsigned, x);
}
__GPUTWIN_DEVICE float __int_as_float(int x) {
  return __builtin_bit_cast(float, x);
}
__GPUTWIN_DEVICE float __uint_as_float(unsigned x) {
  return __builtin_bit_cast(float, x);
}
__GPUTWIN_DEVICE long long __double_as_longlong(double x) {
  return __builtin_bit_cast(long long, x);
}
__GPUTWIN_DEVICE double __longlong_as_double(long long x) {
  return __builtin_bit_cast(double, x);
}
__GPUTWIN_DEVICE int __double2hiint(double x) {
  return int(__double_as_longlong(x) >> 32);
}
__GPUTWIN_DEVICE int __double2loint(double x) {
  return int(__double_as_longlong(x));
}
__GPUTWIN_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}
