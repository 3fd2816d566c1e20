// The maths library against the host's, in long double, and the functions that only GPUs have against known values.
// test-once
#include "expect.h"

#include <cfloat>
#include <cmath>
#include <math_constants.h>

// clang-format off
#define FUNCTIONS(apply)                                                                                               \
  apply(acos, x / 9) apply(acosh, x + 9) apply(asin, x / 9) apply(asinh, x) apply(atan, x) apply(atanh, x / 9)         \
  apply(cbrt, x) apply(ceil, x) apply(cos, x) apply(cosh, x) apply(erf, x) apply(erfc, x) apply(exp, x) apply(exp2, x) \
  apply(expm1, x) apply(fabs, x) apply(floor, x) apply(lgamma, x + 11) apply(log, x) apply(log10, x) apply(log1p, x)   \
  apply(log2, x) apply(logb, x) apply(ilogb, x + 9) apply(nearbyint, x) apply(rint, x) apply(round, x) apply(lrint, x) \
  apply(llround, x) apply(sin, x) apply(sinh, x) apply(sqrt, x) apply(tan, x) apply(tanh, x) apply(tgamma, x + 9)      \
  apply(trunc, x) apply(atan2, x, y) apply(copysign, x, y) apply(fdim, x, y) apply(fmax, x, y) apply(fmin, x, y)       \
  apply(fmod, x, y) apply(hypot, x, y) apply(pow, y, x) apply(pow, x, 2) apply(remainder, x, y) apply(fma, x, y, x)    \
  apply(ldexp, x, 3)
// clang-format on

enum { POINTS = 64, MOST_FUNCTIONS = 64 };

template <class Real> __host__ __device__ Real first_argument(int i) {
  return (i - 31) / Real(4);
}
template <class Real> __host__ __device__ Real second_argument(int i) {
  return (i % 7 - 2.5f) * Real(0.75);
}

template <class Real> __global__ void evaluate(Real *results) {
  Real x = first_argument<Real>(threadIdx.x), y = second_argument<Real>(threadIdx.x);
  results += threadIdx.x * MOST_FUNCTIONS;
#define STORE(name, ...) *results++ = std::name(__VA_ARGS__);
  FUNCTIONS(STORE)
}

static void compare(const char *name, int point, long double got, long double expected, double epsilon) {
  bool close =
      got == expected || (got != got && expected != expected) || fabsl(got - expected) <= 4 * epsilon * fabsl(expected);
  if (check_fails(close)) printf("%s at point %d is %.20Lg, not %.20Lg\n", name, point, got, expected);
}

template <class Real> void check_against_host(double epsilon) {
  Real *results = shared_array<Real>(POINTS * MOST_FUNCTIONS);
  evaluate<<<1, POINTS>>>(results);
  CHECK_OK(cudaDeviceSynchronize());
  for (int i = 0; i < POINTS; i++) {
    Real x = first_argument<Real>(i), y = second_argument<Real>(i), *next = results + i * MOST_FUNCTIONS;
#define COMPARE(name, ...)                                                                                             \
  compare(                                                                                                             \
      #name, i, *next++, [](auto... arguments) { return std::name((long double)arguments...); }(__VA_ARGS__),          \
      epsilon);
    FUNCTIONS(COMPARE)
  }
}

__host__ __device__ bool near(double got, double expected, double tolerance = 2e-15) {
  return fabs(got - expected) <= tolerance * fabs(expected);
}

__global__ void special_functions() {
  EXPECT(near(erfinv(V(0.3)), 0.27246271472675436) && near(erfinvf(V(-0.99f)), -1.8213866, 3e-7));
  EXPECT(near(erfcinv(V(1e-300)), 26.209469960516124) && erfcinv(V(2.)) == -INFINITY && isnan(erfcinv(V(2.5))));
  EXPECT(near(erfcx(V(30.)), 0.018795888861416751) && near(erfcx(V(-2.)), 108.94090438997797));
  EXPECT(near(normcdf(V(-30.)), 4.9067139271481870e-198) && near(normcdfinv(V(0.975)), 1.9599639845400538));
  EXPECT(near(j0(V(1.)), 0.76519768655796655) && near(yn(2, V(3.)), -0.16040039348492373) && isnan(jn(-1, V(1.))));
  EXPECT(near(cyl_bessel_i0(V(2.)), 2.2795853023360673) && near(cyl_bessel_i1f(V(-1.f)), -0.5651591, 2e-7));
  EXPECT(rsqrtf(V(0.25f)) == 2 && rcbrt(V(-8.)) == -0.5 && near(exp10f(V(3.f)), 1000, 2e-7) &&
         rhypot(V(3.), 4.) == 0.2);
  EXPECT(near(norm3d(V(2e300), 3e300, 6e300), 7e300) && rnorm4df(V(1.f), 1, 1, 1) == 0.5f);
  EXPECT(norm3df(V(INFINITY), NAN, 1) == INFINITY);
  float sine, cosine;
  sincospif(V(2.5f), &sine, &cosine);
  EXPECT(sine == 1 && cosine == 0);
  __sincosf(V(CUDART_PIO4_F), &sine, &cosine);
  EXPECT(near(sine, CUDART_SQRT_HALF, 2e-7) && near(cosine, CUDART_SQRT_HALF, 2e-7));
}

