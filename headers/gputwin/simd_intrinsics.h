// CUDA's operations on the two halves or four bytes of a word, and the three-way minima and maxima. HIP has neither.
#pragma once

#include <gputwin/integer_intrinsics.h>
#include <gputwin/min_max.h>

namespace __gputwin {
namespace simd {

// Each operation sees two parts as ints, and the range of a part. Only the result's low bits are kept.
#define __GPUTWIN_OPERATION(name, value)                                                                               \
  struct name {                                                                                                        \
    __GPUTWIN_ANYWHERE int of(int a, int b, int low, int high) { return value; }                                       \
  }
__GPUTWIN_OPERATION(Add, a + b);
__GPUTWIN_OPERATION(Subtract, a - b);
__GPUTWIN_OPERATION(SaturatingAdd, clamp(a + b, low, high));
__GPUTWIN_OPERATION(SaturatingSubtract, clamp(a - b, low, high));
__GPUTWIN_OPERATION(Distance, a > b ? a - b : b - a);
__GPUTWIN_OPERATION(SaturatingDistance, clamp(a > b ? a - b : b - a, low, high));
__GPUTWIN_OPERATION(Average, (a + b + (a + b >= 0)) >> 1);
__GPUTWIN_OPERATION(FloorAverage, (a + b) >> 1);
__GPUTWIN_OPERATION(Max, a > b ? a : b);
__GPUTWIN_OPERATION(Min, a < b ? a : b);
__GPUTWIN_OPERATION(Equal, -(a == b));
__GPUTWIN_OPERATION(Unequal, -(a != b));
__GPUTWIN_OPERATION(Less, -(a < b));
__GPUTWIN_OPERATION(AtMost, -(a <= b));
__GPUTWIN_OPERATION(Greater, -(a > b));
__GPUTWIN_OPERATION(AtLeast, -(a >= b));
#undef __GPUTWIN_OPERATION

template <class Operation, class Part> __GPUTWIN_ANYWHERE unsigned one(unsigned a, unsigned b, int index) {
  constexpr int bits = 8 * sizeof(Part), ones = (1 << bits) - 1, low = Part(-1) < 0 ? -(1 << (bits - 1)) : 0;
  return unsigned(Operation::of(part<Part>(a, index), part<Part>(b, index), low, low + ones) & ones) << bits * index;
}

template <class Operation, class Part> __GPUTWIN_ANYWHERE unsigned each(unsigned a, unsigned b) {
  unsigned two = one<Operation, Part>(a, b, 0) | one<Operation, Part>(a, b, 1);
  return sizeof(Part) == 2 ? two : two | one<Operation, Part>(a, b, 2) | one<Operation, Part>(a, b, 3);
}

using s2 = short;
using u2 = unsigned short;
using s4 = signed char;
using u4 = unsigned char;

} // namespace simd
} // namespace __gputwin

#define __GPUTWIN_EACH(Operation, parts, a, b)                                                                         \
  __gputwin::simd::each<__gputwin::simd::Operation, __gputwin::simd::parts>(a, b)
#define __GPUTWIN_PAIR(name, value)                                                                                    \
  __GPUTWIN_DEVICE unsigned name(unsigned a, unsigned b) {                                                             \
    return value;                                                                                                      \
  }
#define __GPUTWIN_SIMD(name, Operation, sign)                                                                          \
  __GPUTWIN_PAIR(__v##name##2, __GPUTWIN_EACH(Operation, sign##2, a, b))                                               \
  __GPUTWIN_PAIR(__v##name##4, __GPUTWIN_EACH(Operation, sign##4, a, b))
#define __GPUTWIN_FROM_ZERO(name, Operation)                                                                           \
  __GPUTWIN_DEVICE unsigned __v##name##2(unsigned a) {                                                                 \
    return __GPUTWIN_EACH(Operation, s2, 0, a);                                                                        \
  }                                                                                                                    \
  __GPUTWIN_DEVICE unsigned __v##name##4(unsigned a) {                                                                 \
    return __GPUTWIN_EACH(Operation, s4, 0, a);                                                                        \
  }
