// Maths that kernels use too rarely to deserve vector code: Bessel functions, remquo, and arithmetic that rounds up,
// down or towards zero.
#include "runtime/device_math.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

// CUDA and HIP define jn and yn only for orders from zero up.
static double bessel_j(int order, double x) {
  return order < 0 ? NAN : jn(order, x);
}

static double bessel_y(int order, double x) {
  return order < 0 ? NAN : yn(order, x);
}

// The power series has only positive terms, so it is accurate for every x that does not overflow.
static double bessel_i(int order, double x) {
  if (fabs(x) > 800) return order ? copysign(INFINITY, x) : INFINITY;
  long double half = x / 2.0L;
  long double term = order ? half : 1;
  long double sum = term;
  for (int k = 1; fabsl(term) > fabsl(sum) * LDBL_EPSILON; k++) {
    term *= half * half / (k * (k + order));
    sum += term;
  }
  return (double)sum;
}

static int remquo_quotient(double x, double y) {
  int quotient = 0;
  remquo(x, y, &quotient);
  return quotient;
}

static void set_rounding(int rounding) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  fesetround(modes[rounding & 3]);
}

// The operands and the result are volatile so that the compiler keeps the arithmetic between the changes of mode.
#define ROUNDED(Real, name, value, ...)                                                                                \
  static Real name(int rounding, __VA_ARGS__) {                                                                        \
    int before = fegetround();                                                                                         \
    set_rounding(rounding);                                                                                            \
    volatile Real result = value;                                                                                      \
    fesetround(before);                                                                                                \
    return result;                                                                                                     \
  }
ROUNDED(float, rounded_fmaf, fmaf(x, y, z), volatile float x, volatile float y, volatile float z)
ROUNDED(double, rounded_fma, fma(x, y, z), volatile double x, volatile double y, volatile double z)
ROUNDED(float, rounded_dividef, x / y, volatile float x, volatile float y)
ROUNDED(double, rounded_divide, x / y, volatile double x, volatile double y)
ROUNDED(float, rounded_sqrtf, sqrtf(x), volatile float x)
ROUNDED(double, rounded_sqrt, sqrt(x), volatile double x)

void *device_math_find(const char *name) {
#define ENTRY(function)                                                                                                \
  {                                                                                                                    \
    #function, (void *)(function)                                                                                      \
  }
  static const struct {
    const char *name;
    void *address;
  } functions[] = {
      ENTRY(bessel_j),    ENTRY(bessel_y),        ENTRY(bessel_i),       ENTRY(remquo_quotient), ENTRY(rounded_fmaf),
      ENTRY(rounded_fma), ENTRY(rounded_dividef), ENTRY(rounded_divide), ENTRY(rounded_sqrtf),   ENTRY(rounded_sqrt),
  };
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    if (strcmp(functions[i].name, name) == 0) return functions[i].address;
  return NULL;
}
