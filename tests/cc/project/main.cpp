// Plain C++ that calls the runtime.
#include <cuda_runtime.h>

#include <cstdio>

void fill_scaled(int *values, int count, int by);
int raise_and_count_threads(int *values, int count);

int main() {
  int *values, last = 0;
  cudaMalloc(&values, 8 * sizeof(int));
  fill_scaled(values, 8, 3);
  int threads = raise_and_count_threads(values, 8);
  cudaError_t status = cudaMemcpy(&last, values + 7, sizeof last, cudaMemcpyDeviceToHost);
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("%d with %d threads on %s: %s\n", last, threads, device.name, cudaGetErrorName(status));
  return !(last == 1021 && threads == 2);
}
