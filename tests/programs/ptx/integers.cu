// PTX's integer, bit and video instructions, and the forms that an asm statement can take.
#include "operands.h"

#include <limits.h>

__global__ void arithmetic() {
  EXPECT(INT("add.s32" AB, R(INT_MAX), R(1)) == INT_MIN);
  EXPECT(INT("add.sat.s32" AB, R(INT_MAX), R(1)) == INT_MAX);
  EXPECT(INT("sub.sat.s32" AB, R(INT_MIN), R(1)) == INT_MIN);
  EXPECT(SHORT("sub.u16" AB, H(1), H(2)) == 0xffff);
  EXPECT(WORD("add.s16x2" AB, R(0x0001ffff), R(0x00020002)) == 0x00030001);
  EXPECT(WORD("mul.hi.u32" AB, R(-1), R(-1)) == 0xfffffffe);
  EXPECT(INT("mul.hi.s32" AB, R(-2), R(3)) == -1);
  EXPECT(LONG("mul.hi.u64" AB, L(-1), L(5)) == 4);
  EXPECT(LONG("mul.wide.s32" AB, R(-2), R(INT_MAX)) == -0xfffffffeull);
  EXPECT(LONG("mad.wide.u32" ABC, R(-1), R(2), L(1ull << 40)) == 0x101fffffffe);
  EXPECT(INT("mad.hi.sat.s32" ABC, R(1 << 30), R(8), R(INT_MAX - 1)) == INT_MAX);
  EXPECT(INT("mul24.lo.s32" AB, R(0x7fffffff), R(3)) == -3);
  EXPECT(WORD("mad24.hi.u32" ABC, R(0xffffff), R(0x10000), R(1)) == 0x1000000);
  EXPECT(INT("div.s32" AB, R(-7), R(2)) == -3 && INT("rem.s32" AB, R(-7), R(2)) == -1);
  EXPECT(INT("div.s32" AB, R(INT_MIN), R(-1)) == INT_MIN && INT("div.s32" AB, R(5), R(-1)) == -5);
  EXPECT(WORD("div.u32" AB, R(-1), R(-1)) == 1 && LONG("rem.u64" AB, L(-1), L(10)) == 5);
  EXPECT(INT("abs.s32 %0, %1;", R(-4)) == 4 && INT("neg.s32 %0, %1;", R(4)) == -4);
  EXPECT(INT("min.s32" AB, R(-1), R(1)) == -1 && WORD("min.u32" AB, R(-1), R(1)) == 1);
  EXPECT(INT("max.relu.s32" AB, R(-1), R(-5)) == 0);
  EXPECT(INT("sad.s32" ABC, R(-3), R(4), R(10)) == 17);
  EXPECT(INT("dp4a.s32.u32" ABC, R(0xff020304), R(0xff010101), R(1000)) == 1000 + 9 - 255);
  EXPECT(INT("dp2a.hi.u32.s32" ABC, R(0x0002ffff), R(0x03ff0505), R(0)) == 6 - 65535);
}

__device__ unsigned add_first(unsigned a, unsigned b) {
  return WORD("add.cc.u32" AB, R(a), R(b));
}

__global__ void carries() {
  const unsigned odd = threadIdx.x & 1;
  const unsigned low = add_first(~0u, odd), middle = WORD("addc.cc.u32" AB, R(~0u), R(0));
  const unsigned high = WORD("addc.u32 %0, %1, 0;", R(7));
  EXPECT(low == odd - 1 && middle == odd - 1 && high == 7 + odd);
  EXPECT(LONG("{ .reg .u64 t; sub.cc.u64 t, %1, 1; subc.u64 %0, 9, 2; }", L(odd)) == 6 + odd);
  EXPECT(WORD("{ .reg .u32 t; mad.lo.cc.u32 t, %1, %1, -1; madc.hi.u32 %0, %1, %1, 0; }", R(-1)) == 0xffffffff);
  // ptxas folds these two to the same values: the flag is set when there is no borrow.
  EXPECT(WORD("{ .reg .u32 t; sub.cc.u32 t, %1, 3; addc.u32 %0, 10, 0; }", R(5)) == 11);
  EXPECT(WORD("{ .reg .u32 t; add.cc.u32 t, %1, 3; subc.u32 %0, 10, 0; }", R(5)) == 9);
}

