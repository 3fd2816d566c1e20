// The functions of cuComplex.h and hip_complex.h, for C and C++. `vendor` is cu or hip.
#pragma once

#include <vector_types.h>

#include <math.h>

#define __GPUTWIN_COMPLEX_OF(vendor, Complex, Real, f)                                                                 \
  typedef Real##2 Complex;                                                                                             \
  __GPUTWIN_ANYWHERE Complex make_##Complex(Real real, Real imaginary) {                                               \
    return make_##Real##2(real, imaginary);                                                                            \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Real vendor##Creal##f(Complex z) {                                                                \
    return z.x;                                                                                                        \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Real vendor##Cimag##f(Complex z) {                                                                \
    return z.y;                                                                                                        \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Real vendor##Cabs##f(Complex z) {                                                                 \
    return hypot##f(z.x, z.y);                                                                                         \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Complex vendor##Conj##f(Complex z) {                                                              \
    return make_##Complex(z.x, -z.y);                                                                                  \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Complex vendor##Cadd##f(Complex a, Complex b) {                                                   \
    return make_##Complex(a.x + b.x, a.y + b.y);                                                                       \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Complex vendor##Csub##f(Complex a, Complex b) {                                                   \
    return make_##Complex(a.x - b.x, a.y - b.y);                                                                       \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Complex vendor##Cmul##f(Complex a, Complex b) {                                                   \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                               \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Complex vendor##Cfma##f(Complex a, Complex b, Complex c) {                                        \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                                   \
  }                                                                                                                    \
  /* Scaled, so that the divisor's square neither overflows nor vanishes. */                                           \
  __GPUTWIN_ANYWHERE Complex vendor##Cdiv##f(Complex a, Complex b) {                                                   \
    Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                                    \
    Complex divisor = make_##Complex(b.x * scale, -b.y * scale);                                                       \
    Complex product = vendor##Cmul##f(make_##Complex(a.x * scale, a.y * scale), divisor);                              \
    Real factor = 1 / (divisor.x * divisor.x + divisor.y * divisor.y);                                                 \
    return make_##Complex(product.x * factor, product.y * factor);                                                     \
  }

#define __GPUTWIN_COMPLEX_FUNCTIONS(vendor)                                                                            \
  __GPUTWIN_COMPLEX_OF(vendor, vendor##FloatComplex, float, f)                                                         \
  __GPUTWIN_COMPLEX_OF(vendor, vendor##DoubleComplex, double, )                                                        \
  typedef float2 vendor##Complex;                                                                                      \
  __GPUTWIN_ANYWHERE float2 make_##vendor##Complex(float real, float imaginary) {                                      \
    return make_float2(real, imaginary);                                                                               \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE double2 vendor##ComplexFloatToDouble(float2 z) {                                                  \
    return make_double2(z.x, z.y);                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE float2 vendor##ComplexDoubleToFloat(double2 z) {                                                  \
    return make_float2((float)z.x, (float)z.y);                                                                        \
  }
