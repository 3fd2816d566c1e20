// Reductions and scans over a tile or a coalesced group.
#pragma once

#include <gputwin/groups.h>

namespace cooperative_groups {

#define __GPUTWIN_OPERATION(name, value)                                                                               \
  template <class Value> struct name {                                                                                 \
    __GPUTWIN_DEVICE_MEMBER Value operator()(Value a, Value b) const { return value; }                                 \
  }
__GPUTWIN_OPERATION(plus, a + b);
__GPUTWIN_OPERATION(less, b < a ? b : a);
__GPUTWIN_OPERATION(greater, a < b ? b : a);
__GPUTWIN_OPERATION(bit_and, a &b);
__GPUTWIN_OPERATION(bit_or, a | b);
__GPUTWIN_OPERATION(bit_xor, a ^ b);
#undef __GPUTWIN_OPERATION

template <class Group, class Value, class Combine = plus<Value>>
__GPUTWIN_DEVICE Value inclusive_scan(const Group &group, Value value, Combine combine = Combine()) {
#pragma unroll
  for (unsigned step = 1; step < group.size(); step *= 2) {
    Value earlier = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = combine(earlier, value);
  }
  return value;
}

template <class Group, class Value, class Combine = plus<Value>>
__GPUTWIN_DEVICE Value exclusive_scan(const Group &group, Value value, Combine combine = Combine()) {
  Value earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() ? earlier : Value();
}

template <class Value, class Combine>
__GPUTWIN_DEVICE Value reduce(const coalesced_group &group, Value value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <unsigned Size, class Value, class Combine>
__GPUTWIN_DEVICE auto reduce(const thread_block_tile<Size> &tile, Value value, Combine combine) ->
    typename std::decay<decltype(combine(value, value))>::type {
  typename std::decay<decltype(combine(value, value))>::type total = value;
#pragma unroll
  for (unsigned flip = Size / 2; flip; flip /= 2) total = combine(total, tile.shfl_xor(total, flip));
  return total;
}

} // namespace cooperative_groups
