// Thrust's and CUB's algorithms over a whole grid, whose blocks wait for each other's partial results.
// test-once
#include "../device/expect.h"

#include <cub/device/device_select.cuh>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

enum { COUNT = 200003 };

struct IsOdd {
  __device__ bool operator()(int value) const { return value & 1; }
};

int main() {
  int *keys = shared_array<int>(COUNT), *odd = shared_array<int>(COUNT), *selected = shared_array<int>(1);
  double *sums = shared_array<double>(COUNT);
  for (int i = 0; i < COUNT; i++) {
    keys[i] = i * 7919ll % COUNT - 1000;
    sums[i] = i;
  }
  thrust::sort(thrust::device, keys, keys + COUNT);
  thrust::inclusive_scan(thrust::device, sums, sums + COUNT, sums); // a status and a double make 16 bytes

  size_t bytes = 0;
  CHECK_OK(cub::DeviceSelect::If(nullptr, bytes, keys, odd, selected, COUNT, IsOdd()));
  CHECK_OK(cub::DeviceSelect::If(shared_array<char>(bytes), bytes, keys, odd, selected, COUNT, IsOdd()));
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(*selected, COUNT / 2);
  for (int i = 0; i < COUNT; i++) {
    CHECK_EQ(keys[i], i - 1000);
    CHECK_EQ(sums[i], i * (i + 1.0) / 2);
    if (i < COUNT / 2) CHECK_EQ(odd[i], 2 * i - 999);
  }
  return check_result();
}
