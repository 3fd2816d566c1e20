// hipCUB's operators, pairs and iterators.
#pragma once

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <gputwin/groups.h>

#include <iterator>
#include <limits>

#define HIPCUB_HOST_DEVICE __host__ __device__
#define HIPCUB_DEVICE __device__
#define HIPCUB_DEVICE_WARP_THREADS __gputwin::most_lanes
#define HIPCUB_WARP_THREADS __gputwin::most_lanes
#define HipcubDebug(status) (status)

namespace hipcub {

struct NullType {};
template <int Number> struct Int2Type {
  enum { VALUE = Number };
};

template <class KeyType, class ValueType> struct KeyValuePair {
  using Key = KeyType;
  using Value = ValueType;
  Key key;
  Value value;
  KeyValuePair() = default;
  __GPUTWIN_MEMBER KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}
  __GPUTWIN_MEMBER bool operator!=(const KeyValuePair &other) const { return key != other.key || value != other.value; }
};

template <class Value> struct DoubleBuffer {
  Value *d_buffers[2];
  int selector = 0;
  __GPUTWIN_MEMBER DoubleBuffer(Value *current = nullptr, Value *alternate = nullptr) : d_buffers{current, alternate} {}
  __GPUTWIN_MEMBER Value *Current() const { return d_buffers[selector]; }
  __GPUTWIN_MEMBER Value *Alternate() const { return d_buffers[selector ^ 1]; }
};

template <class Value> struct Traits {
  __GPUTWIN_ANYWHERE Value Max() { return std::numeric_limits<Value>::max(); }
  __GPUTWIN_ANYWHERE Value Lowest() { return std::numeric_limits<Value>::lowest(); }
};
template <> struct Traits<__half> {
  __GPUTWIN_ANYWHERE __half Max() { return HIPRT_MAX_NORMAL_FP16; }
  __GPUTWIN_ANYWHERE __half Lowest() { return __hneg(Max()); }
};
template <> struct Traits<hip_bfloat16> {
  __GPUTWIN_ANYWHERE hip_bfloat16 Max() { return hip_bfloat16(0x1.fep127f); }
  __GPUTWIN_ANYWHERE hip_bfloat16 Lowest() { return -Max(); }
};
template <class Value> using FpLimits = Traits<Value>;

#define __GPUTWIN_OPERATOR(name, value)                                                                                \
  struct name {                                                                                                        \
    template <class First, class Second>                                                                               \
    __GPUTWIN_MEMBER constexpr auto operator()(const First &a, const Second &b) const ->                               \
        typename std::decay<decltype(value)>::type {                                                                   \
      return value;                                                                                                    \
    }                                                                                                                  \
  }
__GPUTWIN_OPERATOR(Sum, a + b);
__GPUTWIN_OPERATOR(Difference, a - b);
__GPUTWIN_OPERATOR(Division, a / b);
__GPUTWIN_OPERATOR(Min, b < a ? b : a);
__GPUTWIN_OPERATOR(Max, a < b ? b : a);
__GPUTWIN_OPERATOR(Equality, a == b);
__GPUTWIN_OPERATOR(Inequality, a != b);
__GPUTWIN_OPERATOR(ArgMin, b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a);
__GPUTWIN_OPERATOR(ArgMax, a.value < b.value || (b.value == a.value && b.key < a.key) ? b : a);
#undef __GPUTWIN_OPERATOR

template <class To> struct CastOp {
  template <class From> __GPUTWIN_MEMBER To operator()(const From &from) const { return To(from); }
};

