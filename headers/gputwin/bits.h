// Small tools for the device headers, which are read before the standard library and so cannot use it.
#pragma once

#include <gputwin/qualifiers.h>

namespace __gputwin {

template <bool Condition, class Result> struct Enable {};
template <class Result> struct Enable<true, Result> {
  using type = Result;
};
template <bool Condition, class Result> using If = typename Enable<Condition, Result>::type;

template <class Value> struct Identity {
  using type = Value;
};
// A parameter of this type converts its argument and takes no part in deduction.
template <class Value> using Same = typename Identity<Value>::type;

template <class To, class From> __GPUTWIN_ANYWHERE constexpr To bit_cast(From from) {
  return __builtin_bit_cast(To, from);
}

// The layout of float and double.
template <class Real> struct Format;
template <> struct Format<float> {
  using Bits = unsigned;
  static constexpr int fraction_bits = 23, bias = 127;
};
template <> struct Format<double> {
  using Bits = unsigned long long;
  static constexpr int fraction_bits = 52, bias = 1023;
};

template <class Real> __GPUTWIN_ANYWHERE constexpr typename Format<Real>::Bits bits_of(Real x) {
  return bit_cast<typename Format<Real>::Bits>(x);
}

template <class Value> __GPUTWIN_ANYWHERE constexpr Value clamp(Value x, Same<Value> low, Same<Value> high) {
  Value raised = x < low ? low : x;
  return raised > high ? high : raised;
}

// At the start of a block, keeps its products and sums apart from all others.
#ifdef __clang__
#define __GPUTWIN_NEVER_FUSED _Pragma("clang fp contract(off)")
#else
#define __GPUTWIN_NEVER_FUSED
#endif

// The suffixes _rn, _rz, _ru and _rd.
enum Rounding { rn, rz, ru, rd };
#define __GPUTWIN_FOR_EACH_ROUNDING(apply, ...)                                                                        \
  apply(rn, __VA_ARGS__) apply(rz, __VA_ARGS__) apply(ru, __VA_ARGS__) apply(rd, __VA_ARGS__)

// Turns the bits of a number rounded to nearest into those for `mode`, given on which side of the exact value it fell.
template <class Bits> __GPUTWIN_ANYWHERE Bits redirect(Rounding mode, Bits nearest, bool too_high, bool too_low) {
  if (mode == rn) return nearest;
  bool negative = nearest >> (8 * sizeof(Bits) - 1);
  bool too_far = negative ? too_low : too_high, too_near = negative ? too_high : too_low;
  bool outwards = mode == (negative ? rd : ru);
  return Bits(outwards ? nearest + too_near : nearest - too_far);
}

// An inexact result gets an odd last bit, so that rounding it again to fewer bits gives what rounding once would.
template <class Real> __GPUTWIN_ANYWHERE Real make_odd(Real nearest, bool too_high, bool too_low) {
  return bit_cast<Real>(redirect(rz, bits_of(nearest), too_high, too_low) | (too_high | too_low));
}

// How an integer compares with its conversion to Real, which may have rounded up past the integer type's maximum.
template <class Real, class Integer> struct Converted {
  Real nearest;
  bool too_high, too_low;
  __GPUTWIN_MEMBER Converted(Integer exact) : nearest(Real(exact)) {
    bool beyond = nearest >= Real(Integer(1) << (8 * sizeof(Integer) - 2)) * (Integer(-1) < 0 ? 2 : 4);
    Integer back = Integer(beyond ? 0 : nearest);
    too_high = beyond | (back > exact);
    too_low = !beyond & (back < exact);
  }
};

} // namespace __gputwin
