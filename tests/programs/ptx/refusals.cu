// What cannot run is refused by name and line, and only when a thread reaches it.
// test-once
// test-arguments: 0
// test-case: 1 => 3 refusals.cu:22: .*instruction wgmma.fence.sync.aligned
// test-case: 2 => 3 instruction cp.async.bulk.tensor.1d.shared::cluster.global
// test-case: 3 => 3 bar.sync \(for part of a block\)
// test-case: 4 => 3 add.u32.odd \(because of .odd\)
// test-case: 5 => 3 the name %smid in inline PTX
// test-case: 6 => 3 "add.u32 .0, 1 2;" \(expected ; before "2"\)
// test-case: 7 => 3 mov.b64 \(operand 1 must be a vector of 1\)
// test-case: 8 => 3 bra \(its label is not in the same asm statement\)
// test-case: 9 => 3 instruction bar.arrive
// test-case: 10 => 3 instruction elect.sync
// test-case: 11 => 3 this shape for these types
#include "operands.h"

#include <stdlib.h>

__global__ void attempt(int which) {
  unsigned x = 0;
  // clang-format off
  if (which == 1) asm volatile("wgmma.fence.sync.aligned;");
  if (which == 2) asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global [%0], [%0, {%0}], [%0];" ::"r"(x));
  if (which == 3) asm volatile("bar.sync 1, 32;");
  if (which == 4) asm volatile("add.u32.odd %0, 1, 2;" : "=r"(x));
  if (which == 5) asm volatile("mov.u32 %0, %%smid;" : "=r"(x));
  if (which == 6) asm volatile("add.u32 %0, 1 2;" : "=r"(x));
  if (which == 7) asm volatile("mov.b64 {%0, %0, %0}, 1;" : "=r"(x));
  if (which == 8) asm volatile("bra ELSEWHERE;");
  if (which == 9) asm volatile("bar.arrive 1, 64;");
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 10; @p elect.sync _|p, -1; }" ::"r"(which));
  if (which == 11) asm volatile("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0}, {%0}, {%0}, {%0};" : "+r"(x));
  // clang-format on
  EXPECT(x == 0);
}

int main(int, char **arguments) {
  RUN(attempt, 1, 64, atoi(arguments[1]));
  return check_result();
}
