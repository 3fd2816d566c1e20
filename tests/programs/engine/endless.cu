// C++ lets a compiler drop a loop without side effects, but a GPU spins in it.
// test-options: --timeout 1.5
// test-status: 3
// test-output: endless_loop
// test-no-output: returned
#include <stdio.h>

__global__ void endless_loop(unsigned step) {
  for (unsigned i = threadIdx.x; i != 1001; i += step) continue;
}

int main() {
  endless_loop<<<1, 32>>>(2);
  cudaDeviceSynchronize();
  puts("returned");
}
