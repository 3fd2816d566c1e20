// Bit counts, permutations, shifts, partial products and dot products of 32- and 64-bit integers.
#pragma once

#include <gputwin/bits.h>
#include <vector_types.h>

namespace __gputwin {
__GPUTWIN_DEVICE unsigned long long join(unsigned low, unsigned high) {
  return (unsigned long long)high << 32 | low;
}

// Part `index` of a word cut into Parts, extended as Part's sign says.
template <class Part> __GPUTWIN_ANYWHERE int part(unsigned word, int index) {
  return Part(word >> 8 * sizeof(Part) * index);
}

template <class Part, class OtherPart = Part> __GPUTWIN_DEVICE unsigned product(unsigned a, unsigned b, int index) {
  return unsigned(part<Part>(a, index)) * unsigned(part<OtherPart>(b, index));
}

template <class Byte, class OtherByte = Byte> __GPUTWIN_DEVICE int dot4(unsigned a, unsigned b) {
  return product<Byte, OtherByte>(a, b, 0) + product<Byte, OtherByte>(a, b, 1) + product<Byte, OtherByte>(a, b, 2) +
         product<Byte, OtherByte>(a, b, 3);
}

// The position of the `offset`th set bit, counting from bit `base` up, or down if negative. All ones if there is none.
__GPUTWIN_DEVICE unsigned find_set_bit(unsigned long long mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 64; position += step)
    if (mask >> position & 1 && (offset -= step) == 0) return position;
  return ~0u;
}
} // namespace __gputwin

#ifdef __HIP__
// As in ROCm: __popc drops the top half of a ballot, and __ffs of one is ambiguous.
__GPUTWIN_DEVICE unsigned __popc(unsigned x) {
  return __builtin_popcount(x);
}
__GPUTWIN_DEVICE unsigned __popcll(unsigned long long x) {
  return __builtin_popcountll(x);
}
__GPUTWIN_DEVICE int __ffs(unsigned x) {
  return __builtin_ffs(x);
}
__GPUTWIN_DEVICE int __ffsll(unsigned long long x) {
  return __builtin_ffsll(x);
}
__GPUTWIN_DEVICE int __ffsll(unsigned long x) {
  return __builtin_ffsll(x);
}
#else
__GPUTWIN_DEVICE int __popc(unsigned x) {
  return __builtin_popcount(x);
}
__GPUTWIN_DEVICE int __popcll(unsigned long long x) {
  return __builtin_popcountll(x);
}
#endif
__GPUTWIN_DEVICE int __ffs(int x) {
  return __builtin_ffs(x);
}
__GPUTWIN_DEVICE int __ffsll(long long x) {
  return __builtin_ffsll(x);
}
__GPUTWIN_DEVICE int __clz(int x) {
  return __builtin_clzg(unsigned(x), 32);
}
__GPUTWIN_DEVICE int __clzll(long long x) {
  return __builtin_clzg((unsigned long long)x, 64);
}
__GPUTWIN_DEVICE unsigned __brev(unsigned x) {
  return __builtin_bitreverse32(x);
}
__GPUTWIN_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
__GPUTWIN_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  return __gputwin::find_set_bit(mask, base, offset);
}

__GPUTWIN_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
#define __GPUTWIN_PICK(i) ((selector >> 4 * i & 4 ? y : x) >> 8 * (selector >> 4 * i & 3) & 0xff) << 8 * i
  return __GPUTWIN_PICK(0) | __GPUTWIN_PICK(1) | __GPUTWIN_PICK(2) | __GPUTWIN_PICK(3);
#undef __GPUTWIN_PICK
}

__GPUTWIN_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
__GPUTWIN_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
__GPUTWIN_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__GPUTWIN_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

__GPUTWIN_DEVICE int __mul24(int x, int y) {
  return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8);
}
__GPUTWIN_DEVICE unsigned __umul24(unsigned x, unsigned y) {
  return (x & 0xffffff) * (y & 0xffffff);
}
__GPUTWIN_DEVICE int __mulhi(int x, int y) {
  return int((long long)x * y >> 32);
}
__GPUTWIN_DEVICE unsigned __umulhi(unsigned x, unsigned y) {
  return unsigned((unsigned long long)x * y >> 32);
}

// In 32-bit halves, which vector units can multiply.
__GPUTWIN_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  unsigned long long x_low = unsigned(x), x_high = x >> 32, y_low = unsigned(y), y_high = y >> 32;
  unsigned long long first = x_high * y_low + (x_low * y_low >> 32), second = x_low * y_high + unsigned(first);
  return x_high * y_high + (first >> 32) + (second >> 32);
}
__GPUTWIN_DEVICE long long __mul64hi(long long x, long long y) {
  return __umul64hi(x, y) - (x >> 63 & y) - (y >> 63 & x);
}

__GPUTWIN_DEVICE int __hadd(int x, int y) {
  return (x & y) + ((x ^ y) >> 1);
}
__GPUTWIN_DEVICE int __rhadd(int x, int y) {
  return (x | y) - ((x ^ y) >> 1);
}
__GPUTWIN_DEVICE unsigned __uhadd(unsigned x, unsigned y) {
  return (x & y) + ((x ^ y) >> 1);
}
__GPUTWIN_DEVICE unsigned __urhadd(unsigned x, unsigned y) {
  return (x | y) - ((x ^ y) >> 1);
}
__GPUTWIN_DEVICE unsigned __sad(int x, int y, unsigned z) {
  return (x > y ? unsigned(x) - y : unsigned(y) - x) + z;
}
__GPUTWIN_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned z) {
  return (x > y ? x - y : y - x) + z;
}

#ifndef __HIP__
#define __GPUTWIN_DOT_PRODUCTS(Word, Short, Byte, Shorts, Bytes)                                                       \
  __GPUTWIN_DEVICE Word __dp4a(Word a, Word b, Word c) {                                                               \
    return unsigned(c) + __gputwin::dot4<Byte>(a, b);                                                                  \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Word __dp2a_lo(Word a, Word b, Word c) {                                                            \
    return c + __gputwin::product<Short, Byte>(a, b, 0) + __gputwin::product<Short, Byte>(a, b, 1);                    \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Word __dp2a_hi(Word a, Word b, Word c) {                                                            \
    return __dp2a_lo(a, Word(b >> 16), c);                                                                             \
  }                                                                                                                    \
  __GPUTWIN_PACKED(__dp4a, Word, Bytes, Bytes)                                                                         \
  __GPUTWIN_PACKED(__dp2a_lo, Word, Shorts, Bytes)                                                                     \
  __GPUTWIN_PACKED(__dp2a_hi, Word, Shorts, Bytes)
#define __GPUTWIN_PACKED(name, Word, First, Second)                                                                    \
  __GPUTWIN_DEVICE Word name(First a, Second b, Word c) {                                                              \
    return name(__builtin_bit_cast(Word, a), __builtin_bit_cast(Word, b), c);                                          \
  }
__GPUTWIN_DOT_PRODUCTS(int, short, signed char, short2, char4)
__GPUTWIN_DOT_PRODUCTS(unsigned, unsigned short, unsigned char, ushort2, uchar4)
#undef __GPUTWIN_PACKED
#undef __GPUTWIN_DOT_PRODUCTS
#endif
