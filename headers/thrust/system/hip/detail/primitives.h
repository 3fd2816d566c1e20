// The algorithms that Thrust asks of a device system. The header that it looks for under each one's name is generated,
// and includes this. Thrust's own functions are named only where a template is instantiated, since this file is read
// from the middle of their headers.
#pragma once

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/detail/raw_reference_cast.h>
#include <thrust/detail/seq.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/system/hip/detail/launch.h>

#include <vector>

THRUST_NAMESPACE_BEGIN
namespace system {
namespace hip {
namespace detail {

using __gputwin::Launches;
template <class Iterator> using ValueOf = typename iterator_value<Iterator>::type;

// Indexes an iterator, with plain references in place of Thrust's wrapped ones.
template <class Iterator> struct Items {
  mutable Iterator first;
  __device__ ValueOf<Iterator> operator[](size_t i) const { return thrust::raw_reference_cast(first[i]); }
};

template <class Iterator, class Function> struct Visit {
  Iterator first;
  Function function;
  __device__ void operator()(size_t i) { function(thrust::raw_reference_cast(first[i])); }
};

template <class Iterator, class Compare> struct Precedes {
  Items<Iterator> keys;
  Compare compare;
  __device__ bool operator()(size_t i, size_t j) { return compare(keys[i], keys[j]); }
};

template <class Value> Value read(const void *address, hipStream_t stream = nullptr) {
  alignas(Value) char bytes[sizeof(Value)];
  check(hipMemcpyWithStream(bytes, address, sizeof bytes, hipMemcpyDeviceToHost, stream));
  return *reinterpret_cast<Value *>(bytes);
}

// Finds an algorithm of the sequential system by its argument.
__GPUTWIN_ANYWHERE thrust::detail::seq_t &sequentially(thrust::detail::seq_t &&policy = {}) {
  return policy;
}

template <class Derived> __host__ __device__ void *malloc(execution_policy<Derived> &, size_t bytes) {
  __GPUTWIN_THRUST_BODY(::malloc(bytes), return allocate(bytes));
}

template <class Derived, class Pointer> __host__ __device__ void free(execution_policy<Derived> &, Pointer memory) {
  __GPUTWIN_THRUST_BODY(::free(raw_pointer_cast(memory)), hipFree(raw_pointer_cast(memory)));
}

template <class Derived, class Pointer>
__host__ __device__ ValueOf<Pointer> get_value(execution_policy<Derived> &, Pointer address) {
  __GPUTWIN_THRUST_BODY(*raw_pointer_cast(address), return read<ValueOf<Pointer>>(raw_pointer_cast(address)));
}

template <class Pointer> void write(Pointer address, const ValueOf<Pointer> &value) {
  check(hipMemcpy((void *)raw_pointer_cast(address), &value, sizeof value, hipMemcpyHostToDevice));
}

template <class Derived, class To, class From>
__host__ __device__ void assign_value(execution_policy<Derived> &policy, To to, From from) {
  __GPUTWIN_THRUST_BODY(void(*raw_pointer_cast(to) = *raw_pointer_cast(from)), write(to, get_value(policy, from)));
}

// The systems come in the order of the arguments, so this is a value of the host's that goes to the device.
template <class To, class From> __host__ __device__ void assign_value(crossing<false> &, To to, From from) {
  __GPUTWIN_THRUST_BODY(void(*raw_pointer_cast(to) = *raw_pointer_cast(from)), write(to, *raw_pointer_cast(from)));
}
template <class To, class From> __host__ __device__ void assign_value(crossing<true> &, To to, From from) {
  tag device;
  *raw_pointer_cast(to) = get_value(device, from);
}

template <class Derived, class First, class Second>
__host__ __device__ void iter_swap(execution_policy<Derived> &policy, First a, Second b) {
  ValueOf<First> saved = get_value(policy, a);
  crossing<false> from_here;
  assign_value(policy, a, b);
  assign_value(from_here, b, &saved);
}

template <class Derived, class Iterator, class Size, class Function>
__host__ __device__ Iterator for_each_n(execution_policy<Derived> &policy, Iterator first, Size count,
                                        Function function) {
  Visit<Iterator, Function> visit{first, function};
  __GPUTWIN_THRUST_BODY(for_each_n(sequentially(), first, count, function),
                        run(policy, [&](Launches &launches) { launches.each(count > 0 ? count : 0, visit); });
                        return Iterator(first + count));
}

template <class Derived, class Iterator, class Function>
__host__ __device__ Iterator for_each(execution_policy<Derived> &policy, Iterator first, Iterator last,
                                      Function function) {
  return detail::for_each_n(policy, first, last - first, function);
}

template <class Derived, class Input, class Value, class Combine>
Value reduce_range(execution_policy<Derived> &policy, Items<Input> items, size_t count, Value initial,
                   Combine combine) {
  Temporary total(sizeof(Value));
  run(policy,
      [&](Launches &launches) { __gputwin::reduce(launches, items, count, (Value *)total.memory, initial, combine); });
  return read<Value>(total.memory, options_of(thrust::detail::derived_cast(policy)).stream);
}

template <class Derived, class Input, class Value, class Combine>
__host__ __device__ Value reduce(execution_policy<Derived> &policy, Input first, Input last, Value initial,
                                 Combine combine) {
  __GPUTWIN_THRUST_BODY(reduce(sequentially(), first, last, initial, combine),
                        return reduce_range(policy, Items<Input>{first}, last - first, initial, combine));
}

template <class Derived, class Input, class Output, class Combine>
Output scan_range(execution_policy<Derived> &policy, Items<Input> items, size_t count, Output output, Combine combine) {
  run(policy,
      [&](Launches &launches) { __gputwin::inclusive_scan<ValueOf<Input>>(launches, items, count, output, combine); });
  return output + count;
}

template <class Derived, class Input, class Output, class Value, class Combine>
Output scan_range(execution_policy<Derived> &policy, Items<Input> items, size_t count, Output output, Value initial,
                  Combine combine) {
  run(policy, [&](Launches &launches) { __gputwin::exclusive_scan(launches, items, count, output, initial, combine); });
  return output + count;
}

template <class Derived, class Input, class Output, class Combine>
__host__ __device__ Output inclusive_scan(execution_policy<Derived> &policy, Input first, Input last, Output output,
                                          Combine combine) {
  __GPUTWIN_THRUST_BODY(inclusive_scan(sequentially(), first, last, output, combine),
                        return scan_range(policy, Items<Input>{first}, last - first, output, combine));
}

template <class Derived, class Input, class Output, class Value, class Combine>
__host__ __device__ Output exclusive_scan(execution_policy<Derived> &policy, Input first, Input last, Output output,
                                          Value initial, Combine combine) {
  __GPUTWIN_THRUST_BODY(exclusive_scan(sequentially(), first, last, output, initial, combine),
                        return scan_range(policy, Items<Input>{first}, last - first, output, initial, combine));
}

template <class Iterator> void rearrange(Launches &launches, Iterator first, size_t count, const size_t *order) {
  __gputwin::permute<ValueOf<Iterator>>(launches, Items<Iterator>{first}, count, first, order);
}

template <class Derived, class Keys, class Compare, class... Values>
void sort_together(execution_policy<Derived> &policy, Keys first, size_t count, Compare compare, Values... values) {
  run(policy, [&](Launches &launches) {
    size_t *order = __gputwin::sorted_order(launches, count, Precedes<Keys, Compare>{{first}, compare});
    (void)std::initializer_list<int>{(rearrange(launches, values, count, order), 0)...};
  });
}

template <class Derived, class Keys, class Compare>
__host__ __device__ void stable_sort(execution_policy<Derived> &policy, Keys first, Keys last, Compare compare) {
  __GPUTWIN_THRUST_BODY(stable_sort(sequentially(), first, last, compare),
                        sort_together(policy, first, last - first, compare, first));
}

template <class Derived, class Keys, class Values, class Compare>
__host__ __device__ void stable_sort_by_key(execution_policy<Derived> &policy, Keys first, Keys last, Values values,
                                            Compare compare) {
  __GPUTWIN_THRUST_BODY(stable_sort_by_key(sequentially(), first, last, values, compare),
                        sort_together(policy, first, last - first, compare, first, values));
}

// Merges and set operations are rare, and run on one thread of the device.
#define __GPUTWIN_ON_ONE_THREAD(name)                                                                                  \
  template <class Output, class Compare, class First, class Second> struct name##_task {                               \
    First first, first_end;                                                                                            \
    Second second, second_end;                                                                                         \
    Output output;                                                                                                     \
    Compare compare;                                                                                                   \
    ptrdiff_t *written;                                                                                                \
    __host__ __device__ Output perform() {                                                                             \
      return name(sequentially(), first, first_end, second, second_end, output, compare);                              \
    }                                                                                                                  \
    __device__ void operator()(size_t) { *written = perform() - output; }                                              \
  };                                                                                                                   \
  template <class Derived, class First, class Second, class Output, class Compare>                                     \
  __host__ __device__ Output name(execution_policy<Derived> &policy, First first, First first_end, Second second,      \
                                  Second second_end, Output output, Compare compare) {                                 \
    name##_task<Output, Compare, First, Second> task{first, first_end, second, second_end, output, compare, nullptr};  \
    __GPUTWIN_THRUST_BODY(task.perform(), return Output(output + count_written(policy, task)));                        \
  }
template <class Derived, class Task> ptrdiff_t count_written(execution_policy<Derived> &policy, Task task) {
  Temporary written(sizeof(ptrdiff_t));
  task.written = (ptrdiff_t *)written.memory;
  run(policy, [&](Launches &launches) { launches.each(1, task); });
  return read<ptrdiff_t>(written.memory, options_of(thrust::detail::derived_cast(policy)).stream);
}
__GPUTWIN_ON_ONE_THREAD(merge)
__GPUTWIN_ON_ONE_THREAD(set_difference)
__GPUTWIN_ON_ONE_THREAD(set_intersection)
__GPUTWIN_ON_ONE_THREAD(set_symmetric_difference)
__GPUTWIN_ON_ONE_THREAD(set_union)
#undef __GPUTWIN_ON_ONE_THREAD

template <class Input, class Output> struct Assign {
  Input input;
  Output output;
  __device__ void operator()(size_t i) { output[i] = input[i]; }
};

// A copy between the systems goes in pieces, through a buffer on each side.
constexpr size_t piece_length = 1 << 20;

template <class Input, class Output> Output copy_across(crossing<true>, Input input, size_t count, Output output) {
  using Value = ValueOf<Input>;
  Temporary buffer(std::min(count, size_t(piece_length)) * sizeof(Value));
  std::vector<char> bytes(std::min(count, size_t(piece_length)) * sizeof(Value));
  for (size_t length; (length = std::min(count, size_t(piece_length))); count -= length, output += length) {
    for (size_t i = 0; i < length; i++, ++input) {
      const Value &value = *input;
      ::memcpy(&bytes[i * sizeof value], &value, sizeof value);
    }
    check(hipMemcpy(buffer.memory, bytes.data(), length * sizeof(Value), hipMemcpyHostToDevice));
    tag device;
    run(device,
        [&](Launches &launches) { launches.each(length, Assign<Value *, Output>{(Value *)buffer.memory, output}); });
  }
  return output;
}

template <class Input, class Output> Output copy_across(crossing<false>, Input input, size_t count, Output output) {
  using Value = ValueOf<Input>;
  Temporary buffer(std::min(count, size_t(piece_length)) * sizeof(Value));
  std::vector<char> bytes(std::min(count, size_t(piece_length)) * sizeof(Value));
  for (size_t length; (length = std::min(count, size_t(piece_length))); count -= length, input += length) {
    tag device;
    run(device, [&](Launches &launches) {
      launches.each(length, Assign<Items<Input>, Value *>{{input}, (Value *)buffer.memory});
    });
    check(hipMemcpy(bytes.data(), buffer.memory, length * sizeof(Value), hipMemcpyDeviceToHost));
    for (size_t i = 0; i < length; i++, ++output) *output = reinterpret_cast<Value *>(bytes.data())[i];
  }
  return output;
}

template <bool ToDevice, class Input, class Size, class Output>
Output copy_n(crossing<ToDevice> &way, Input input, Size count, Output output) {
  return copy_across(way, input, count > 0 ? count : 0, output);
}

template <class Input, class Output> Output copy(crossing<true> &way, Input first, Input last, Output output) {
  return copy_across(way, first, std::distance(first, last), output);
}
template <class Input, class Output> Output copy(crossing<false> &way, Input first, Input last, Output output) {
  return copy_across(way, first, last - first, output);
}

} // namespace detail
} // namespace hip
} // namespace system
THRUST_NAMESPACE_END
