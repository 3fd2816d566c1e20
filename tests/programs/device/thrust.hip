// The installed Thrust over our HIP system, in rocThrust's place.
// test-once
#include "thrust.h"

#include <thrust/merge.h>

__global__ void sum_in_kernel(int *values) {
  values[0] = thrust::reduce(thrust::device, values, values + 4);
}

int main() {
  check_thrust();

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
