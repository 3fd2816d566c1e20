// hipCUB's reductions and scans over a wave, or over an equal part of one.
#pragma once

#include <gputwin/hipcub/utilities.h>

namespace hipcub {

template <int Width> struct __LogicalWarp {
  static_assert(Width <= __gputwin::most_lanes, "a logical warp cannot be larger than the device's wave");
  static_assert(!(Width & (Width - 1)), "gputwin does not support logical warps whose size is not a power of two");

  __GPUTWIN_DEVICE int rank() { return __lane_id() % Width; }
  template <class Value> __GPUTWIN_DEVICE Value from(Value value, int source) {
    return __gputwin::shuffle_indexed(__activemask(), value, source, Width);
  }

  // The first lane gets the result for the first `count`.
  template <class Value, class Combine> __GPUTWIN_DEVICE Value reduce(Value value, Combine combine, int count) {
#pragma unroll
    for (int step = 1; step < Width; step *= 2) {
      Value later = from(value, rank() + step);
      if (rank() + step < min(count, Width)) value = combine(value, later);
    }
    return value;
  }

  template <class Value, class Combine> __GPUTWIN_DEVICE Value scan(Value value, Combine combine) {
#pragma unroll
    for (int step = 1; step < Width; step *= 2) {
      Value earlier = from(value, rank() - step);
      if (rank() >= step) value = combine(earlier, value);
    }
    return value;
  }
};

template <class Value, int Width = __gputwin::most_lanes, int Architecture = 1> class WarpReduce {
public:
  struct TempStorage {};
  __GPUTWIN_DEVICE_MEMBER explicit WarpReduce(TempStorage &) {}

  template <class Combine> __GPUTWIN_DEVICE_MEMBER Value Reduce(Value value, Combine combine, int count = Width) {
    return __LogicalWarp<Width>::reduce(value, combine, count);
  }
  __GPUTWIN_DEVICE_MEMBER Value Sum(Value value, int count = Width) { return Reduce(value, hipcub::Sum(), count); }
};

template <class Value, int Width = __gputwin::most_lanes, int Architecture = 1> class WarpScan {
  using Warp = __LogicalWarp<Width>;

public:
  struct TempStorage {};
  __GPUTWIN_DEVICE_MEMBER explicit WarpScan(TempStorage &) {}

  __GPUTWIN_DEVICE_MEMBER Value Broadcast(Value value, unsigned source) { return Warp::from(value, source); }

  template <class Combine> __GPUTWIN_DEVICE_MEMBER void InclusiveScan(Value input, Value &output, Combine combine) {
    output = Warp::scan(input, combine);
  }
  template <class Combine>
  __GPUTWIN_DEVICE_MEMBER void InclusiveScan(Value input, Value &output, Combine combine, Value &total) {
    output = Warp::scan(input, combine);
    total = Warp::from(output, Width - 1);
  }
  template <class Combine, class... Total>
  __GPUTWIN_DEVICE_MEMBER void ExclusiveScan(Value input, Value &output, Value initial, Combine combine,
                                             Total &...total) {
    InclusiveScan(input, input, combine, total...);
    Value earlier = Warp::from(input, Warp::rank() - 1);
    output = Warp::rank() ? Value(combine(initial, earlier)) : initial;
  }
  template <class... Total> __GPUTWIN_DEVICE_MEMBER void InclusiveSum(Value input, Value &output, Total &...total) {
    InclusiveScan(input, output, Sum(), total...);
  }
  template <class... Total> __GPUTWIN_DEVICE_MEMBER void ExclusiveSum(Value input, Value &output, Total &...total) {
    ExclusiveScan(input, output, Value(), Sum(), total...);
  }
};

} // namespace hipcub
