// The maths library for device code: NAME for double, NAMEf for float, and C++'s overloads, here and in std.
//
// This is read before <cmath>. clang then keeps libstdc++'s constexpr overloads for the host and takes these on the
// device.
#pragma once

#include <gputwin/bits.h>
#include <gputwin/host_calls.h>

namespace __gputwin {

// The result of a call whose arguments are not all float or all double.
template <class... Arguments> struct AllArithmetic {
  static constexpr bool value = true;
};
template <class First, class... Rest> struct AllArithmetic<First, Rest...> {
  static constexpr bool value = __is_arithmetic(First) && AllArithmetic<Rest...>::value;
};
template <class Result, class... Arguments> using Promoted = If<AllArithmetic<Arguments...>::value, Result>;

template <class Real> __GPUTWIN_DEVICE Real power_of_two(int exponent) {
  return bit_cast<Real>(typename Format<Real>::Bits(exponent + Format<Real>::bias) << Format<Real>::fraction_bits);
}

// Three factors reach any exponent. The smallest comes last, so that a subnormal result is rounded once.
template <class Real> __GPUTWIN_DEVICE Real scale(Real x, long exponent) {
  constexpr int high = Format<Real>::bias, low = 1 - high;
  int wanted = int(clamp(exponent, 3 * low, 3 * high));
  int last = clamp(wanted, low, high), middle = clamp(wanted - last, low, high);
  return x * power_of_two<Real>(wanted - last - middle) * power_of_two<Real>(middle) * power_of_two<Real>(last);
}

// floor(log2(|x|)) for a finite x other than zero.
template <class Real> __GPUTWIN_DEVICE int exponent_of(Real x) {
  constexpr int bias = Format<Real>::bias;
  bool subnormal = __builtin_elementwise_abs(x) < power_of_two<Real>(1 - bias);
  Real normal = subnormal ? x * power_of_two<Real>(64) : x;
  return int(bits_of(normal) >> Format<Real>::fraction_bits & (2 * bias + 1)) - bias - 64 * subnormal;
}

template <class Real> __GPUTWIN_DEVICE bool has_exponent(Real x) {
  return (x != 0) & __builtin_isfinite(x);
}

template <class Real> __GPUTWIN_DEVICE Real square(Real x) {
  __GPUTWIN_NEVER_FUSED return x * x;
}

// The length of a vector, scaled so that squares neither overflow nor vanish.
template <class Real> __GPUTWIN_DEVICE double length(int count, const Real *elements) {
  double largest = 0, sum = 0;
  for (int i = 0; i < count; i++) largest = __builtin_fmax(largest, __builtin_fabs(elements[i]));
  double factor = largest > 0x1p500 ? 0x1p-600 : largest < 0x1p-500 ? 0x1p600 : 1;
  for (int i = 0; i < count; i++) sum += (elements[i] * factor) * (elements[i] * factor);
  return __builtin_isinf(largest) ? largest : __builtin_elementwise_sqrt(sum) / factor;
}

} // namespace __gputwin

// A result's type, given that of the arguments.
#define __GPUTWIN_REAL(Real) Real
#define __GPUTWIN_INT(Real) int
#define __GPUTWIN_LONG(Real) long
#define __GPUTWIN_LONG_LONG(Real) long long

#define __GPUTWIN_UNARY(name, Result, of_float, of_double)                                                             \
  __GPUTWIN_DEVICE Result(float) name##f(float x) {                                                                    \
    return of_float;                                                                                                   \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Result(float) name(float x) {                                                                       \
    return name##f(x);                                                                                                 \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Result(double) name(double x) {                                                                     \
    return of_double;                                                                                                  \
  }                                                                                                                    \
  template <class Integer> __GPUTWIN_DEVICE __gputwin::If<__is_integral(Integer), Result(double)> name(Integer x) {    \
    return name(double(x));                                                                                            \
  }
#define __GPUTWIN_BINARY(name, of_float, of_double)                                                                    \
  __GPUTWIN_DEVICE float name##f(float x, float y) {                                                                   \
    return of_float;                                                                                                   \
  }                                                                                                                    \
  __GPUTWIN_DEVICE float name(float x, float y) {                                                                      \
    return name##f(x, y);                                                                                              \
  }                                                                                                                    \
  __GPUTWIN_DEVICE double name(double x, double y) {                                                                   \
    return of_double;                                                                                                  \
  }                                                                                                                    \
  template <class First, class Second>                                                                                 \
  __GPUTWIN_DEVICE __gputwin::Promoted<double, First, Second> name(First x, Second y) {                                \
    return name(double(x), double(y));                                                                                 \
  }
#define __GPUTWIN_GENERIC(name, Result, value) __GPUTWIN_UNARY(name, Result, value, value)
#define __GPUTWIN_GENERIC2(name, value) __GPUTWIN_BINARY(name, value, value)

