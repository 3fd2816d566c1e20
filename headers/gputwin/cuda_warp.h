// CUDA's warp functions. The forms without a mask, which nvcc takes only before Volta, act on the active lanes.
#pragma once

#include <gputwin/coordinates.h>
#include <gputwin/lanes.h>

__GPUTWIN_DEVICE void __syncwarp(unsigned mask = 0xffffffff) {
  __gputwin_sync_warp(mask);
}
__GPUTWIN_DEVICE unsigned __activemask() {
  return unsigned(__gputwin_active_lanes());
}

__GPUTWIN_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  return unsigned(__gputwin_ballot(mask, predicate));
}
__GPUTWIN_DEVICE unsigned __ballot(int predicate) {
  return __ballot_sync(__activemask(), predicate);
}
__GPUTWIN_DEVICE int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
__GPUTWIN_DEVICE int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}
__GPUTWIN_DEVICE int __uni_sync(unsigned mask, int predicate) {
  return !__any_sync(mask, predicate) | __all_sync(mask, predicate);
}

#define __GPUTWIN_SHUFFLES(Value)                                                                                      \
  __GPUTWIN_PLAIN_SHUFFLES(Value)                                                                                      \
  __GPUTWIN_DEVICE Value __shfl_sync(unsigned mask, Value value, int index, int width = 32) {                          \
    return __gputwin::shuffle_indexed(mask, value, index, width);                                                      \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Value __shfl_up_sync(unsigned mask, Value value, unsigned delta, int width = 32) {                  \
    return __gputwin::shuffle_up(mask, value, delta, width);                                                           \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Value __shfl_down_sync(unsigned mask, Value value, unsigned delta, int width = 32) {                \
    return __gputwin::shuffle_down(mask, value, delta, width);                                                         \
  }                                                                                                                    \
  __GPUTWIN_DEVICE Value __shfl_xor_sync(unsigned mask, Value value, int flip, int width = 32) {                       \
    return __gputwin::shuffle_xor(mask, value, flip, width);                                                           \
  }
__GPUTWIN_FOR_EACH_SHUFFLED(__GPUTWIN_SHUFFLES)

template <class Value> __GPUTWIN_DEVICE unsigned __match_any_sync(unsigned mask, Value value) {
  return unsigned(__gputwin::match(mask, +value));
}
template <class Value> __GPUTWIN_DEVICE unsigned __match_all_sync(unsigned mask, Value value, int *same) {
  unsigned present = __ballot_sync(mask, 1);
  bool all = __match_any_sync(mask, value) == present;
  *same = all;
  return all ? present : 0;
}

#define __GPUTWIN_REDUCTION(name, Value)                                                                               \
  __GPUTWIN_DEVICE Value __reduce_##name##_sync(unsigned mask, Value value) {                                          \
    return __gputwin::reduce(mask, value, __gputwin::combine_##name());                                                \
  }
__GPUTWIN_REDUCTION(add, unsigned)
__GPUTWIN_REDUCTION(min, unsigned)
__GPUTWIN_REDUCTION(max, unsigned)
__GPUTWIN_REDUCTION(and, unsigned)
__GPUTWIN_REDUCTION(or, unsigned)
__GPUTWIN_REDUCTION(xor, unsigned)
__GPUTWIN_REDUCTION(min, int)
__GPUTWIN_REDUCTION(max, int)
__GPUTWIN_DEVICE int __reduce_add_sync(unsigned mask, int value) {
  return __reduce_add_sync(mask, unsigned(value));
}
#undef __GPUTWIN_REDUCTION
