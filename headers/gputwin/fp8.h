// The 8-bit floating-point encodings, and the patterns of the types and conversions that CUDA and HIP build on them.
#pragma once

#include <gputwin/half.h>

namespace __gputwin {

struct Fp8 {
  int fraction_bits, bias;
  unsigned largest;   // the code of the largest finite value
  bool has_infinity;  // right after it
  bool unsigned_zero; // AMD's FNUZ encodings, in which 0x80 is the only NaN

  __GPUTWIN_MEMBER float smallest() const { return bit_cast<float>((128 - bias - fraction_bits) << 23); }

  __GPUTWIN_MEMBER float decode(unsigned char byte) const {
    unsigned code = byte & 0x7f;
    float size = code >> fraction_bits ? bit_cast<float>((code << (23 - fraction_bits)) + ((127 - bias) << 23))
                                       : code * smallest();
    if (code > largest) size = has_infinity && code == largest + 1 ? __builtin_inff() : __builtin_nanf("");
    return unsigned_zero && byte == 0x80 ? __builtin_nanf("") : byte & 0x80 ? -size : size;
  }

  __GPUTWIN_MEMBER unsigned char encode(float x, bool saturate) const {
    unsigned bits = bits_of(x) & 0x7fffffff, sign = bits_of(x) >> 24 & 0x80, shift = 23 - fraction_bits;
    unsigned code = ((bits + (1u << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift) - ((127 - bias) << fraction_bits);
    if (int(bits >> 23) <= 127 - bias) code = unsigned(__builtin_rintf(bit_cast<float>(bits) / smallest()));
    if (unsigned_zero) {
      if (bits >= 0x7f800000 || (code > largest && !saturate)) return 0x80;
      return code ? sign | (code > largest ? largest : code) : 0;
    }
    if (x != x) return 0x7f;
    return sign | (code <= largest ? code : saturate ? largest : largest + 1);
  }
};

// By the value of __nv_fp8_interpretation_t or __hip_fp8_interpretation_t.
__GPUTWIN_ANYWHERE Fp8 fp8_format(int kind) {
  return kind == 0   ? Fp8{3, 7, 0x7e, false, false}
         : kind == 1 ? Fp8{2, 15, 0x7b, true, false}
         : kind == 2 ? Fp8{3, 8, 0x7f, false, true}
                     : Fp8{2, 16, 0x7f, false, true};
}

} // namespace __gputwin

// `vendor` is __nv or __hip.
#define __GPUTWIN_FP8_FROM(vendor, name, Source, pair_name, Pair, value)                                               \
  __GPUTWIN_ANYWHERE unsigned char vendor##_cvt_##name##_to_fp8(Source x, vendor##_saturation_t saturation,            \
                                                                vendor##_fp8_interpretation_t kind) {                  \
    return __gputwin::fp8_format(kind).encode(value, saturation);                                                      \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE unsigned short vendor##_cvt_##pair_name##_to_fp8x2(Pair x, vendor##_saturation_t saturation,      \
                                                                        vendor##_fp8_interpretation_t kind) {          \
    return vendor##_cvt_##name##_to_fp8(Source{x.x}, saturation, kind) |                                               \
           vendor##_cvt_##name##_to_fp8(Source{x.y}, saturation, kind) << 8;                                           \
  }

#define __GPUTWIN_FP8_CONVERSIONS(vendor)                                                                              \
  using vendor##_fp8_storage_t = unsigned char;                                                                        \
  using vendor##_fp8x2_storage_t = unsigned short;                                                                     \
  using vendor##_fp8x4_storage_t = unsigned;                                                                           \
  __GPUTWIN_FP8_FROM(vendor, float, float, float2, float2, x)                                                          \
  __GPUTWIN_FP8_FROM(vendor, double, double, double2, double2, __gputwin::stand_in(x))                                 \
  __GPUTWIN_FP8_FROM(vendor, halfraw, __half_raw, halfraw2, __half2_raw, __half2float(x))                              \
  __GPUTWIN_FP8_FROM(vendor, bfloat16raw, vendor##_bfloat16_raw, bfloat16raw2, vendor##_bfloat162_raw,                 \
                     __bfloat162float(x))                                                                              \
  __GPUTWIN_ANYWHERE __half_raw vendor##_cvt_fp8_to_halfraw(unsigned char x, vendor##_fp8_interpretation_t kind) {     \
    return __float2half(__gputwin::fp8_format(kind).decode(x));                                                        \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE __half2_raw vendor##_cvt_fp8x2_to_halfraw2(unsigned short x,                                      \
                                                                vendor##_fp8_interpretation_t kind) {                  \
    return {vendor##_cvt_fp8_to_halfraw(x & 0xff, kind).x, vendor##_cvt_fp8_to_halfraw(x >> 8, kind).x};               \
  }

// The types of one, two and four values. Their constructors saturate.
#define __GPUTWIN_FP8_TYPES(vendor, name, kind)                                                                        \
  struct vendor##_fp8_##name {                                                                                         \
    unsigned char __x;                                                                                                 \
    vendor##_fp8_##name() = default;                                                                                   \
    template <class Value, __gputwin::IfNumber<Value> = 0>                                                             \
    __GPUTWIN_MEMBER __GPUTWIN_FP8_EXPLICIT vendor##_fp8_##name(Value x)                                               \
        : __x(__gputwin::fp8_format(kind).encode(__gputwin::stand_in(x), true)) {}                                     \
    __GPUTWIN_MEMBER explicit vendor##_fp8_##name(__half x) : vendor##_fp8_##name(__half2float(x)) {}                  \
    __GPUTWIN_MEMBER explicit vendor##_fp8_##name(vendor##_bfloat16 x) : vendor##_fp8_##name(__bfloat162float(x)) {}   \
    __GPUTWIN_MEMBER __GPUTWIN_FP8_EXPLICIT operator float() const { return __gputwin::fp8_format(kind).decode(__x); } \
    __GPUTWIN_MEMBER explicit operator double() const { return operator float(); }                                     \
    __GPUTWIN_MEMBER explicit operator bool() const { return operator float() != 0; }                                  \
    __GPUTWIN_MEMBER explicit operator __half() const { return __float2half(operator float()); }                       \
    __GPUTWIN_MEMBER explicit operator vendor##_bfloat16() const { return __float2bfloat16(operator float()); }        \
    template <class Integer, __gputwin::If<std::is_integral<Integer>::value, int> = 0>                                 \
    __GPUTWIN_MEMBER explicit operator Integer() const {                                                               \
      return __gputwin::saturated<Integer>(__gputwin::rz, operator float());                                           \
    }                                                                                                                  \
  };                                                                                                                   \
  struct vendor##_fp8x2_##name {                                                                                       \
    unsigned short __x;                                                                                                \
    vendor##_fp8x2_##name() = default;                                                                                 \
    template <class Pair, class = decltype(Pair::y)>                                                                   \
    __GPUTWIN_MEMBER explicit vendor##_fp8x2_##name(const Pair &x)                                                     \
        : __x(vendor##_fp8_##name(x.x).__x | vendor##_fp8_##name(x.y).__x << 8) {}                                     \
    __GPUTWIN_MEMBER __GPUTWIN_FP8_EXPLICIT operator float2() const {                                                  \
      return {__gputwin::fp8_format(kind).decode(__x & 0xff), __gputwin::fp8_format(kind).decode(__x >> 8)};           \
    }                                                                                                                  \
    __GPUTWIN_MEMBER explicit operator __half2() const { return __float22half2_rn(operator float2()); }                \
  };                                                                                                                   \
  struct vendor##_fp8x4_##name {                                                                                       \
    unsigned __x;                                                                                                      \
    vendor##_fp8x4_##name() = default;                                                                                 \
    template <class Pair>                                                                                              \
    __GPUTWIN_MEMBER explicit vendor##_fp8x4_##name(const Pair &low, const Pair &high)                                 \
        : __x(vendor##_fp8x2_##name(low).__x | unsigned(vendor##_fp8x2_##name(high).__x) << 16) {}                     \
    __GPUTWIN_MEMBER explicit vendor##_fp8x4_##name(float4 x)                                                          \
        : vendor##_fp8x4_##name(float2{x.x, x.y}, float2{x.z, x.w}) {}                                                 \
    __GPUTWIN_MEMBER explicit vendor##_fp8x4_##name(double4 x)                                                         \
        : vendor##_fp8x4_##name(double2{x.x, x.y}, double2{x.z, x.w}) {}                                               \
    __GPUTWIN_MEMBER __GPUTWIN_FP8_EXPLICIT operator float4() const {                                                  \
      __gputwin::Fp8 format = __gputwin::fp8_format(kind);                                                             \
      return {format.decode(__x & 0xff), format.decode(__x >> 8 & 0xff), format.decode(__x >> 16 & 0xff),              \
              format.decode(__x >> 24)};                                                                               \
    }                                                                                                                  \
  };