#define __GPUTWIN_DECLARE_ENGINE(name, ...)                                                                            \
  __GPUTWIN_PURE float __gputwin_math_##name##f(float __VA_OPT__(, float));                                            \
  __GPUTWIN_PURE double __gputwin_math_##name(double __VA_OPT__(, double));
#define __GPUTWIN_ENGINE(name)                                                                                         \
  __GPUTWIN_DECLARE_ENGINE(name)                                                                                       \
  __GPUTWIN_UNARY(name, __GPUTWIN_REAL, __gputwin_math_##name##f(x), __gputwin_math_##name(x))
#define __GPUTWIN_ENGINE2(name)                                                                                        \
  __GPUTWIN_DECLARE_ENGINE(name, 2)                                                                                    \
  __GPUTWIN_BINARY(name, __gputwin_math_##name##f(x, y), __gputwin_math_##name(x, y))

// clang-format off
__GPUTWIN_ENGINE(acos) __GPUTWIN_ENGINE(acosh) __GPUTWIN_ENGINE(asin) __GPUTWIN_ENGINE(asinh) __GPUTWIN_ENGINE(atan)
__GPUTWIN_ENGINE(atanh) __GPUTWIN_ENGINE(cbrt) __GPUTWIN_ENGINE(cos) __GPUTWIN_ENGINE(cosh) __GPUTWIN_ENGINE(cospi)
__GPUTWIN_ENGINE(erf) __GPUTWIN_ENGINE(erfc) __GPUTWIN_ENGINE(exp) __GPUTWIN_ENGINE(exp10) __GPUTWIN_ENGINE(exp2)
__GPUTWIN_ENGINE(expm1) __GPUTWIN_ENGINE(lgamma) __GPUTWIN_ENGINE(log) __GPUTWIN_ENGINE(log10) __GPUTWIN_ENGINE(log1p)
__GPUTWIN_ENGINE(log2) __GPUTWIN_ENGINE(sin) __GPUTWIN_ENGINE(sinh) __GPUTWIN_ENGINE(sinpi) __GPUTWIN_ENGINE(tan)
__GPUTWIN_ENGINE(tanh) __GPUTWIN_ENGINE(tgamma)
__GPUTWIN_ENGINE2(atan2) __GPUTWIN_ENGINE2(fmod) __GPUTWIN_ENGINE2(hypot) __GPUTWIN_ENGINE2(nextafter)
__GPUTWIN_ENGINE2(remainder) __GPUTWIN_DECLARE_ENGINE(pow, 2)

__GPUTWIN_GENERIC(fabs, __GPUTWIN_REAL, __builtin_elementwise_abs(x))
__GPUTWIN_GENERIC(ceil, __GPUTWIN_REAL, __builtin_elementwise_ceil(x))
__GPUTWIN_GENERIC(floor, __GPUTWIN_REAL, __builtin_elementwise_floor(x))
__GPUTWIN_GENERIC(trunc, __GPUTWIN_REAL, __builtin_elementwise_trunc(x))
__GPUTWIN_GENERIC(round, __GPUTWIN_REAL, __builtin_elementwise_round(x))
__GPUTWIN_GENERIC(rint, __GPUTWIN_REAL, __builtin_elementwise_roundeven(x))
__GPUTWIN_GENERIC(nearbyint, __GPUTWIN_REAL, rint(x))
__GPUTWIN_GENERIC(lrint, __GPUTWIN_LONG, rint(x))
__GPUTWIN_GENERIC(llrint, __GPUTWIN_LONG_LONG, rint(x))
__GPUTWIN_GENERIC(lround, __GPUTWIN_LONG, round(x))
__GPUTWIN_GENERIC(llround, __GPUTWIN_LONG_LONG, round(x))
__GPUTWIN_GENERIC(sqrt, __GPUTWIN_REAL, __builtin_elementwise_sqrt(x))
__GPUTWIN_GENERIC(rsqrt, __GPUTWIN_REAL, 1 / sqrt(x))
__GPUTWIN_GENERIC(logb, __GPUTWIN_REAL,
                  __gputwin::has_exponent(x) ? __gputwin::exponent_of(x) : x == 0 ? -__builtin_inff() : fabs(x))
__GPUTWIN_GENERIC(ilogb, __GPUTWIN_INT,
                  __gputwin::has_exponent(x) ? __gputwin::exponent_of(x) : __builtin_isinf(x) ? __INT_MAX__ : ~__INT_MAX__)
__GPUTWIN_GENERIC(j0, __GPUTWIN_REAL, __gputwin_host_bessel_j(0, x))
__GPUTWIN_GENERIC(j1, __GPUTWIN_REAL, __gputwin_host_bessel_j(1, x))
__GPUTWIN_GENERIC(y0, __GPUTWIN_REAL, __gputwin_host_bessel_y(0, x))
__GPUTWIN_GENERIC(y1, __GPUTWIN_REAL, __gputwin_host_bessel_y(1, x))
__GPUTWIN_GENERIC(cyl_bessel_i0, __GPUTWIN_REAL, __gputwin_host_bessel_i(0, x))
__GPUTWIN_GENERIC(cyl_bessel_i1, __GPUTWIN_REAL, __gputwin_host_bessel_i(1, x))

// A GPU orders -0 below +0.
__GPUTWIN_GENERIC2(fmax, __builtin_elementwise_maximumnum(x, y))
__GPUTWIN_GENERIC2(fmin, __builtin_elementwise_minimumnum(x, y))
__GPUTWIN_GENERIC2(copysign, __builtin_elementwise_copysign(x, y))
__GPUTWIN_GENERIC2(fdim, x <= y ? 0 : x - y)
__GPUTWIN_BINARY(rhypot, float(1 / hypot(double(x), double(y))), 1 / hypot(x, y))

// The commonest call squares, and the test is gone once the call is inlined.
#define __GPUTWIN_SQUARE_OR(power) __builtin_constant_p(y) && y == 2 ? __gputwin::square(x) : power(x, y)
__GPUTWIN_BINARY(pow, __GPUTWIN_SQUARE_OR(__gputwin_math_powf), __GPUTWIN_SQUARE_OR(__gputwin_math_pow))
#undef __GPUTWIN_SQUARE_OR

// The functions whose signatures follow no pattern: first under their C names, then float's as overloads.
#define __GPUTWIN_IRREGULAR(Real, f)                                                                                   \
  __GPUTWIN_DEVICE Real fma##f(Real x, Real y, Real z) {                                                               \
    return __builtin_elementwise_fma(x, y, z);                                                                         \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real ldexp##f(Real x, int exponent) {                                                               \
    return __gputwin::scale(x, exponent);                                                                              \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real scalbn##f(Real x, int exponent) {                                                              \
    return __gputwin::scale(x, exponent);                                                                              \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real scalbln##f(Real x, long exponent) {                                                            \
    return __gputwin::scale(x, exponent);                                                                              \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real frexp##f(Real x, int *exponent) {                                                              \
    int found = __gputwin::has_exponent(x) ? __gputwin::exponent_of(x) + 1 : 0;                                        \
    *exponent = found;                                                                                                 \
    return __gputwin::scale(x, -found);                                                                                \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real modf##f(Real x, Real *whole) {                                                                 \
    *whole = trunc(x);                                                                                                 \
    return copysign(__builtin_isinf(x) ? 0 : x - trunc(x), x);                                                         \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real remquo##f(Real x, Real y, int *quotient) {                                                     \
    *quotient = __gputwin_host_remquo_quotient(x, y);                                                                  \
    return remainder(x, y);                                                                                            \
  }                                                                                                                    \
  __GPUTWIN_DEVICE void sincos##f(Real x, Real *sine, Real *cosine) {                                                  \
    *sine = sin(x), *cosine = cos(x);                                                                                  \
  }                                                                                                                    \
  __GPUTWIN_DEVICE void sincospi##f(Real x, Real *sine, Real *cosine) {                                                \
    *sine = sinpi(x), *cosine = cospi(x);                                                                              \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real jn##f(int order, Real x) {                                                                     \
    return __gputwin_host_bessel_j(order, x);                                                                          \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real yn##f(int order, Real x) {                                                                     \
    return __gputwin_host_bessel_y(order, x);                                                                          \
  }

