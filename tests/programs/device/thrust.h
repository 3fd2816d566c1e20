// Thrust's common calls, which must give the same in CUDA and HIP.
#pragma once

#include <check.h>

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <algorithm>
#include <vector>

struct Scramble {
  __device__ int operator()(int x) const { return x * 37 % 101; }
};

inline void check_thrust() {
  const int count = 3000;
  thrust::device_vector<int> values(count), keys(count);
  thrust::sequence(values.begin(), values.end());
  thrust::transform(values.begin(), values.end(), keys.begin(), Scramble());
  CHECK_EQ(thrust::reduce(values.begin(), values.end(), 5), count * (count - 1) / 2 + 5);

  thrust::host_vector<int> expected = values;
  std::stable_sort(expected.begin(), expected.end(), [](int a, int b) { return a * 37 % 101 < b * 37 % 101; });
  thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin());
  CHECK(thrust::host_vector<int>(values) == expected);

  values = std::vector<int>(count, 2);
  values[1] = 10;
  int *raw = thrust::raw_pointer_cast(values.data());
  thrust::inclusive_scan(thrust::device, raw, raw + count, raw);
  CHECK(values[0] == 2 && values[1] == 12 && values.back() == 2 * count + 8);
}
