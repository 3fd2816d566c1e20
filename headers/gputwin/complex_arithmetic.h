// What the compiler calls to multiply and divide _Complex numbers, and so std::complex, in device code. An infinite
// operand gives an infinite or zero result rather than NaN, as C's Annex G asks.
#pragma once

#include <gputwin/device_math.h>

namespace __gputwin {

// Reduces an infinite number to its direction, and says whether it was one.
template <class Real> __GPUTWIN_DEVICE bool box_infinity(Real &real, Real &imaginary) {
  if (!__builtin_isinf(real) && !__builtin_isinf(imaginary)) return false;
  real = copysign(Real(__builtin_isinf(real)), real);
  imaginary = copysign(Real(__builtin_isinf(imaginary)), imaginary);
  return true;
}

template <class Complex, class Real> __GPUTWIN_DEVICE Complex multiply_complex(Real a, Real b, Real c, Real d) {
  bool first = box_infinity(a, b), second = box_infinity(c, d);
  Real size = first || second ? __builtin_inff() : 1;
  return Complex{size * (a * c - b * d), size * (a * d + b * c)};
}

template <class Complex, class Real> __GPUTWIN_DEVICE Complex divide_complex(Real a, Real b, Real c, Real d) {
  if (c == 0 && d == 0) return Complex{a / c, b / c};
  Real size = box_infinity(a, b) ? __builtin_inff() : 1;
  if (box_infinity(c, d)) size *= 0;
  Real larger = fmax(fabs(c), fabs(d));
  int exponent = has_exponent(larger) ? exponent_of(larger) : 0;
  c = scale(c, -exponent), d = scale(d, -exponent);
  Real norm = c * c + d * d;
  return Complex{size * scale((a * c + b * d) / norm, -exponent), size * scale((b * c - a * d) / norm, -exponent)};
}

} // namespace __gputwin

#define __GPUTWIN_COMPLEX(name, Real, function)                                                                        \
  extern "C" __device__ __attribute__((nodebug)) inline Real _Complex name(Real a, Real b, Real c, Real d) {           \
    return __gputwin::function<Real _Complex>(a, b, c, d);                                                             \
  }
__GPUTWIN_COMPLEX(__mulsc3, float, multiply_complex)
__GPUTWIN_COMPLEX(__muldc3, double, multiply_complex)
__GPUTWIN_COMPLEX(__divsc3, float, divide_complex)
__GPUTWIN_COMPLEX(__divdc3, double, divide_complex)
#undef __GPUTWIN_COMPLEX
