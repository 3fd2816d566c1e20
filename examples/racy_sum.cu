// A block's sum with a barrier missing, for `gputwin check` to find. It may well print the right answer.
#include <stdio.h>

__global__ void sum(int *total) {
  __shared__ int part[128];
  part[threadIdx.x] = 1;
  __syncthreads();
  for (unsigned half = 64; half > 0; half /= 2)
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  if (threadIdx.x == 0) *total = part[0];
}

int main() {
  int *total;
  cudaMallocManaged(&total, sizeof *total);
  sum<<<1, 128>>>(total);
  cudaDeviceSynchronize();
  printf("%d\n", *total);
  cudaFree(total);
}
