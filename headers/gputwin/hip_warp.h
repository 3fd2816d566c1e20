// HIP's wave functions, as in ROCm 7. Lanes run in lockstep, so a mask never waits for a lane: it is only checked, and
// not even that under NDEBUG.
#pragma once

#include <gputwin/coordinates.h>
#include <gputwin/lanes.h>

__GPUTWIN_DEVICE unsigned __lane_id() {
  return __gputwin_lane();
}
__GPUTWIN_DEVICE unsigned long long __activemask() {
  return __gputwin_active_lanes();
}
__GPUTWIN_DEVICE unsigned long long __ballot(int predicate) {
  return __gputwin_ballot(__activemask(), predicate);
}
__GPUTWIN_DEVICE unsigned long long __ballot64(int predicate) {
  return __ballot(predicate);
}

__GPUTWIN_DEVICE __UINT64_TYPE__ __lanemask_eq() {
  return 1ull << __lane_id();
}
__GPUTWIN_DEVICE __UINT64_TYPE__ __lanemask_lt() {
  return __activemask() & __gputwin::lanes_below();
}
__GPUTWIN_DEVICE __UINT64_TYPE__ __lanemask_gt() {
  return __activemask() & ~1ull << __lane_id();
}

#define __GPUTWIN_SHUFFLES __GPUTWIN_PLAIN_SHUFFLES
__GPUTWIN_FOR_EACH_SHUFFLED(__GPUTWIN_SHUFFLES)

#ifndef HIP_DISABLE_WARP_SYNC_BUILTINS

namespace __gputwin {

template <class Mask> __GPUTWIN_DEVICE Lanes checked_mask(Mask given) {
  static_assert(__is_integral(Mask) && sizeof(Mask) == 8,
                "in HIP the mask of a _sync function must be a 64-bit integer, also for 32 lanes: 0xffffffff is not");
  Lanes mask = given & first_lanes(__gputwin_warp_size());
#ifndef NDEBUG
  Lanes active = __activemask();
  if (__any(mask != active)) {
    Lanes peers = __gputwin_match(active, mask);
    if (mask & ~active)
      __gputwin_trap("the mask of a _sync function names lanes that are not active; on AMD it must equal the set of "
                     "active lanes that pass it");
    if (mask != peers)
      __gputwin_trap("the mask of a _sync function is not the set of active lanes that pass it, as AMD requires "
                     "(0xffffffff covers half of a wave of 64 lanes)");
  }
#endif
  return mask;
}

// The lanes that an operation under `mask` really involves.
template <class Mask> __GPUTWIN_DEVICE Lanes active_after_check(Mask mask) {
  checked_mask(mask);
  return __activemask();
}

} // namespace __gputwin

__GPUTWIN_DEVICE void __syncwarp() {
  __gputwin_sync_warp(__activemask());
}
template <class Mask> __GPUTWIN_DEVICE void __syncwarp(Mask mask) {
  __gputwin_sync_warp(__gputwin::active_after_check(mask));
}

template <class Mask> __GPUTWIN_DEVICE unsigned long long __ballot_sync(Mask mask, int predicate) {
  return __gputwin::checked_mask(mask) & __ballot(predicate);
}
template <class Mask> __GPUTWIN_DEVICE int __any_sync(Mask mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
template <class Mask> __GPUTWIN_DEVICE int __all_sync(Mask mask, int predicate) {
  return __ballot_sync(mask, predicate) == (mask & __gputwin::first_lanes(warpSize));
}

// Values are compared with ==, so the two zeros match.
template <class Value> __GPUTWIN_DEVICE unsigned long long __match_any(Value value) {
  static_assert(__is_arithmetic(Value) && (sizeof(Value) == 4 || sizeof(Value) == 8),
                "in HIP a match takes an integer or floating-point value of 4 or 8 bytes");
  if (value != value) __gputwin_trap("__match_any of a NaN never returns on AMD, because a NaN equals nothing");
  return __gputwin::match(__activemask(), value == 0 ? Value(0) : value);
}
template <class Value> __GPUTWIN_DEVICE unsigned long long __match_all(Value value, int *same) {
  unsigned long long active = __activemask();
  bool all = __all(value == __gputwin::shuffle(active, value, __builtin_ctzll(active)));
  *same = all;
  return all ? active : 0;
}
template <class Mask, class Value> __GPUTWIN_DEVICE unsigned long long __match_any_sync(Mask mask, Value value) {
  return __gputwin::checked_mask(mask) & __match_any(value);
}
template <class Mask, class Value>
__GPUTWIN_DEVICE unsigned long long __match_all_sync(Mask mask, Value value, int *same) {
  unsigned long long members = __gputwin::checked_mask(mask);
  bool all = __all_sync(mask, value == __gputwin::shuffle(__activemask(), value, __builtin_ctzg(members, 0)));
  *same = all;
  return all ? members : 0;
}

#define __GPUTWIN_MASKED_SHUFFLE(name, function, Distance)                                                             \
  template <class Mask, class Value>                                                                                   \
  __GPUTWIN_DEVICE Value name(Mask mask, Value value, Distance distance, int width = warpSize) {                       \
    return __gputwin::function(__gputwin::active_after_check(mask), value, distance, width);                           \
  }
__GPUTWIN_MASKED_SHUFFLE(__shfl_sync, shuffle_indexed, int)
__GPUTWIN_MASKED_SHUFFLE(__shfl_up_sync, shuffle_up, unsigned)
__GPUTWIN_MASKED_SHUFFLE(__shfl_down_sync, shuffle_down, unsigned)
__GPUTWIN_MASKED_SHUFFLE(__shfl_xor_sync, shuffle_xor, int)
#undef __GPUTWIN_MASKED_SHUFFLE

#define __GPUTWIN_REDUCTION(name, Value)                                                                               \
  template <class Mask> __GPUTWIN_DEVICE Value __reduce_##name##_sync(Mask mask, Value value) {                        \
    return __gputwin::reduce(__gputwin::checked_mask(mask) & __activemask(), value, __gputwin::combine_##name());      \
  }
#define __GPUTWIN_ARITHMETIC(Value)                                                                                    \
  __GPUTWIN_REDUCTION(add, Value) __GPUTWIN_REDUCTION(min, Value) __GPUTWIN_REDUCTION(max, Value)
#define __GPUTWIN_BITWISE(Value)                                                                                       \
  __GPUTWIN_REDUCTION(and, Value) __GPUTWIN_REDUCTION(or, Value) __GPUTWIN_REDUCTION(xor, Value)
__GPUTWIN_ARITHMETIC(int)
__GPUTWIN_ARITHMETIC(unsigned)
__GPUTWIN_BITWISE(unsigned)
#ifdef HIP_ENABLE_EXTRA_WARP_SYNC_TYPES
__GPUTWIN_ARITHMETIC(long long)
__GPUTWIN_ARITHMETIC(unsigned long long)
__GPUTWIN_ARITHMETIC(float)
__GPUTWIN_ARITHMETIC(double)
__GPUTWIN_BITWISE(int)
__GPUTWIN_BITWISE(long long)
__GPUTWIN_BITWISE(unsigned long long)
#endif
#undef __GPUTWIN_BITWISE
#undef __GPUTWIN_ARITHMETIC
#undef __GPUTWIN_REDUCTION

#endif // HIP_DISABLE_WARP_SYNC_BUILTINS
