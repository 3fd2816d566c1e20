// AMD's assembly is refused, but a statement without instructions is only a barrier to the compiler.
// test-once
// test-case: assembly => 3 amd.hip:10: .*AMD assembly "v_mov_b32 .0, 1"
#include "../device/expect.h"

__global__ void attempt(bool uses_assembly) {
  int x = V(5);
  asm volatile("" : "+v"(x)::"memory");
  EXPECT(x == 5);
  if (uses_assembly) asm volatile("v_mov_b32 %0, 1" : "=v"(x));
}

int main(int count, char **) {
  RUN(attempt, 1, 64, count > 1);
  return check_result();
}