__global__ void bits() {
  EXPECT(WORD("lop3.b32 %0, %1, %2, %3, %4;", R(0xf0), R(0xcc), R(0xaa), "n"(0x1e)) == 0x1e);
  EXPECT(WORD("lop3.b32 %0, %1, 0xcc, 0xaa, (0xf0 & 0xcc) | 0xaa;", R(0xf0)) == 0xea);
  EXPECT(WORD("cnot.b32 %0, %1;", R(0)) == 1 && WORD("not.b32 %0, %1;", R(1)) == ~1u);
  EXPECT(WORD("shl.b32" AB, R(1), R(32)) == 0 && INT("shr.s32" AB, R(-8), R(99)) == -1);
  EXPECT(SHORT("shr.u16" AB, H(0x8000), R(0x10001)) == 0 && LONG("shl.b64" AB, L(1), R(40)) == 1ull << 40);
  EXPECT(WORD("shf.l.wrap.b32" ABC, R(0xab000000), R(0x12), R(40)) == 0x12ab);
  EXPECT(WORD("shf.r.clamp.b32" ABC, R(1), R(2), R(40)) == 2);
  EXPECT(WORD("popc.b64 %0, %1;", L(-2)) == 63 && WORD("clz.b64 %0, %1;", L(0)) == 64);
  EXPECT(WORD("brev.b32 %0, %1;", R(3)) == 0xc0000000);
  EXPECT(WORD("bfind.u32 %0, %1;", R(0)) == ~0u && WORD("bfind.s32 %0, %1;", R(-5)) == 2);
  EXPECT(WORD("bfind.shiftamt.u64 %0, %1;", L(4)) == 61);
  EXPECT(WORD("bfe.u32" ABC, R(0x12345678), R(0x108), R(12)) == 0x456);
  EXPECT(INT("bfe.s32" ABC, R(0xf80), R(4), R(8)) == -8 && INT("bfe.s32" ABC, R(-1), R(4), R(0)) == 0);
  EXPECT(INT("bfe.s32" ABC, R(INT_MIN), R(28), R(99)) == -8 && LONG("bfe.u64" ABC, L(-1), R(60), R(8)) == 15);
  EXPECT(WORD("bfi.b32 %0, %1, %2, 28, 8;", R(0xab), R(0x11111111)) == 0xb1111111);
  EXPECT(WORD("bfi.b32 %0, %1, %2, %3, 8;", R(0xab), R(5), R(32)) == 5);
  EXPECT(INT("szext.wrap.s32" AB, R(0x1c), R(36)) == -4 && WORD("bmsk.clamp.b32" AB, R(4), R(99)) == 0xfffffff0);
  EXPECT(WORD("prmt.b32" ABC, R(0x33221180), R(0x77665544), R(0x8725)) == 0xff772255);
  EXPECT(WORD("prmt.b32.f4e" ABC, R(0x33221100), R(0x77665544), R(1)) == 0x44332211);
  EXPECT(WORD("prmt.b32.b4e" ABC, R(0x33221100), R(0x77665544), R(1)) == 0x66770011);
  EXPECT(WORD("prmt.b32.ecr" ABC, R(0x33221100), R(0), R(2)) == 0x22221100);
  EXPECT(LONG("mov.b64 %0, {%1, %2};", R(1), R(2)) == 0x200000001);
  EXPECT(WORD("mov.b64 {_, %0}, %1;", D(1.0)) == 0x3ff00000);
  EXPECT(WORD("{ .reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, %1; mov.b32 %0, {b3, b2, b1, b0}; }", R(0x01020304)) ==
         0x04030201);
}

__global__ void video() {
  EXPECT(WORD("vshr.u32.u32.u32.clamp.add" ABC, R(256), R(4), R(1)) == 17);
  EXPECT(WORD("vshl.u32.u32.u32.clamp.add" ABC, R(1), R(40), R(3)) == 3);
  EXPECT(INT("vadd.s32.s32.u32 %0, %1.b1, %2.h1;", R(0xff00), R(0x80000000)) == 0x7fff);
  EXPECT(WORD("vsub.u32.u32.u32.sat %0.b2, %1, %2, %3;", R(999), R(1), R(0x11223344)) == 0x11ff3344);
  EXPECT(INT("vabsdiff.s32.s32.s32.min" ABC, R(-5), R(5), R(11)) == 10);
  EXPECT(WORD("vset.s32.u32.lt" AB, R(-1), R(-1)) == 1);
  EXPECT(WORD("vadd4.u32.u32.u32.sat" ABC, R(0xff010203), R(0x01010101), R(0)) == 0xff020304);
  EXPECT(WORD("vabsdiff4.u32.u32.u32.add" ABC, R(0x0a000a00), R(0x01020304), R(100)) == 122);
  EXPECT(WORD("vavrg2.s32.s32.s32" ABC, R(0xffff0001), R(0xfffe0002), R(0)) == 0xfffe0002);
  EXPECT(WORD("vmax4.s32.s32.s32 %0.b20, %1.b0123, %2, %3;", R(0x05060780), R(0x01090101), R(-1)) == 0xff09ff05);
  EXPECT(WORD("vset2.u32.u32.ge" ABC, R(0x00050001), R(0x00050002), R(0)) == 0x00010000);
}