#define __GPUTWIN_C_ONLY(Real, f)                                                                                      \
  __GPUTWIN_DEVICE Real nan##f(const char *) {                                                                         \
    return __builtin_nan##f("");                                                                                       \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real fdivide##f(Real x, Real y) {                                                                   \
    return x / y;                                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real norm##f(int count, const Real *elements) {                                                     \
    return __gputwin::length(count, elements);                                                                         \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real rnorm##f(int count, const Real *elements) {                                                    \
    return 1 / __gputwin::length(count, elements);                                                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real norm4d##f(Real x, Real y, Real z, Real w) {                                                    \
    Real elements[] = {x, y, z, w};                                                                                    \
    return norm##f(4, elements);                                                                                       \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real rnorm4d##f(Real x, Real y, Real z, Real w) {                                                   \
    Real elements[] = {x, y, z, w};                                                                                    \
    return rnorm##f(4, elements);                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real norm3d##f(Real x, Real y, Real z) {                                                            \
    return norm4d##f(x, y, z, 0);                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real rnorm3d##f(Real x, Real y, Real z) {                                                           \
    return rnorm4d##f(x, y, z, 0);                                                                                     \
  }

__GPUTWIN_IRREGULAR(float, f)
__GPUTWIN_IRREGULAR(float, )
__GPUTWIN_IRREGULAR(double, )
__GPUTWIN_C_ONLY(float, f)
__GPUTWIN_C_ONLY(double, )

