// Common kernels that look a little like waiting, or like a meeting across a branch, but must not cost the fast tier.
// test-once
// test-options: --summary
// test-also: --gpu mi300x
// test-no-output: general
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define SHUFFLE_DOWN(value, distance) __shfl_down(value, distance)
#define SHUFFLE_IN_16(value, lane) __shfl(value, lane, 16)
#else
#define SHUFFLE_IN_16(value, lane) __shfl_sync(~0u, value, lane, 16)
#define SHUFFLE_DOWN(value, distance) __shfl_down_sync(~0u, value, distance)
#endif

#include "parts/results.h"

__global__ void retry_swap(int *out) {
  int old = *out, assumed;
  do {
    assumed = old;
    old = atomicCAS(out, assumed, __float_as_int(__int_as_float(assumed) + 1));
  } while (assumed != old);
}

__global__ void retry_builtin(int *out) {
  int seen = *out;
  while (seen < int(threadIdx.x) &&
         !__atomic_compare_exchange_n(out, &seen, threadIdx.x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
}

__global__ void append(int *out) {
  for (int i = 0; i < out[1000] + 2; i++) out[atomicAdd(&out[1001], 1)] = 1;
}

__global__ void volatile_counter(int *out) {
  for (volatile int i = 0; i < 3; i = i + 1) out[threadIdx.x]++;
}

__global__ void leave_before_barrier(int *out) {
  __shared__ int tile[40];
  if (threadIdx.x >= 40) return;
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[39 - threadIdx.x];
}

__global__ void stride_with_shuffles(int *out) {
  for (int i = threadIdx.x; i < out[1000] + 256; i += blockDim.x) {
    int sum = 1;
    for (int distance = 16; distance; distance /= 2) sum += SHUFFLE_DOWN(sum, distance);
    if (i % warpSize == 0) atomicAdd(out, sum * warpSize / 32);
  }
}

// The halves of a warp loop for different times, under one mask for both.
__global__ void segments_apart(int *out) {
  int value = threadIdx.x;
  for (int round = 0; round <= threadIdx.x / 16 % 2 + out[1000]; round++) value += SHUFFLE_IN_16(value, 0);
  out[threadIdx.x] = SHUFFLE_IN_16(value, 1);
}

int main() {
  EXPECT(segments_apart, 1, 64, 64, i / 16 * 16 * (i / 16 % 2 ? 4 : 2) + 1);
  EXPECT(retry_swap, 2, 64, 1, 0x43000000); // 128.0f
  EXPECT(retry_builtin, 2, 64, 1, 63);
  EXPECT(append, 1, 64, 128, 1);
  EXPECT(volatile_counter, 1, 64, 64, 3);
  EXPECT(leave_before_barrier, 1, 64, 40, 39 - i);
  EXPECT(stride_with_shuffles, 1, 128, 1, 256);
  return check_result();
}
