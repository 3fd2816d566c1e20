// Device-wide reduction, scan, selection and sorting, under hipCUB and rocThrust. These are plain kernels of our own:
// they give those libraries' results, but a profile of them says nothing about rocPRIM's.
#pragma once

#include <hip/hip_runtime.h>

namespace __gputwin {

template <class Function> __global__ void for_each_index(size_t count, Function function) {
  size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < count) function(index);
}

// A series of launches and their temporary memory. Without memory it launches nothing, and only counts the bytes.
class Launches {
public:
  Launches(void *memory, hipStream_t stream) : memory((char *)memory), stream(stream) {}
  size_t bytes() const { return used; }
  hipError_t error() const { return first_error; }

  template <class Value> Value *take(size_t count) {
    size_t start = used;
    used += (count * sizeof(Value) + 255) / 256 * 256;
    return memory ? (Value *)(memory + start) : nullptr;
  }

  template <class Function> void each(size_t count, Function function) {
    if (!memory || !count || first_error) return;
    void *arguments[] = {&count, &function};
    first_error =
        hipLaunchKernel((const void *)for_each_index<Function>, (count + 255) / 256, 256, arguments, 0, stream);
  }

private:
  char *memory;
  hipStream_t stream;
  size_t used = 0;
  hipError_t first_error = hipSuccess;
};

// One thread combines this many neighbours, so that operations need not commute.
constexpr size_t run_length = 16;
__GPUTWIN_ANYWHERE size_t runs_in(size_t count) {
  return (count + run_length - 1) / run_length;
}

template <class Value, class Input, class Combine>
__device__ Value reduce_run(Input input, size_t run, size_t count, Combine combine) {
  Value total = input[run * run_length];
  for (size_t i = run * run_length + 1; i < count && i < (run + 1) * run_length; i++) total = combine(total, input[i]);
  return total;
}

template <class Value, class Input, class Combine>
Value *reduce_runs(Launches &launches, Input input, size_t count, Combine combine) {
  Value *totals = launches.take<Value>(runs_in(count));
  launches.each(runs_in(count), [=] __device__(size_t run) {
    new (totals + run) Value(reduce_run<Value>(input, run, count, combine));
  });
  return totals;
}

// With `only_if_empty`, `initial` takes no part in a reduction that has items.
template <class Value, class Input, class Output, class Combine>
void reduce(Launches &launches, Input input, size_t count, Output output, Value initial, Combine combine,
            bool only_if_empty = false) {
  Value *totals = reduce_runs<Value>(launches, input, count, combine);
  for (size_t left = runs_in(count); left > 1; left = runs_in(left))
    totals = reduce_runs<Value>(launches, totals, left, combine);
  launches.each(1, [=] __device__(size_t) mutable {
    *output = !count ? initial : only_if_empty ? *totals : Value(combine(initial, *totals));
  });
}

template <class Value, class Input, class Output, class Combine>
void inclusive_scan(Launches &launches, Input input, size_t count, Output output, Combine combine) {
  Value *totals = nullptr;
  if (count > run_length) {
    totals = reduce_runs<Value>(launches, input, count, combine);
    inclusive_scan<Value>(launches, totals, runs_in(count), totals, combine);
  }
  launches.each(runs_in(count), [=] __device__(size_t run) mutable {
    size_t i = run * run_length;
    Value total = input[i];
    if (run) total = combine(totals[run - 1], total);
    for (output[i++] = total; i < count && i % run_length; i++) output[i] = total = combine(total, input[i]);
  });
}

template <class Value, class Input, class Output, class Combine>
void exclusive_scan(Launches &launches, Input input, size_t count, Output output, Value initial, Combine combine) {
  Value *totals = reduce_runs<Value>(launches, input, count, combine);
  inclusive_scan<Value>(launches, totals, runs_in(count), totals, combine);
  launches.each(runs_in(count), [=] __device__(size_t run) mutable {
    Value total = run ? Value(combine(initial, totals[run - 1])) : initial;
    for (size_t i = run * run_length; i < count && i < (run + 1) * run_length; i++) {
      Value next = combine(total, input[i]); // read first: the output may be the input
      output[i] = total;
      total = next;
    }
  });
}

// Copies, in order, the items whose index passes `keep`.
template <class Input, class Output, class Count, class Keep>
void select(Launches &launches, Input input, size_t count, Output output, Count selected, Keep keep) {
  size_t *ends = launches.take<size_t>(count);
  launches.each(count, [=] __device__(size_t i) mutable { ends[i] = bool(keep(i)); });
  inclusive_scan<size_t>(launches, ends, count, ends, combine_add());
  launches.each(count, [=] __device__(size_t i) mutable {
    if (ends[i] != (i ? ends[i - 1] : 0)) output[ends[i] - 1] = input[i];
  });
  launches.each(1, [=] __device__(size_t) mutable { *selected = count ? ends[count - 1] : 0; });
}

// The indices from 0 to `count`, stably sorted by precedes(i, j). Each pass merges pairs of sorted ranges: an item
// finds its place by a search of the other range.
template <class Precedes> size_t *sorted_order(Launches &launches, size_t count, Precedes precedes) {
  size_t *order = launches.take<size_t>(count), *merged = launches.take<size_t>(count);
  launches.each(count, [=] __device__(size_t i) { order[i] = i; });
  for (size_t width = 1; width < count; width *= 2) {
    launches.each(count, [=] __device__(size_t i) mutable {
      size_t item = order[i], other = min((i ^ width) & -width, count), low = other, high = min(other + width, count);
      while (low < high) {
        size_t middle = (low + high) / 2;
        if (i & width ? !precedes(item, order[middle]) : precedes(order[middle], item))
          low = middle + 1;
        else
          high = middle;
      }
      merged[(i & ~width) + (low - other)] = item;
    });
    std::swap(order, merged);
  }
  return order;
}

// output[i] = input[order[i]], also in place.
template <class Value, class Input, class Output>
void permute(Launches &launches, Input input, size_t count, Output output, const size_t *order) {
  Value *copies = launches.take<Value>(count);
  launches.each(count, [=] __device__(size_t i) { new (copies + i) Value(input[order[i]]); });
  launches.each(count, [=] __device__(size_t i) mutable { output[i] = copies[i]; });
}

} // namespace __gputwin
