// printf, assert, the heap, copies and clocks in device code, and the ways in which a kernel ends itself.
// test-output: ^PASS$
// test-output: ^thread 33: -7 3000000000 0x1f 2\.50 1\.0e-03 text x 100%$
// test-case: assert => 0 c_library\.cu:[0-9]+: .*block: \[1,0,0\], thread: \[5,0,0\] Assertion `.*!= 37` failed
// test-case: assert => 0 ^cudaErrorAssert$
// test-case: trap => 0 ^cudaErrorLaunchFailure$
// test-case: refuse => 3 __isConstant
#include "expect.h"

#include <cassert>
#include <cstdio>
#include <cstring>
#include <string>

__global__ void library() {
  int t = threadIdx.x;
  long long start = clock64();
  if (t == 33)
    std::printf("thread %d: %hd %lld %#x %.2f %.1e %s %c 100%%\n", t, short(-7), 3000000000ll, 31, 2.5f, 1e-3, "text",
                'x');
  char *bytes = (char *)malloc(t + 2), copy[48] = {};
  std::memset(bytes, t, t + 2);
  std::memcpy(copy, bytes, t + 1);
  EXPECT(copy[0] == t && copy[t] == t && copy[t + 1] == 0);
  free(bytes);
  int *numbers = new int[3]{1, 2, t};
  EXPECT(numbers[2] == t && malloc(1ull << 40) == nullptr);
  delete[] numbers;
  EXPECT(clock64() > start);
  assert(t < 40);
}

__global__ void end(char how) {
  if (how == 'a') assert(blockIdx.x * 32 + threadIdx.x != 37);
  if (how == 't' && threadIdx.x == 3) __trap();
  if (how == 'r') EXPECT(__isConstant(&how));
}

int main(int count, char **arguments) {
  if (count > 1) {
    end<<<2, 32>>>(arguments[1][0]);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    return 0;
  }
  RUN(library, 1, 40);
  return check_result();
}