template <class First, class Second, class Third>
__GPUTWIN_DEVICE __gputwin::Promoted<double, First, Second, Third> fma(First x, Second y, Third z) {
  return fma(double(x), double(y), double(z));
}
// clang-format on

#define __GPUTWIN_OF_INTEGER(name, Second)                                                                             \
  template <class Integer> __GPUTWIN_DEVICE __gputwin::If<__is_integral(Integer), double> name(Integer x, Second y) {  \
    return name(double(x), y);                                                                                         \
  }
__GPUTWIN_OF_INTEGER(ldexp, int)
__GPUTWIN_OF_INTEGER(scalbn, int)
__GPUTWIN_OF_INTEGER(scalbln, long)
__GPUTWIN_OF_INTEGER(frexp, int *)

// isnan, signbit and the other tests are libstdc++'s own: they are constexpr and become plain comparisons.
#define __GPUTWIN_TEST(name, test)                                                                                     \
  __GPUTWIN_DEVICE int name##f(float x) {                                                                              \
    return __builtin_##test(x);                                                                                        \
  }                                                                                                                    \
  __GPUTWIN_DEVICE int name(double x) {                                                                                \
    return __builtin_##test(x);                                                                                        \
  }
__GPUTWIN_TEST(__finite, isfinite)
__GPUTWIN_TEST(__isinf, isinf)
__GPUTWIN_TEST(__isnan, isnan)
__GPUTWIN_TEST(__signbit, signbit)

// Wraps at the least value, as the instruction does.
__GPUTWIN_DEVICE constexpr int abs(int x) {
  return x < 0 ? int(0u - x) : x;
}
__GPUTWIN_DEVICE constexpr long labs(long x) {
  return x < 0 ? long(0ul - x) : x;
}
__GPUTWIN_DEVICE constexpr long long llabs(long long x) {
  return labs(x);
}

#ifdef __HIP__
__GPUTWIN_DEVICE float powif(float x, int y) {
  return powf(x, float(y));
}
__GPUTWIN_DEVICE double powi(double x, int y) {
  return pow(x, double(y));
}
__GPUTWIN_DEVICE float pow(float x, int y) {
  return powif(x, y);
} // CUDA's gives double
#endif

// libstdc++ brings the C names into std with using-declarations, which take these overloads along. Its own overloads
// need to see ours first.
namespace std {
using ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf,
    ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::fdim, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::frexp, ::hypot, ::ilogb,
    ::ldexp, ::lgamma, ::llrint, ::llround, ::log, ::log10, ::log1p, ::log2, ::logb, ::lrint, ::lround, ::modf,
    ::nearbyint, ::nextafter, ::pow, ::remainder, ::remquo, ::rint, ::round, ::scalbln, ::scalbn, ::sin, ::sinh, ::sqrt,
    ::tan, ::tanh, ::tgamma, ::trunc;
// Not every libstdc++ has these.
using ::acosf, ::asinf, ::atan2f, ::atanf, ::ceilf, ::cosf, ::coshf, ::expf, ::fabsf, ::floorf, ::fmodf, ::frexpf,
    ::ldexpf, ::log10f, ::logf, ::modff, ::powf, ::sinf, ::sinhf, ::sqrtf, ::tanf, ::tanhf;

// libstdc++'s are not constexpr.
__GPUTWIN_DEVICE constexpr long abs(long x) {
  return ::labs(x);
}
__GPUTWIN_DEVICE constexpr long long abs(long long x) {
  return ::llabs(x);
}
__GPUTWIN_DEVICE float hypot(float x, float y, float z) {
  return ::norm3df(x, y, z);
}
__GPUTWIN_DEVICE double hypot(double x, double y, double z) {
  return ::norm3d(x, y, z);
}
} // namespace std

#undef __GPUTWIN_TEST
#undef __GPUTWIN_OF_INTEGER
#undef __GPUTWIN_C_ONLY
#undef __GPUTWIN_IRREGULAR
#undef __GPUTWIN_ENGINE2
#undef __GPUTWIN_ENGINE
#undef __GPUTWIN_DECLARE_ENGINE
#undef __GPUTWIN_GENERIC2
#undef __GPUTWIN_GENERIC
#undef __GPUTWIN_BINARY
#undef __GPUTWIN_UNARY
#undef __GPUTWIN_LONG_LONG
#undef __GPUTWIN_LONG
#undef __GPUTWIN_INT
#undef __GPUTWIN_REAL