__global__ void comparisons() {
  EXPECT(HOLDS("setp.lt.s32 p, %1, 0;", R(-1)) && !HOLDS("setp.lt.u32 p, %1, 1;", R(-1)));
  EXPECT(HOLDS("setp.hs.u64 p, %1, 1;", L(-1)) && HOLDS("setp.eq.b16 q|p, %1, 1;", H(2)));
  EXPECT(HOLDS("setp.eq.u32 q, %1, 0; setp.ne.and.u32 p, %1, 5, !q;", R(1)));
  EXPECT(!HOLDS("setp.eq.u32 q, %1, 1; not.pred p, q; and.pred p, p, q;", R(1)));
  EXPECT(WORD("set.gt.u32.s32" AB, R(1), R(-1)) == ~0u && FLOAT("set.gt.f32.s32" AB, R(1), R(-1)) == 1);
  EXPECT(WORD("slct.u32.s32 %0, 1, 2, %1;", R(0)) == 1 && WORD("slct.u32.f32 %0, 1, 2, %1;", F(NAN)) == 2);
}

__device__ unsigned triangle(unsigned count) {
  return WORD("{\n"
              "  .reg .pred done;  // a comment; with { symbols\n"
              "  .reg .u32 i, sum; /* and\n another */\n"
              "  mov.u32 i, 0; mov.u32 sum, 0;\n"
              "AGAIN: setp.ge.u32 done, i, %1;\n"
              "  @done bra END;\n"
              "  { .reg .u32 done; add.u32 done, i, 1; mov.u32 i, done; }\n"
              "  add.u32 sum, sum, i;\n"
              "  bra.uni AGAIN;\n"
              "END: mov.u32 %0, sum;\n"
              "}",
              R(count));
}

__global__ void forms(unsigned *survivors) {
  const unsigned lane = threadIdx.x % 32;
  EXPECT(triangle(lane) + triangle(3) == lane * (lane + 1) / 2 + 6);
  EXPECT(WORD("mov.u32 %0, %%laneid;", R(0)) == lane && WORD("mov.u32 %0, %%tid.x;", R(0)) == threadIdx.x);
  EXPECT(WORD("mov.u32 %0, %%lanemask_lt;", R(0)) == (1u << lane) - 1 && WORD("mov.u32 %0, WARP_SZ;", R(0)) == 32);
  EXPECT(WORD("add.u32 %0, %1, 010 + 0b11 * (1 << 4) - 2U;", R(0)) == 54 && INT("add.s32" AB, R(1), "n"(-3)) == -2);

  // nvcc, unlike clang, takes a name with one percent sign.
  unsigned a, b = 100, c;
  asm("{ .reg .u32 %own; mov.u32 %own, %laneid;" // a comment: with a colon
      "rem.u32 %0, %own, %%ntid.x; }"
      : "=r"(a));
  asm("{ .reg .pred p; setp.lt.u32 p, %0, 5; @p add.u32 %1, %1, %0; @!p mov.u32 %0, 0; add.u32 %2, %3, 1; }"
      : "+r"(a), "+r"(b), "=r"(c)
      : "r"(lane));
  EXPECT(a == (lane < 5 ? lane : 0) && b == (lane < 5 ? 100 + lane : 100) && c == lane + 1);
  asm("add.u32 %0, %1, %2;" : "=r"(c) : "0"(b), "r"(1));
  EXPECT(c == b + 1);

  float real = V(1.5f);
  unsigned *pointer = survivors;
  asm volatile("" : "+f"(real), "+l"(pointer) : "r"(a) : "memory");
  asm volatile("// only a comment");
  EXPECT(real == 1.5f && pointer == survivors);

  asm volatile("{ .reg .pred small; .reg .u32 kept;");
  asm volatile("setp.lt.u32 small, %0, 9; mov.u32 kept, %0;" ::"r"(lane));
  asm volatile("selp.u32 %0, kept, 77, small; }" : "=r"(c));
  EXPECT(c == (lane < 9 ? lane : 77));

  if (lane % 4) asm volatile("exit;");
  atomicAdd(survivors, 1);
}

int main() {
  RUN(arithmetic, 1, 32);
  RUN(carries, 1, 32);
  RUN(bits, 1, 32);
  RUN(video, 1, 32);
  RUN(comparisons, 1, 32);
  unsigned *survivors = shared_array<unsigned>(1);
  RUN(forms, 1, 64, survivors);
  CHECK_EQ(*survivors, 16u);
  return check_result();
}
