// The inverse and scaled error functions and their kin, in double precision, for host and device alike.
#pragma once

#include <gputwin/bits.h>

#include <math.h>

namespace __gputwin {

constexpr double root_pi = 1.7724538509055160273, root_two = 1.4142135623730950488;

// exp(x * x) without the error of rounding the square.
__GPUTWIN_ANYWHERE double exp_of_square(double x) {
  double square = x * x, rough = exp(square);
  return square > 709 ? rough : fma(rough, fma(x, x, -square), rough);
}

__GPUTWIN_ANYWHERE double scaled_erfc(double x) {
  // Past 26 erfc underflows, and eight terms of the asymptotic series are exact.
  double step = -0.5 / (x * x);
  double tail = 1 + 7 * step * (1 + 9 * step * (1 + 11 * step * (1 + 13 * step)));
  double series = 1 + step * (1 + 3 * step * (1 + 5 * step * tail));
  return x > 26 ? series / root_pi / x : exp_of_square(x) * erfc(x);
}

// Winitzki's estimate of |erfinv(y)| from log(1 - y * y), good to 0.4%.
__GPUTWIN_ANYWHERE double estimate_erfinv(double logarithm) {
  double middle = 4.3307467507998 + logarithm / 2;
  return sqrt(sqrt(middle * middle - logarithm / 0.147) - middle);
}

// For |y| up to 1/2: Halley's method, from the start of the Taylor series.
__GPUTWIN_ANYWHERE double central_erfinv(double y) {
  double x = y * (0.886226925452758 + y * y * (0.232013666534654 + y * y * 0.16));
  for (int i = 0; i < 2; i++) {
    double step = (erf(x) - y) * (root_pi / 2) * exp(x * x);
    x -= step / (1 + x * step);
  }
  return x;
}

// For y up to 1/2: Newton's method on log(erfc(x)), which is nearly a parabola and cannot underflow.
__GPUTWIN_ANYWHERE double tail_erfcinv(double y) {
  double logarithm = log(y), x = estimate_erfinv(logarithm + log(2 - y));
  for (int i = 0; i < 3; i++) {
    double scaled = scaled_erfc(x);
    x += (fma(-x, x, -logarithm) + log(scaled)) * (root_pi / 2) * scaled;
  }
  return y == 0 ? __builtin_inf() : x;
}

__GPUTWIN_ANYWHERE double inverse_erf(double y) {
  return copysign(fabs(y) <= 0.5 ? central_erfinv(y) : tail_erfcinv(1 - fabs(y)), y);
}

__GPUTWIN_ANYWHERE double inverse_erfc(double y) {
  return fabs(1 - y) < 0.5 ? central_erfinv(1 - y) : copysign(tail_erfcinv(y > 1 ? 2 - y : y), 1 - y);
}

__GPUTWIN_ANYWHERE double normal_cdf(double x) {
  // In the lower tail erfc magnifies the error of x / -sqrt(2), so that error is put back.
  double bounded = clamp(x, -40, 40), scaled = bounded * (-root_two / 2);
  double error = fma(bounded, -root_two / 2, -scaled) + bounded * 4.8336466567264565e-17, rough = erfc(scaled) / 2;
  return x < -1 ? fma(-2 * scaled * error, rough, rough) : rough;
}

} // namespace __gputwin

#ifdef __HIP__
#define __GPUTWIN_EXTRA_MATH __GPUTWIN_DEVICE
#else
#define __GPUTWIN_EXTRA_MATH __GPUTWIN_ANYWHERE
#endif

#define __GPUTWIN_SPECIAL(name, value)                                                                                 \
  __GPUTWIN_EXTRA_MATH double name(double x) {                                                                         \
    return value;                                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_EXTRA_MATH float name##f(float x) {                                                                        \
    return float(name(double(x)));                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_EXTRA_MATH float name(float x) {                                                                           \
    return name##f(x);                                                                                                 \
  }                                                                                                                    \
  template <class Integer> __GPUTWIN_EXTRA_MATH __gputwin::If<__is_integral(Integer), double> name(Integer x) {        \
    return name(double(x));                                                                                            \
  }

__GPUTWIN_SPECIAL(erfcx, __gputwin::scaled_erfc(x))
__GPUTWIN_SPECIAL(erfinv, __gputwin::inverse_erf(x))
__GPUTWIN_SPECIAL(erfcinv, __gputwin::inverse_erfc(x))
__GPUTWIN_SPECIAL(normcdf, __gputwin::normal_cdf(x))
__GPUTWIN_SPECIAL(normcdfinv, 0 - __gputwin::root_two * __gputwin::inverse_erfc(2 * x))
__GPUTWIN_SPECIAL(rcbrt, 1 / cbrt(x))

#undef __GPUTWIN_SPECIAL
#undef __GPUTWIN_EXTRA_MATH

// nvcc gives the host these too, where the C library does not.
#ifndef __HIP__
#if !__GLIBC_PREREQ(2, 42)
static inline double rsqrt(double x) {
  return 1 / sqrt(x);
}
static inline float rsqrtf(float x) {
  return float(1 / sqrt(double(x)));
}
#endif
#if !__GLIBC_PREREQ(2, 41)
static inline double sinpi(double x) {
  double whole = rint(x), sine = sin(M_PI * (x - whole));
  return x == whole && isfinite(x) ? copysign(0.0, x) : fmod(whole, 2) == 0 ? sine : -sine;
}
static inline double cospi(double x) {
  return sinpi(0.5 - fabs(remainder(x, 2)));
}
static inline float sinpif(float x) {
  return float(sinpi(double(x)));
}
static inline float cospif(float x) {
  return float(cospi(double(x)));
}
#endif
static inline float rsqrt(float x) {
  return rsqrtf(x);
}
static inline float sinpi(float x) {
  return sinpif(x);
}
static inline float cospi(float x) {
  return cospif(x);
}
static inline void sincospi(double x, double *sine, double *cosine) {
  *sine = sinpi(x), *cosine = cospi(x);
}
static inline void sincospif(float x, float *sine, float *cosine) {
  *sine = sinpif(x), *cosine = cospif(x);
}
static inline void sincospi(float x, float *sine, float *cosine) {
  sincospif(x, sine, cosine);
}
static inline void sincos(float x, float *sine, float *cosine) {
  sincosf(x, sine, cosine);
}
#endif
