// Blocks that wait for each other make progress as far as the real device would let them, and no further.
// test-also: --threads 1
// test-also: --threads 5
// test-case: never => 1 in kernel wait_for: deadlock: .*in block \(0, 0, 0\), .*waiting.cu:[0-9]+
// test-case: joined => 1 in kernel wait_for: deadlock
// test-case: crowded => 1 in kernel meet: deadlock: .*264 blocks wait in all; 1 more cannot start
#include "check.h"

#include <string>
#include <thread>

__global__ void wait_for(volatile int *flag) {
  while (!*flag) {
  }
}

__global__ void locked_count(int *lock, volatile int *total) {
  while (atomicCAS(lock, 0, 1)) {
  }
  __threadfence();
  *total = *total + 1;
  __threadfence();
  atomicExch(lock, 0);
}

// Each block waits for its neighbour: with a step of 1 for a block that starts after it.
__global__ void chain(volatile int *values, int step) {
  if (threadIdx.x) return;
  unsigned neighbour = blockIdx.x + step;
  int value = 0;
  if (neighbour < gridDim.x)
    while (!(value = values[neighbour])) {
    }
  values[blockIdx.x] = value + 1;
}

__global__ void meet(int *arrivals, int rounds) {
  for (int round = 1; round <= rounds; round++) {
    __syncthreads();
    if (threadIdx.x == 0) {
      atomicAdd(arrivals, 1);
      while (atomicAdd(arrivals, 0) < round * (int)gridDim.x) {
      }
    }
  }
}

int main(int argc, char **argv) {
  const std::string which = argc > 1 ? argv[1] : "";
  int *values, rounds = 3;
  auto clear = [&] { CHECK_OK(cudaMemset(values, 0, 20000 * 4)); };
  CHECK_OK(cudaMallocManaged(&values, 20000 * 4));
  clear();
  if (which == "never") wait_for<<<2, 32>>>(values);
  if (which == "joined") std::thread([=] { wait_for<<<2, 32>>>(values), cudaDeviceSynchronize(); }).join();
  if (which == "crowded") meet<<<265, 1024>>>(values, 1);
  CHECK_OK(cudaDeviceSynchronize());

  locked_count<<<50, 64>>>(values, values + 1);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(values[1], 50 * 64);

  clear();
  chain<<<20000, 32>>>(values, -1);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(values[19999], 20000);

  clear();
  chain<<<300, 32>>>(values, 1);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(values[0], 300);

  clear();
  meet<<<264, 1024>>>(values, rounds);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(values[0], 264 * 3);

  clear();
  void *arguments[] = {&values, &rounds};
  CHECK_EQ(cudaLaunchCooperativeKernel(meet, 265, 1024, arguments), cudaErrorCooperativeLaunchTooLarge);
  CHECK_OK(cudaLaunchCooperativeKernel(meet, 264, 1024, arguments));
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(values[0], 264 * 3);
  return check_result();
}
