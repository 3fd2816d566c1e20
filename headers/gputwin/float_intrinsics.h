// The fast approximations, and arithmetic in a given rounding mode.
#pragma once

#include <gputwin/device_math.h>

// These follow the hardware's formulas, and so its special cases, but each step is as exact as the library's.
__GPUTWIN_DEVICE float __expf(float x) {
  return exp2f(x * 1.44269504f);
}
__GPUTWIN_DEVICE float __exp10f(float x) {
  return exp2f(x * 3.32192809f);
}
__GPUTWIN_DEVICE float __log2f(float x) {
  return log2f(x);
}
__GPUTWIN_DEVICE float __logf(float x) {
  return logf(x);
}
__GPUTWIN_DEVICE float __log10f(float x) {
  return log10f(x);
}
__GPUTWIN_DEVICE float __sinf(float x) {
  return sinf(x);
}
__GPUTWIN_DEVICE float __cosf(float x) {
  return cosf(x);
}
__GPUTWIN_DEVICE float __tanf(float x) {
  return tanf(x);
}
__GPUTWIN_DEVICE float __tanhf(float x) {
  return tanhf(x);
}
__GPUTWIN_DEVICE void __sincosf(float x, float *sine, float *cosine) {
  sincosf(x, sine, cosine);
}
__GPUTWIN_DEVICE float __frsqrt_rn(float x) {
  return float(1 / sqrt(double(x)));
}

#ifdef __HIP__
__GPUTWIN_DEVICE float __powf(float x, float y) {
  return powf(x, y);
}
__GPUTWIN_DEVICE float __fdividef(float x, float y) {
  return x / y;
}
__GPUTWIN_DEVICE float __saturatef(float x) {
  return __gputwin::clamp(x, 0, 1);
}
#else
__GPUTWIN_DEVICE float __powf(float x, float y) {
  return exp2f(y * log2f(x));
}
// The reciprocal of a huge divisor is flushed to zero.
__GPUTWIN_DEVICE float __fdividef(float x, float y) {
  return x / (fabsf(y) > 0x1p126f ? y * __builtin_inff() : y);
}
__GPUTWIN_DEVICE float __saturatef(float x) {
  return x > 0 ? (x < 1 ? x : 1) : 0;
}
#endif

// nvcc never fuses these with their neighbours. In HIP they are plain operators, and it does.
#ifdef __HIP__
#define __GPUTWIN_FUSION
#else
#define __GPUTWIN_FUSION __GPUTWIN_NEVER_FUSED
#endif

#define __GPUTWIN_NEAREST(Real, prefix)                                                                                \
  __GPUTWIN_DEVICE Real prefix##add_rn(Real x, Real y) {                                                               \
    __GPUTWIN_FUSION return x + y;                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##sub_rn(Real x, Real y) {                                                               \
    __GPUTWIN_FUSION return x - y;                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##mul_rn(Real x, Real y) {                                                               \
    __GPUTWIN_FUSION return x * y;                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##div_rn(Real x, Real y) {                                                               \
    return x / y;                                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##rcp_rn(Real x) {                                                                       \
    return 1 / x;                                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##sqrt_rn(Real x) {                                                                      \
    return sqrt(x);                                                                                                    \
  }
__GPUTWIN_NEAREST(float, __f)
__GPUTWIN_NEAREST(double, __d)
__GPUTWIN_DEVICE float __fmaf_rn(float x, float y, float z) {
  return fmaf(x, y, z);
}
__GPUTWIN_DEVICE float __fmaf_ieee_rn(float x, float y, float z) {
  return fmaf(x, y, z);
}
__GPUTWIN_DEVICE double __fma_rn(double x, double y, double z) {
  return fma(x, y, z);
}

// A product is a multiply-add of the zero that leaves a zero product's sign alone.
#define __GPUTWIN_DIRECTED(mode, Real, prefix, f)                                                                      \
  __GPUTWIN_DEVICE Real __fma##f##_##mode(Real x, Real y, Real z) {                                                    \
    return __gputwin_host_rounded_fma##f(__gputwin::mode, x, y, z);                                                    \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##add_##mode(Real x, Real y) {                                                           \
    return __fma##f##_##mode(x, 1, y);                                                                                 \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##sub_##mode(Real x, Real y) {                                                           \
    return __fma##f##_##mode(y, -1, x);                                                                                \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##mul_##mode(Real x, Real y) {                                                           \
    return __fma##f##_##mode(x, y, __gputwin::mode == __gputwin::rd ? 0.f : -0.f);                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##div_##mode(Real x, Real y) {                                                           \
    return __gputwin_host_rounded_divide##f(__gputwin::mode, x, y);                                                    \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##rcp_##mode(Real x) {                                                                   \
    return prefix##div_##mode(1, x);                                                                                   \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Real prefix##sqrt_##mode(Real x) {                                                                  \
    return __gputwin_host_rounded_sqrt##f(__gputwin::mode, x);                                                         \
  }
#define __GPUTWIN_DIRECTED_BOTH(mode)                                                                                  \
  __GPUTWIN_DIRECTED(mode, float, __f, f)                                                                              \
  __GPUTWIN_DIRECTED(mode, double, __d, )                                                                              \
  __GPUTWIN_DEVICE float __fmaf_ieee_##mode(float x, float y, float z) {                                               \
    return __fmaf_##mode(x, y, z);                                                                                     \
  }

// HIP has the other modes only on request.
#if !defined(__HIP__) || defined(OCML_BASIC_ROUNDED_OPERATIONS)
__GPUTWIN_DIRECTED_BOTH(rz)
__GPUTWIN_DIRECTED_BOTH(ru)
__GPUTWIN_DIRECTED_BOTH(rd)
#endif

#undef __GPUTWIN_DIRECTED_BOTH
#undef __GPUTWIN_DIRECTED
#undef __GPUTWIN_NEAREST
#undef __GPUTWIN_FUSION
