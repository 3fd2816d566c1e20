// A small program, for the time from source to result and the memory that a large grid takes.
// usage: small BLOCKS
#include <cstdio>

__global__ void count_threads(unsigned long long *total) {
  __shared__ int ones[256];
  ones[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, 256ULL * ones[255]);
}

int main(int, char **argv) {
  const int blocks = atoi(argv[1]);
  unsigned long long *total;
  cudaMallocManaged(&total, sizeof *total);
  *total = 0;
  count_threads<<<blocks, 256>>>(total);
  cudaDeviceSynchronize();
  char line[256];
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
    if (strncmp(line, "VmHWM", 5) == 0) fputs(line, stdout);
  return *total != 256ULL * blocks;
}
