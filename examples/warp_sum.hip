// A HIP reduction with shuffles, written twice: for the device's wavefront, and assuming 32 lanes. The second is a
// common fault of code ported from CUDA. It is right on a Radeon and loses half of its input on an Instinct.
//
//   gputwin run examples/warp_sum.hip --gpu mi300x
//   gputwin run examples/warp_sum.hip --gpu rx7900xtx
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

__global__ void sum(const int *values, int *total, int assumed_lanes) {
  int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int distance = assumed_lanes / 2; distance > 0; distance /= 2) value += __shfl_down(value, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, value);
}

static void check(hipError_t status) {
  if (status == hipSuccess) return;
  fprintf(stderr, "%s\n", hipGetErrorString(status));
  exit(1);
}

int main() {
  constexpr int COUNT = 1 << 20, THREADS = 256;
  hipDeviceProp_t device;
  check(hipGetDeviceProperties(&device, 0));
  int *values, *totals;
  check(hipMallocManaged(&values, COUNT * sizeof(int)));
  check(hipMallocManaged(&totals, 2 * sizeof(int)));
  for (int i = 0; i < COUNT; i++) values[i] = 1;
  totals[0] = totals[1] = 0;

  sum<<<COUNT / THREADS, THREADS>>>(values, &totals[0], device.warpSize);
  sum<<<COUNT / THREADS, THREADS>>>(values, &totals[1], 32);
  check(hipDeviceSynchronize());

  bool passed = totals[0] == COUNT;
  printf("%s: wavefronts of %d\nsum of %d ones: %d using warpSize, %d assuming 32 lanes\n%s\n", device.name,
         device.warpSize, COUNT, totals[0], totals[1], passed ? "PASS" : "FAIL");
  check(hipFree(values));
  check(hipFree(totals));
  return !passed;
}