#define __GPUTWIN_COMPARISON(name, Operation, sign)                                                                    \
  __GPUTWIN_SIMD(cmp##name, Operation, sign)                                                                           \
  __GPUTWIN_PAIR(__vset##name##2, __vcmp##name##2(a, b) & 0x00010001)                                                  \
  __GPUTWIN_PAIR(__vset##name##4, __vcmp##name##4(a, b) & 0x01010101)
#define __GPUTWIN_SIGNED_OR_NOT(sign)                                                                                  \
  __GPUTWIN_SIMD(add##sign##s, SaturatingAdd, sign)                                                                    \
  __GPUTWIN_SIMD(sub##sign##s, SaturatingSubtract, sign)                                                               \
  __GPUTWIN_SIMD(absdiff##sign, Distance, sign)                                                                        \
  __GPUTWIN_SIMD(avg##sign, Average, sign)                                                                             \
  __GPUTWIN_SIMD(max##sign, Max, sign)                                                                                 \
  __GPUTWIN_SIMD(min##sign, Min, sign)                                                                                 \
  __GPUTWIN_COMPARISON(lt##sign, Less, sign)                                                                           \
  __GPUTWIN_COMPARISON(le##sign, AtMost, sign)                                                                         \
  __GPUTWIN_COMPARISON(gt##sign, Greater, sign)                                                                        \
  __GPUTWIN_COMPARISON(ge##sign, AtLeast, sign)                                                                        \
  __GPUTWIN_PAIR(__vsad##sign##2, __dp2a_lo(__vabsdiff##sign##2(a, b), 0x0101u, 0u))                                   \
  __GPUTWIN_PAIR(__vsad##sign##4, __dp4a(__vabsdiff##sign##4(a, b), 0x01010101u, 0u))

#define __GPUTWIN_THREE_WAY(name, Word, suffix, add, best)                                                             \
  __GPUTWIN_ANYWHERE Word __vi##name##3_##suffix(Word a, Word b, Word c) {                                             \
    return best(best(a, b), c);                                                                                        \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Word __viadd##name##_##suffix(Word a, Word b, Word c) {                                           \
    return best(add(a, b), c);                                                                                         \
  }
#define __GPUTWIN_RECTIFIED(name, Word, suffix, best, larger)                                                          \
  __GPUTWIN_ANYWHERE Word __vi##name##_##suffix##_relu(Word a, Word b) {                                               \
    return larger(best(a, b), 0);                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Word __vi##name##3_##suffix##_relu(Word a, Word b, Word c) {                                      \
    return larger(__vi##name##3_##suffix(a, b, c), 0);                                                                 \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE Word __viadd##name##_##suffix##_relu(Word a, Word b, Word c) {                                    \
    return larger(__viadd##name##_##suffix(a, b, c), 0);                                                               \
  }
// The flags tell where the first argument won or tied.
#define __GPUTWIN_FLAGGED(name, Word, sign, best)                                                                      \
  __GPUTWIN_ANYWHERE Word __vib##name##_##sign##32(Word a, Word b, bool *first) {                                      \
    *first = name(a, b) == a;                                                                                          \
    return name(a, b);                                                                                                 \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE unsigned __vib##name##_##sign##16x2(unsigned a, unsigned b, bool *high, bool *low) {              \
    unsigned result = best(a, b);                                                                                      \
    *high = (result ^ a) >> 16 == 0;                                                                                   \
    *low = ((result ^ a) & 0xffff) == 0;                                                                               \
    return result;                                                                                                     \
  }
#define __GPUTWIN_HALVES(Operation, parts) (__gputwin::simd::each<__gputwin::simd::Operation, __gputwin::simd::parts>)
#define __GPUTWIN_WRAPPING_ADD(a, b) decltype(a)(unsigned(a) + unsigned(b))
#define __GPUTWIN_EXTREMES(name, Operation)                                                                            \
  __GPUTWIN_THREE_WAY(name, int, s32, __GPUTWIN_WRAPPING_ADD, name)                                                    \
  __GPUTWIN_THREE_WAY(name, unsigned, u32, __GPUTWIN_WRAPPING_ADD, name)                                               \
  __GPUTWIN_THREE_WAY(name, unsigned, s16x2, __GPUTWIN_HALVES(Add, s2), __GPUTWIN_HALVES(Operation, s2))               \
  __GPUTWIN_THREE_WAY(name, unsigned, u16x2, __GPUTWIN_HALVES(Add, u2), __GPUTWIN_HALVES(Operation, u2))               \
  __GPUTWIN_RECTIFIED(name, int, s32, name, max)                                                                       \
  __GPUTWIN_RECTIFIED(name, unsigned, s16x2, __GPUTWIN_HALVES(Operation, s2), __GPUTWIN_HALVES(Max, s2))               \
  __GPUTWIN_FLAGGED(name, int, s, __GPUTWIN_HALVES(Operation, s2))                                                     \
  __GPUTWIN_FLAGGED(name, unsigned, u, __GPUTWIN_HALVES(Operation, u2))

__GPUTWIN_SIMD(add, Add, u)
__GPUTWIN_SIMD(sub, Subtract, u)
__GPUTWIN_SIMD(haddu, FloorAverage, u)
__GPUTWIN_FROM_ZERO(abs, Distance)
__GPUTWIN_FROM_ZERO(absss, SaturatingDistance)
__GPUTWIN_FROM_ZERO(neg, Subtract)
__GPUTWIN_FROM_ZERO(negss, SaturatingSubtract)
__GPUTWIN_COMPARISON(eq, Equal, u)
__GPUTWIN_COMPARISON(ne, Unequal, u)
__GPUTWIN_SIGNED_OR_NOT(s)
__GPUTWIN_SIGNED_OR_NOT(u)
__GPUTWIN_EXTREMES(max, Max)
__GPUTWIN_EXTREMES(min, Min)

#undef __GPUTWIN_EXTREMES
#undef __GPUTWIN_WRAPPING_ADD
#undef __GPUTWIN_HALVES
#undef __GPUTWIN_FLAGGED
#undef __GPUTWIN_RECTIFIED
#undef __GPUTWIN_THREE_WAY
#undef __GPUTWIN_SIGNED_OR_NOT
#undef __GPUTWIN_COMPARISON
#undef __GPUTWIN_FROM_ZERO
#undef __GPUTWIN_SIMD
#undef __GPUTWIN_PAIR
#undef __GPUTWIN_EACH
