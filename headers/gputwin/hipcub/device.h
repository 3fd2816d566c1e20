// hipCUB's device-wide calls. Given no storage, each only says how much it needs.
#pragma once

#include <gputwin/hip_algorithms.h>
#include <gputwin/hipcub/utilities.h>

namespace hipcub {

template <class Work> hipError_t __run(void *storage, size_t &bytes, hipStream_t stream, Work work) {
  __gputwin::Launches plan(nullptr, stream), launches(storage, stream);
  work(plan);
  if (!storage) return bytes = plan.bytes() + 1, hipSuccess;
  if (bytes < plan.bytes()) return hipErrorInvalidValue;
  work(launches);
  return launches.error();
}

// The parameters that every call starts and ends with, and a body that runs statements on `launches`.
#define __GPUTWIN_CALL(name, ...)                                                                                      \
  static hipError_t name(void *storage, size_t &bytes, __VA_ARGS__, hipStream_t stream = 0, bool = false)
#define __GPUTWIN_RUN(...) return __run(storage, bytes, stream, [&](__gputwin::Launches &launches) { __VA_ARGS__; })

// The output's type, unless it has none.
template <class Input, class Output>
using __ResultOf =
    typename std::conditional<std::is_void<__ValueOf<Output>>::value, __ValueOf<Input>, __ValueOf<Output>>::type;

struct DeviceReduce {
  template <class Input, class Output, class Combine, class Value>
  __GPUTWIN_CALL(Reduce, Input input, Output output, size_t count, Combine combine, Value initial) {
    using Total = typename std::decay<decltype(combine(initial, *input))>::type;
    __GPUTWIN_RUN(__gputwin::reduce<Total>(launches, input, count, output, initial, combine));
  }
  template <class Input, class Output> __GPUTWIN_CALL(Sum, Input input, Output output, size_t count) {
    using Total = __ResultOf<Input, Output>;
    TransformInputIterator<Total, CastOp<Total>, Input> converted(input, {});
    return Reduce(storage, bytes, converted, output, count, hipcub::Sum(), Total(), stream);
  }

#define __GPUTWIN_EXTREME(name, start)                                                                                 \
  template <class Input, class Output> __GPUTWIN_CALL(name, Input input, Output output, size_t count) {                \
    return Reduce(storage, bytes, input, output, count, hipcub::name(), Traits<__ValueOf<Input>>::start(), stream);    \
  }                                                                                                                    \
  template <class Input, class Output> __GPUTWIN_CALL(Arg##name, Input input, Output output, size_t count) {           \
    using Pair = __ValueOf<Output>;                                                                                    \
    ArgIndexInputIterator<Input, typename Pair::Key, typename Pair::Value> pairs(input);                               \
    Pair none(1, Traits<__ValueOf<Input>>::start());                                                                   \
    __GPUTWIN_RUN(__gputwin::reduce(launches, pairs, count, output, none, hipcub::Arg##name(), true));                 \
  }
  __GPUTWIN_EXTREME(Min, Max)
  __GPUTWIN_EXTREME(Max, Lowest)
#undef __GPUTWIN_EXTREME
};

struct DeviceScan {
  template <class Input, class Output, class Combine>
  __GPUTWIN_CALL(InclusiveScan, Input input, Output output, Combine combine, size_t count) {
    __GPUTWIN_RUN(__gputwin::inclusive_scan<__ValueOf<Input>>(launches, input, count, output, combine));
  }
  template <class Input, class Output, class Combine, class Value>
  __GPUTWIN_CALL(ExclusiveScan, Input input, Output output, Combine combine, Value initial, size_t count) {
    __GPUTWIN_RUN(__gputwin::exclusive_scan(launches, input, count, output, initial, combine));
  }
  template <class Input, class Output> __GPUTWIN_CALL(InclusiveSum, Input input, Output output, size_t count) {
    return InclusiveScan(storage, bytes, input, output, Sum(), count, stream);
  }
  template <class Input, class Output> __GPUTWIN_CALL(ExclusiveSum, Input input, Output output, size_t count) {
    return ExclusiveScan(storage, bytes, input, output, Sum(), __ValueOf<Input>(), count, stream);
  }
};

struct DeviceSelect {
  template <class Input, class Flags, class Output, class Count>
  __GPUTWIN_CALL(Flagged, Input input, Flags flags, Output output, Count selected, size_t count) {
    auto keep = [=] __device__(size_t i) { return bool(flags[i]); };
    __GPUTWIN_RUN(__gputwin::select(launches, input, count, output, selected, keep));
  }
  template <class Input, class Output, class Count, class Test>
  __GPUTWIN_CALL(If, Input input, Output output, Count selected, size_t count, Test test) {
    auto keep = [=] __device__(size_t i) mutable { return bool(test(input[i])); };
    __GPUTWIN_RUN(__gputwin::select(launches, input, count, output, selected, keep));
  }
  template <class Input, class Output, class Count>
  __GPUTWIN_CALL(Unique, Input input, Output output, Count selected, size_t count) {
    auto keep = [=] __device__(size_t i) { return i == 0 || !(input[i] == input[i - 1]); };
    __GPUTWIN_RUN(__gputwin::select(launches, input, count, output, selected, keep));
  }
};

struct DeviceRunLengthEncode {
  template <class Input, class Output, class Lengths, class Count>
  __GPUTWIN_CALL(Encode, Input input, Output values, Lengths lengths, Count runs, size_t count) {
    __GPUTWIN_RUN(encode(launches, input, values, lengths, runs, count));
  }

  template <class Input, class Output, class Lengths, class Count>
  static void encode(__gputwin::Launches &launches, Input input, Output values, Lengths lengths, Count runs,
                     size_t count) {
    size_t *starts = launches.take<size_t>(count), *found = launches.take<size_t>(1);
    auto starts_run = [=] __device__(size_t i) { return i == 0 || !(input[i] == input[i - 1]); };
    __gputwin::select(launches, CountingInputIterator<size_t>(0), count, starts, found, starts_run);
    launches.each(count + 1, [=] __device__(size_t run) mutable {
      if (run == *found) *runs = run;
      if (run >= *found) return;
      values[run] = input[starts[run]];
      lengths[run] = (run + 1 < *found ? starts[run + 1] : count) - starts[run];
    });
  }
};

struct DeviceSegmentedReduce {
  template <class Input, class Output, class Begins, class Ends, class Combine, class Value>
  __GPUTWIN_CALL(Reduce, Input input, Output output, size_t segments, Begins begins, Ends ends, Combine combine,
                 Value initial) {
    auto reduce_segment = [=] __device__(size_t segment) mutable {
      typename std::decay<decltype(combine(initial, *input))>::type total = initial;
      for (auto i = begins[segment]; i < ends[segment]; i++) total = combine(total, input[i]);
      output[segment] = total;
    };
    __GPUTWIN_RUN(launches.each(segments, reduce_segment));
  }

#define __GPUTWIN_SEGMENTED(name, initial)                                                                             \
  template <class Input, class Output, class Begins, class Ends>                                                       \
  __GPUTWIN_CALL(name, Input input, Output output, size_t segments, Begins begins, Ends ends) {                        \
    return Reduce(storage, bytes, input, output, segments, begins, ends, hipcub::name(), initial, stream);             \
  }
  __GPUTWIN_SEGMENTED(Sum, (__ResultOf<Input, Output>()))
  __GPUTWIN_SEGMENTED(Min, Traits<__ValueOf<Input>>::Max())
  __GPUTWIN_SEGMENTED(Max, Traits<__ValueOf<Input>>::Lowest())
#undef __GPUTWIN_SEGMENTED
};

// It keeps nothing back, which only makes it slower.
struct CachingDeviceAllocator {
  explicit CachingDeviceAllocator(bool = false) {}
  CachingDeviceAllocator(unsigned, unsigned, unsigned = -1, size_t = -1, bool = false) {}
  hipError_t DeviceAllocate(void **memory, size_t bytes, hipStream_t = 0) { return hipMalloc(memory, bytes); }
  hipError_t DeviceFree(void *memory) { return hipFree(memory); }
  hipError_t FreeAllCached() { return hipSuccess; }
};

// Compares the bits from `begin` to `end` of keys mapped to unsigned integers in the same order.
template <class Key> struct __RadixOrder {
  const Key *keys;
  int begin, end;
  bool descending;

  __GPUTWIN_DEVICE_MEMBER unsigned long long digits(size_t i) const {
    static_assert(sizeof(Key) <= 8, "gputwin does not support radix sorts of keys longer than 8 bytes");
    unsigned long long bits = 0, sign = 1ull << (8 * sizeof(Key) - 1);
    __builtin_memcpy(&bits, keys + i, sizeof(Key));
    if (!std::is_integral<Key>::value)
      bits = bits > sign ? ~bits : bits | sign; // -0 ranks as +0
    else if (std::is_signed<Key>::value)
      bits ^= sign;
    return end > begin ? bits >> begin & __gputwin::first_lanes(end - begin) : 0;
  }
  __GPUTWIN_DEVICE_MEMBER bool operator()(size_t i, size_t j) const {
    return descending ? digits(j) < digits(i) : digits(i) < digits(j);
  }
};

struct DeviceRadixSort {
#define __GPUTWIN_BITS size_t count, int begin = 0, int end = 8 * sizeof(Key)
#define __GPUTWIN_ORDER(descending)                                                                                    \
  __gputwin::sorted_order(launches, count, __RadixOrder<Key>{keys, begin, end, descending})
#define __GPUTWIN_SORTS(suffix, descending)                                                                            \
  template <class Key> __GPUTWIN_CALL(SortKeys##suffix, const Key *keys, Key *sorted, __GPUTWIN_BITS) {                \
    __GPUTWIN_RUN(__gputwin::permute<Key>(launches, keys, count, sorted, __GPUTWIN_ORDER(descending)));                \
  }                                                                                                                    \
  template <class Key, class Value>                                                                                    \
  __GPUTWIN_CALL(SortPairs##suffix, const Key *keys, Key *sorted, const Value *values, Value *sorted_values,           \
                 __GPUTWIN_BITS) {                                                                                     \
    __GPUTWIN_RUN(size_t *order = __GPUTWIN_ORDER(descending);                                                         \
                  __gputwin::permute<Key>(launches, keys, count, sorted, order);                                       \
                  __gputwin::permute<Value>(launches, values, count, sorted_values, order));                           \
  }                                                                                                                    \
  template <class Key> __GPUTWIN_CALL(SortKeys##suffix, DoubleBuffer<Key> &keys, __GPUTWIN_BITS) {                     \
    keys.selector ^= bool(storage);                                                                                    \
    return SortKeys##suffix(storage, bytes, keys.Alternate(), keys.Current(), count, begin, end, stream);              \
  }                                                                                                                    \
  template <class Key, class Value>                                                                                    \
  __GPUTWIN_CALL(SortPairs##suffix, DoubleBuffer<Key> &keys, DoubleBuffer<Value> &values, __GPUTWIN_BITS) {            \
    keys.selector ^= bool(storage), values.selector ^= bool(storage);                                                  \
    return SortPairs##suffix(storage, bytes, keys.Alternate(), keys.Current(), values.Alternate(), values.Current(),   \
                             count, begin, end, stream);                                                               \
  }
  __GPUTWIN_SORTS(, false)
  __GPUTWIN_SORTS(Descending, true)
#undef __GPUTWIN_SORTS
#undef __GPUTWIN_ORDER
#undef __GPUTWIN_BITS
};

#undef __GPUTWIN_RUN
#undef __GPUTWIN_CALL

} // namespace hipcub
