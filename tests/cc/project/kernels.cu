// Device code that needs another file's.
#include "scale.cuh"

__device__ int factor = 1;

static __global__ void fill(int *values) {
  values[threadIdx.x] = scale(threadIdx.x);
}

void fill_scaled(int *values, int count, int by) {
  cudaMemcpyToSymbol(factor, &by, sizeof by);
  fill<<<1, count>>>(values);
}
