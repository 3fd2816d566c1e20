// What the warp functions of CUDA and HIP share: where a shuffle reads from, and shuffles, matches and reductions of
// any type. Also the block's barriers, which are the same in both.
#pragma once

#include <gputwin/bits.h>
#include <gputwin/engine.h>

namespace __gputwin {

using Lanes = unsigned long long; // one bit a lane

// The lowest `count` lanes, from 1 to 64.
__GPUTWIN_DEVICE Lanes first_lanes(unsigned count) {
  return ~0ull >> (64 - count);
}
__GPUTWIN_DEVICE Lanes lanes_below() {
  return (1ull << __gputwin_lane()) - 1;
}

// A warp is cut into segments of `width` lanes. A lane whose source lies past its segment reads its own value.
__GPUTWIN_DEVICE unsigned segment_start(int width) {
  return __gputwin_lane() & ~unsigned(width - 1);
}
__GPUTWIN_DEVICE unsigned indexed_source(int index, int width) {
  return segment_start(width) | (index & (width - 1));
}
__GPUTWIN_DEVICE unsigned source_below(unsigned delta, int width) {
  int self = __gputwin_lane(), source = self - delta;
  return source < int(segment_start(width)) ? self : source;
}
__GPUTWIN_DEVICE unsigned source_within(unsigned source, int width) {
  return source > (__gputwin_lane() | (width - 1)) ? __gputwin_lane() : source;
}

template <int Count> struct Words {
  unsigned first;
  Words<Count - 1> rest;
  __GPUTWIN_DEVICE_MEMBER void shuffle(Lanes members, unsigned source) {
    first = __gputwin_shuffle(members, first, source);
    rest.shuffle(members, source);
  }
};
template <> struct Words<1> {
  unsigned first;
  __GPUTWIN_DEVICE_MEMBER void shuffle(Lanes members, unsigned source) {
    first = __gputwin_shuffle(members, first, source);
  }
};

template <class Value> __GPUTWIN_DEVICE Value shuffle(Lanes members, Value value, unsigned source) {
  Words<(sizeof(Value) + 3) / 4> words = {};
  __builtin_memcpy(&words, &value, sizeof value);
  words.shuffle(members, source);
  __builtin_memcpy((void *)&value, &words, sizeof value);
  return value;
}

// The lanes whose value has the same bits.
template <class Value> __GPUTWIN_DEVICE Lanes match(Lanes members, Value value) {
  static_assert(sizeof(Value) <= 8, "a match takes a value of at most 8 bytes");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return __gputwin_match(members, bits);
}

// Combines the values of any set of lanes, and gives each of them the result.
template <class Value, class Combine> __GPUTWIN_DEVICE Value reduce(Lanes members, Value value, Combine combine) {
  members = __gputwin_ballot(members, 1);
  if (members == first_lanes(__gputwin_warp_size())) {
    for (unsigned step = __gputwin_warp_size() / 2; step; step /= 2)
      value = combine(value, shuffle(members, value, __gputwin_lane() ^ step));
    return value;
  }
  Value total = shuffle(members, value, __builtin_ctzll(members));
  for (Lanes rest = members & (members - 1); rest; rest &= rest - 1)
    total = combine(total, shuffle(members, value, __builtin_ctzll(rest)));
  return total;
}

#define __GPUTWIN_COMBINER(name, value)                                                                                \
  struct combine_##name {                                                                                              \
    template <class Value> __GPUTWIN_DEVICE_MEMBER Value operator()(Value a, Value b) const { return value; }          \
  }
__GPUTWIN_COMBINER(add, a + b);
__GPUTWIN_COMBINER(min, b < a ? b : a);
__GPUTWIN_COMBINER(max, a < b ? b : a);
__GPUTWIN_COMBINER(and, a &b);
__GPUTWIN_COMBINER(or, a | b);
__GPUTWIN_COMBINER(xor, a ^ b);
#undef __GPUTWIN_COMBINER

__GPUTWIN_DEVICE unsigned block_threads() {
  return __gputwin_block_size(0) * __gputwin_block_size(1) * __gputwin_block_size(2);
}

} // namespace __gputwin

// clang has a builtin of this name for NVIDIA's instruction. The attribute makes this an overload that is preferred.
__GPUTWIN_DEVICE void __syncthreads() __attribute__((enable_if(true, ""))) {
  __gputwin_barrier();
}
__GPUTWIN_DEVICE int __syncthreads_count(int predicate) {
  return __gputwin_barrier_count(predicate);
}
__GPUTWIN_DEVICE int __syncthreads_or(int predicate) {
  return __gputwin_barrier_count(predicate) != 0;
}
__GPUTWIN_DEVICE int __syncthreads_and(int predicate) {
  return __gputwin_barrier_count(!predicate) == 0;
}

// Overloads, not templates, so that narrow integers and enums convert as they do with the vendors' headers.
#define __GPUTWIN_FOR_EACH_SHUFFLED(apply)                                                                             \
  apply(int) apply(unsigned) apply(long) apply(unsigned long) apply(long long) apply(unsigned long long) apply(float)  \
      apply(double)

// The forms without a mask, among the lanes that are active.
#define __GPUTWIN_PLAIN_SHUFFLES(Value)                                                                                \
  __GPUTWIN_DEVICE Value __shfl(Value value, int index, int width = warpSize) {                                        \
    return __gputwin::shuffle_indexed(__gputwin_active_lanes(), value, index, width);                                  \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Value __shfl_up(Value value, unsigned delta, int width = warpSize) {                                \
    return __gputwin::shuffle_up(__gputwin_active_lanes(), value, delta, width);                                       \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Value __shfl_down(Value value, unsigned delta, int width = warpSize) {                              \
    return __gputwin::shuffle_down(__gputwin_active_lanes(), value, delta, width);                                     \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Value __shfl_xor(Value value, int flip, int width = warpSize) {                                     \
    return __gputwin::shuffle_xor(__gputwin_active_lanes(), value, flip, width);                                       \
  }

namespace __gputwin {

// NVIDIA's instruction reads five bits of a distance.
#ifdef __HIP__
constexpr unsigned distance_bits = ~0u;
#else
constexpr unsigned distance_bits = 31;
#endif

template <class Value> __GPUTWIN_DEVICE Value shuffle_indexed(Lanes members, Value value, int index, int width) {
  return shuffle(members, value, indexed_source(index, width));
}
template <class Value> __GPUTWIN_DEVICE Value shuffle_up(Lanes members, Value value, unsigned delta, int width) {
  return shuffle(members, value, source_below(delta & distance_bits, width));
}
template <class Value> __GPUTWIN_DEVICE Value shuffle_down(Lanes members, Value value, unsigned delta, int width) {
  return shuffle(members, value, source_within(__gputwin_lane() + (delta & distance_bits), width));
}
template <class Value> __GPUTWIN_DEVICE Value shuffle_xor(Lanes members, Value value, int flip, int width) {
  return shuffle(members, value, source_within(__gputwin_lane() ^ (flip & distance_bits), width));
}

} // namespace __gputwin

__GPUTWIN_DEVICE int __any(int predicate) {
  return __gputwin_ballot(__gputwin_active_lanes(), predicate) != 0;
}
__GPUTWIN_DEVICE int __all(int predicate) {
  return __gputwin_ballot(__gputwin_active_lanes(), !predicate) == 0;
}