// A read-only iterator whose Derived computes __at(position).
template <class Derived, class Value, class Offset> struct __Computed {
  using value_type = Value;
  using reference = Value;
  using pointer = const Value *;
  using difference_type = Offset;
  using iterator_category = std::random_access_iterator_tag;
  Offset __position = 0;

  __GPUTWIN_MEMBER Value operator[](Offset i) const { return static_cast<const Derived &>(*this).__at(__position + i); }
  __GPUTWIN_MEMBER Value operator*() const { return (*this)[0]; }
  __GPUTWIN_MEMBER Derived &operator+=(Offset step) { return __position += step, static_cast<Derived &>(*this); }
  __GPUTWIN_MEMBER Derived &operator-=(Offset step) { return *this += -step; }
  __GPUTWIN_MEMBER Derived &operator++() { return *this += 1; }
  __GPUTWIN_MEMBER Derived operator++(int) { return ++*this - 1; }
  __GPUTWIN_MEMBER Derived operator+(Offset step) const { return Derived(static_cast<const Derived &>(*this)) += step; }
  __GPUTWIN_MEMBER Derived operator-(Offset step) const { return *this + -step; }
  __GPUTWIN_MEMBER Offset operator-(const Derived &other) const {
    return static_cast<const Derived &>(*this).__distance(other) + __position - other.__position;
  }
  __GPUTWIN_MEMBER bool operator==(const Derived &other) const { return *this - other == 0; }
  __GPUTWIN_MEMBER bool operator!=(const Derived &other) const { return *this - other != 0; }
};

template <class Value, class Offset = ptrdiff_t>
struct CountingInputIterator : __Computed<CountingInputIterator<Value, Offset>, Value, Offset> {
  Value __first;
  __GPUTWIN_MEMBER explicit CountingInputIterator(Value first) : __first(first) {}
  __GPUTWIN_MEMBER Value __at(Offset i) const { return __first + i; }
  __GPUTWIN_MEMBER Offset __distance(const CountingInputIterator &other) const { return __first - other.__first; }
};

template <class Value, class Offset = ptrdiff_t>
struct ConstantInputIterator : __Computed<ConstantInputIterator<Value, Offset>, Value, Offset> {
  Value __value;
  __GPUTWIN_MEMBER explicit ConstantInputIterator(Value value) : __value(value) {}
  __GPUTWIN_MEMBER Value __at(Offset) const { return __value; }
  __GPUTWIN_MEMBER Offset __distance(const ConstantInputIterator &) const { return 0; }
};

template <class Value, class Function, class Input, class Offset = ptrdiff_t>
struct TransformInputIterator : __Computed<TransformInputIterator<Value, Function, Input, Offset>, Value, Offset> {
  Input __input;
  mutable Function __function;
  __GPUTWIN_MEMBER TransformInputIterator(Input input, Function function) : __input(input), __function(function) {}
  __GPUTWIN_MEMBER Value __at(Offset i) const { return __function(__input[i]); }
  __GPUTWIN_MEMBER Offset __distance(const TransformInputIterator &other) const { return __input - other.__input; }
};

template <class Iterator> using __ValueOf = typename std::iterator_traits<Iterator>::value_type;

template <class Input, class Offset = ptrdiff_t, class Value = __ValueOf<Input>>
struct ArgIndexInputIterator
    : __Computed<ArgIndexInputIterator<Input, Offset, Value>, KeyValuePair<Offset, Value>, Offset> {
  Input __input;
  __GPUTWIN_MEMBER explicit ArgIndexInputIterator(Input input) : __input(input) {}
  __GPUTWIN_MEMBER KeyValuePair<Offset, Value> __at(Offset i) const { return {i, __input[i]}; }
  __GPUTWIN_MEMBER Offset __distance(const ArgIndexInputIterator &other) const { return __input - other.__input; }
};

// Room for values in shared memory, where nothing may have a constructor.
template <class Value, int Count> struct __Slots {
  alignas(Value) char bytes[Count * sizeof(Value)];
  __GPUTWIN_DEVICE_MEMBER Value &operator[](int i) { return reinterpret_cast<Value *>(bytes)[i]; }
};

__GPUTWIN_DEVICE unsigned LaneId() {
  return __lane_id();
}
__GPUTWIN_DEVICE unsigned WarpId() {
  return __gputwin_warp();
}
__GPUTWIN_DEVICE void CTA_SYNC() {
  __syncthreads();
}

} // namespace hipcub
