// The installed Thrust over our HIP system, in rocThrust's place.
// test-once
#include <check.h>

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <algorithm>
#include <vector>

struct Scramble {
  __device__ int operator()(int x) const { return x * 37 % 101; }
};

static void check_common_calls() {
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

__global__ void sum_in_kernel(int *values) {
  values[0] = thrust::reduce(thrust::device, values, values + 4);
}

int main() {
  check_common_calls();

  thrust::device_vector<int> odd = std::vector<short>{1, 3, 5}, even(2, 4), merged(5);
  CHECK(thrust::merge(thrust::hip::par.on(0), odd.begin(), odd.end(), even.begin(), even.end(), merged.begin()) ==
        merged.end());
  auto first = merged[0], last = merged[4];
  swap(first, last);
  CHECK(merged[0] == 5 && merged[2] == 4 && merged[4] == 1);
  sum_in_kernel<<<1, 1>>>(merged.data().get());
  CHECK_EQ(int(merged[0]), 16);
  return check_result();
}
