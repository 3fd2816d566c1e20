// Every stage can be dumped, and dumping changes no result.
// test-options: --dump all
// test-output: ^PASS$
// test-output: ^; .*reverse.* after link$
// test-output: ^; .*reverse.* after normalise$
// test-output: ^; .*reverse.* after optimise$
// test-output: ^; .*reverse.* after vectorise$
// test-output: ^; .*reverse.* after regions$
// test-output: ^; .*reverse.* after assembly$
// test-output: <32 x i32>
#include "parts/results.h"

__global__ void reverse(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() {
  EXPECT(reverse, 1, 64, 64, 63 - i);
  return check_result();
}
