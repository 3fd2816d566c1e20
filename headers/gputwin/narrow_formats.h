// The encodings of half and bfloat16, and correctly rounded conversions to and from them, for host and device.
#pragma once

#include <gputwin/bits.h>
#include <vector_types.h>

#include <limits>
#include <type_traits>

#ifdef __GPUTWIN_GPU_LANGUAGE
#include <gputwin/device.h>
#endif

namespace __gputwin {

using Bits16 = unsigned short;
constexpr Bits16 narrow_nan = 0x7fff;

// A float that rounds to fewer bits as `x` would.
__GPUTWIN_ANYWHERE float stand_in(float x) {
  return x;
}
__GPUTWIN_ANYWHERE float stand_in(_Float16 x) {
  return x;
}
__GPUTWIN_ANYWHERE float stand_in(double x) {
  return make_odd(float(x), (float(x) > x), (float(x) < x));
}
static inline float stand_in(long double x) {
  return make_odd(float(x), (float(x) > x), (float(x) < x));
}
template <class Integer>
__GPUTWIN_ANYWHERE If<std::is_integral<Integer>::value || std::is_enum<Integer>::value, float> stand_in(Integer x) {
  Converted<float, decltype(+x)> result(x);
  return sizeof x < 4 ? float(x) : make_odd(result.nearest, result.too_high, result.too_low);
}

// Each format computes in a Number, from which one rounding gives the correctly rounded +, -, * and /.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
struct Half {
  using Number = _Float16;
  __GPUTWIN_ANYWHERE Number decode(Bits16 bits) { return bit_cast<Number>(bits); }
  __GPUTWIN_ANYWHERE Bits16 encode(Number x) { return bit_cast<Bits16>(x); }
  __GPUTWIN_ANYWHERE Bits16 round(float x) { return x != x ? narrow_nan : encode(Number(x)); }
  __GPUTWIN_ANYWHERE Number fused(Number a, Number b, Number c) { return __builtin_elementwise_fma(a, b, c); }
};
#else
// On the host _Float16 converts by calls of libgcc's, and programs convert their whole input.
struct Half {
  using Number = float;
  static constexpr unsigned rebias = (127 - 15) << 23;
  __GPUTWIN_ANYWHERE Number decode(Bits16 bits) {
    unsigned size = bits & 0x7fff;
    unsigned wide =
        size < 0x400 ? bits_of(size * (1.f / (1 << 24))) : (size << 13) + (size < 0x7c00 ? rebias : 2 * rebias);
    return bit_cast<float>(wide | unsigned(bits & 0x8000) << 16);
  }
  __GPUTWIN_ANYWHERE Bits16 encode(Number x) { return round(x); }
  __GPUTWIN_ANYWHERE Bits16 round(float x) {
    unsigned size = bits_of(x) & 0x7fffffff, sign = bits_of(x) >> 16 & 0x8000;
    if (size >= bits_of(65536.f)) return size > 0x7f800000 ? narrow_nan : sign | 0x7c00;
    // A float near 1/2 has the spacing of a subnormal half.
    if (size < bits_of(1.f / (1 << 14))) return Bits16(sign | bits_of(bit_cast<float>(size) + 0.5f));
    return sign | (size - rebias + 0xfff + (size >> 13 & 1)) >> 13;
  }
  __GPUTWIN_ANYWHERE Number fused(Number a, Number b, Number c) { return stand_in(double(a) * b + c); }
};
#endif

struct Bfloat16 {
  using Number = float;
  __GPUTWIN_ANYWHERE Number decode(Bits16 bits) { return bit_cast<float>(unsigned(bits) << 16); }
  __GPUTWIN_ANYWHERE Bits16 encode(Number x) { return round(x); }
  __GPUTWIN_ANYWHERE Bits16 round(float x) {
    return x != x ? narrow_nan : Bits16((bits_of(x) + 0x7fff + (bits_of(x) >> 16 & 1)) >> 16);
  }
  __GPUTWIN_ANYWHERE Number fused(Number a, Number b, Number c) {
    float sum = __builtin_fmaf(a, b, c);
    if ((bits_of(sum) & 0xffff) != 0x8000) return sum;
    // The first rounding may have made this tie. Subtracting from the larger term is exact.
    double product = double(a) * b;
    double error = __builtin_fabs(product) > __builtin_fabsf(c) ? (product - sum) + c : (double(c) - sum) + product;
    return make_odd(sum, (error < 0), (error > 0));
  }
};

template <class Narrow> __GPUTWIN_ANYWHERE Bits16 round_to(Rounding mode, float x) {
  Bits16 nearest = Narrow::round(x);
  float back = Narrow::decode(nearest);
  return redirect(mode, nearest, (back > x), (back < x));
}

// Saturates on the host too.
template <class Integer> __GPUTWIN_ANYWHERE Integer saturated(Rounding mode, float x) {
  using Limits = std::numeric_limits<Integer>;
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return to_integer<Integer>(mode, sizeof(Integer) < 4 ? clamp(x, Limits::min(), Limits::max()) : x);
#else
  if (x != x) return Integer(sizeof(Integer) == 8 ? 1ull << 63 : 0);
  x = mode == rn ? __builtin_rintf(x) : mode == ru ? __builtin_ceilf(x) : mode == rd ? __builtin_floorf(x) : x;
  return x <= float(Limits::min()) ? Limits::min() : x >= float(Limits::max()) ? Limits::max() : Integer(x);
#endif
}

template <class Value>
using IfNumber = If<std::is_arithmetic<Value>::value || std::is_same<Value, _Float16>::value ||
                        (std::is_enum<Value>::value && std::is_convertible<Value, int>::value),
                    int>;

} // namespace __gputwin
