// Threads that come together again after control flow with no simple shape. Each kernel runs on 128 threads.
#pragma once

#include "results.h"

#ifdef __HIP__
#define FROM_NEIGHBOUR(value) __shfl_xor(value, 1)
#else
#define FROM_NEIGHBOUR(value) __shfl_xor_sync(~0u, value, 1)
#endif

__host__ __device__ inline int triangle(int n) {
  return n ? n + triangle(n - 1) : 0;
}

__host__ __device__ inline int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void shuffle_between_recursions(int *out) {
  out[threadIdx.x] = triangle(FROM_NEIGHBOUR(triangle(threadIdx.x % 5)));
}

__global__ void barrier_between_recursions(int *out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x % 3 ? fibonacci(threadIdx.x % 7) : 2;
  __syncthreads();
  out[threadIdx.x] = fibonacci(tile[127 - threadIdx.x]);
}

__host__ __device__ inline int tangle(int value) {
  int rounds = value % 4;
  if (value % 3) goto middle;
top:
  value = value * 3 + 1;
middle:
  if (rounds-- == 0) return value;
  if (value % 5 == 0) goto top;
  value += 7;
  goto middle;
}

__global__ void shuffle_after_tangle(int *out) {
  out[threadIdx.x] = FROM_NEIGHBOUR(tangle(threadIdx.x));
}

inline void check_reconverging() {
  EXPECT(shuffle_between_recursions, 1, 128, 128, triangle(triangle((i ^ 1) % 5)));
  EXPECT(barrier_between_recursions, 1, 128, 128, fibonacci((127 - i) % 3 ? fibonacci((127 - i) % 7) : 2));
  EXPECT(shuffle_after_tangle, 1, 128, 128, tangle(i ^ 1));
}