__global__ void edges() {
  int number;
  float whole;
  EXPECT(frexpf(V(0x3p-149f), &number) == 0.75f && number == -147);
  EXPECT(same(frexp(V(-0.), &number), -0.) && number == 0);
  EXPECT(ldexp(V(0x1p-1074), 2097) == 0x1p1023 && ldexpf(V(1.f), 200) == INFINITY && scalbln(V(1.), -(1l << 40)) == 0);
  EXPECT(ldexpf(V(0x1.000002p0f), -150) == 0x1p-149f && ldexpf(V(0x1.000002p120f), -270) == 0x1p-149f);
  EXPECT(same(modff(V(-3.f), &whole), -0.f) && whole == -3 && modff(V(INFINITY), &whole) == 0);
  EXPECT(remquo(V(29.), 4., &number) == 1 && number == 7 && nextafterf(V(1.f), 2) == 1 + FLT_EPSILON);
  EXPECT(ilogb(V(0.)) == INT_MIN && ilogbf(V(INFINITY)) == INT_MAX && logbf(V(0x1p-140f)) == -140);
  EXPECT(same(fmaxf(V(-0.f), V(0.f)), 0.f) && same(fmin(V(0.), V(-0.)), -0.) && max(V(NAN), 1.f) == 1);
  EXPECT(isnan(V(NAN)) && std::isinf(V(-CUDART_INF)) && !isfinite(V(INFINITY)) && signbit(V(-0.f)));
  EXPECT(abs(V(-2.5f)) == 2.5f && std::abs(V(-3ll)) == 3 && abs(V(INT_MIN)) == INT_MIN && sqrt(V(16)) == 4);
  static_assert(std::is_same_v<decltype(pow(1.f, 2)), double> && std::is_same_v<decltype(exp(1.f)), float>);

  EXPECT(isnan(__powf(V(-2.f), 2)) && near(__powf(V(2.f), 10), 1024, 1e-6) && near(__expf(V(1.f)), M_E, 3e-7));
  EXPECT(__fdividef(V(0x1p127f), V(0x1p127f)) == 0 && __fdividef(V(3.f), 2) == 1.5f);
  EXPECT(__saturatef(V(NAN)) == 0 && __saturatef(V(3.f)) == 1 && __saturatef(V(0.25f)) == 0.25f);

  // The square's last bit survives only in a fused multiply-add.
  float x = V(1 + 0x1p-12f), y = V(2 + 0x1p-11f), z = V(-1 - 0x1p-11f);
  EXPECT(x * x + z == 0x1p-24f && __fadd_rn(__fmul_rn(y, y), 4 * z) == 0);

  _Complex float a = {V(1.f), 2}, b = {V(3.f), -4}, product = a * b, quotient = product / b;
  EXPECT(__real__ product == 11 && __imag__ product == 2 && near(__imag__ quotient, 2, 2e-7));
}

int main() {
  check_against_host<float>(FLT_EPSILON);
  check_against_host<double>(DBL_EPSILON);
  RUN(special_functions, 1, 32);
  RUN(edges, 1, 32);

  // The host has these too, so the inverses can be swept cheaply.
  for (double x = 0.001; x < 26; x *= 1.1) {
    CHECK(near(erfcinv(double(erfcl(x))), x, 2e-15 / fmin(x, 1)));
    if (x < 1) CHECK(near(erfinv(double(erfl(-x))), -x));
    CHECK(near(erfcx(x), expl((long double)x * x) * erfcl(x)));
  }
  CHECK(rsqrtf(4) == 0.5f && sinpi(-1.5) == 1 && cospi(3.) == -1);
  return check_result();
}
