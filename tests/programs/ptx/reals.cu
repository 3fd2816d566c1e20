// PTX's floating arithmetic and conversions.
// test-also: --cpu x86-64
#include "operands.h"

#include <float.h>
#include <limits.h>
#include <random>

__global__ void arithmetic() {
  EXPECT(FLOAT("add.f32 %0, %1, 0f3F800000;", F(2)) == 3 && DOUBLE("mul.f64 %0, %1, -2.5e-1;", D(2)) == -0.5);
  EXPECT(FLOAT("add.rp.f32" AB, F(1), F(1e-30)) == 1 + FLT_EPSILON && FLOAT("add.rn.f32" AB, F(1), F(1e-30)) == 1);
  EXPECT(DOUBLE("sub.rz.f64" AB, D(1), D(1e-30)) == 1 - DBL_EPSILON / 2);
  EXPECT(FLOAT("mul.rz.f32" AB, F(FLT_MAX), F(2)) == FLT_MAX && same(FLOAT("mul.rm.f32" AB, F(0), F(2)), 0.f));
  EXPECT(FLOAT("fma.rn.f32" ABC, F(1 + 0x1p-12), F(1 + 0x1p-12), F(-1)) == 0x1p-11f + 0x1p-24f);
  EXPECT(FLOAT("{ .reg .f32 t; mul.rn.f32 t, %1, %1; sub.rn.f32 %0, t, 1.0; }", F(1 + 0x1p-12)) == 0x1p-11f);
  EXPECT(FLOAT("add.sat.f32" AB, F(1), F(1)) == 1 && FLOAT("add.sat.f32" AB, F(NAN), F(1)) == 0);
  EXPECT(same(FLOAT("mul.ftz.f32" AB, F(-FLT_MIN), F(0.5)), -0.f) && FLOAT("mul.ftz.f32" AB, F(1e-40), F(1e30)) == 0);
  EXPECT(FLOAT("div.rz.f32" AB, F(1), F(3)) == 0x1.555554p-2f && FLOAT("div.full.f32" AB, F(1), F(4)) == 0.25f);
  EXPECT(FLOAT("div.approx.f32" AB, F(1e38), F(1e38)) == 0 && FLOAT("rcp.approx.ftz.f32" A, F(8)) == 0.125f);
  EXPECT(FLOAT("sqrt.rp.f32" A, F(2)) == 0x1.6a09e8p0f && DOUBLE("rsqrt.approx.f64" A, D(16)) == 0.25);
  EXPECT(FLOAT("ex2.approx.ftz.f32" A, F(3)) == 8 && FLOAT("lg2.approx.f32" A, F(8)) == 3);
  EXPECT(fabsf(FLOAT("sin.approx.f32" A, F(1)) - 0.841471f) + fabsf(FLOAT("cos.approx.f32" A, F(1)) - 0.540302f) <
         1e-5);
  EXPECT(fabsf(FLOAT("tanh.approx.f32" A, F(1)) - 0.761594f) < 1e-3);
  EXPECT(FLOAT("abs.f32" A, F(-2)) == 2 && same(DOUBLE("neg.f64" A, D(0)), -0.0));
  EXPECT(FLOAT("copysign.f32" AB, F(-1), F(5)) == -5);
  EXPECT(FLOAT("min.f32" AB, F(NAN), F(1)) == 1 && isnan(FLOAT("max.NaN.f32" AB, F(NAN), F(1))));
  EXPECT(same(FLOAT("min.f32" AB, F(0), F(-0.0)), -0.f) && FLOAT("max.xorsign.abs.f32" AB, F(-1), F(3)) == -3);
  EXPECT(HOLDS("testp.subnormal.f32 p, %1;", F(1e-40)) && !HOLDS("testp.finite.f64 p, %1;", D(INFINITY)));
  EXPECT(HOLDS("setp.ltu.f32 p, %1, 0.0;", F(NAN)) && !HOLDS("setp.ne.f32 p, %1, 0.0;", F(NAN)));
}

__global__ void narrow_arithmetic() {
  EXPECT(SHORT("add.f16" AB, H(0x3c00), H(0x4000)) == 0x4200 && SHORT("sub.f16" AB, H(0x7c00), H(0x7c00)) == 0x7fff);
  EXPECT(WORD("mul.f16x2" AB, R(0x40007bff), R(0xc2004000)) == 0xc6007c00);
  EXPECT(WORD("fma.rn.relu.f16x2" ABC, R(0x40004000), R(0xc0004000), R(0x3c003c00)) == 0x00004500);
  EXPECT(SHORT("add.ftz.f16" AB, H(1), H(1)) == 0 && SHORT("add.f16" AB, H(1), H(1)) == 2);
  // 1.5 * (1 + 1/128) is a tie, which an addend far beyond a double's digits decides.
  EXPECT(SHORT("fma.rn.bf16" ABC, H(0x3fc0), H(0x3f81), H(0x8080)) == 0x3fc1);
  EXPECT(SHORT("fma.rn.bf16" ABC, H(0x3fc0), H(0x3f81), H(0)) == 0x3fc2);
  EXPECT(WORD("max.bf16x2" AB, R(0x3f807fff), R(0x4000bf80)) == 0x4000bf80);
  EXPECT(WORD("neg.f16x2" A, R(0x3c00c000)) == 0xbc004000 && WORD("ex2.approx.f16x2" A, R(0x42000000)) == 0x48003c00);
  EXPECT(WORD("set.lt.f16x2.f16x2" AB, R(0x3c004000), R(0x40003c00)) == 0x3c000000);
  EXPECT(WORD("set.lt.u32.f16x2" AB, R(0x3c004000), R(0x40003c00)) == 0xffff0000);
  EXPECT(HOLDS("setp.lt.f16x2 q|p, %1, %2;", R(0x3c004000), R(0x40003c00)));
}

__global__ void conversions() {
  EXPECT(INT("cvt.s32.s8" A, R(0x180)) == -128 && INT("cvt.s8.s32" A, R(0x180)) == -128);
  EXPECT(WORD("cvt.sat.u8.s32" A, R(-5)) == 0 && INT("cvt.sat.s32.u64" A, L(-1)) == INT_MAX);
  EXPECT(LONG("cvt.u64.s16" A, H(-1)) == ~0ull && LONG("cvt.sat.u64.s64" A, L(-1)) == 0);
  EXPECT(INT("cvt.rni.s32.f32" A, F(2.5)) == 2 && INT("cvt.rmi.s32.f32" A, F(-0.1)) == -1);
  EXPECT(INT("cvt.rpi.s32.f64" A, D(1e20)) == INT_MAX && WORD("cvt.rzi.u32.f32" A, F(-3)) == 0);
  EXPECT(INT("cvt.rni.sat.s8.f32" A, F(-300)) == -128 && WORD("cvt.rzi.u16.f16" A, H(0x7c00)) == 0xffff);
  EXPECT(INT("cvt.rzi.s32.f32" A, F(NAN)) == 0 && LONG("cvt.rzi.s64.f32" A, F(NAN)) == 1ull << 63);
  EXPECT(FLOAT("cvt.rz.f32.s32" A, R(INT_MAX)) == 0x1.fffffep30f && FLOAT("cvt.rn.f32.u32" A, R(-1)) == 0x1p32f);
  EXPECT(FLOAT("cvt.rp.f32.u64" A, L((1ull << 63) + 1)) == 0x1.000002p63f);
  EXPECT(DOUBLE("cvt.rm.f64.s64" A, L(-(1ll << 60) - 1)) == -0x1.0000000000001p60);
  EXPECT(SHORT("cvt.rn.f16.s32" A, R(2049)) == 0x6800 && SHORT("cvt.rz.f16.u32" A, R(1 << 20)) == 0x7bff);
  EXPECT(FLOAT("cvt.rni.f32.f32" A, F(3.5)) == 4 && FLOAT("cvt.sat.f32.f32" A, F(-2)) == 0);
  EXPECT(FLOAT("cvt.rz.f32.f64" A, D(1e300)) == FLT_MAX && FLOAT("cvt.rp.f32.f64" A, D(1e-300)) == 0x1p-149f);
  EXPECT(FLOAT("cvt.f32.f16" A, H(1)) == 0x1p-24f && FLOAT("cvt.f32.bf16" A, H(0xc040)) == -3);
  EXPECT(SHORT("cvt.rn.f16.f64" A, D(1 + 0x1p-11 + 0x1p-40)) == 0x3c01);
  EXPECT(WORD("cvt.rn.f16x2.f32" AB, F(1), F(-2)) == 0x3c00c000);
  EXPECT(WORD("cvt.rn.relu.bf16x2.f32" AB, F(NAN), F(-2)) == 0x7fff0000);
  EXPECT(SHORT("cvt.rn.satfinite.f16.f32" A, F(-INFINITY)) == 0xfbff &&
         SHORT("cvt.rz.f16.f32" A, F(INFINITY)) == 0x7c00);
  EXPECT(WORD("cvt.rna.tf32.f32" A, F(1 + 0x1p-11)) == 0x3f802000);
  EXPECT(SHORT("cvt.rn.satfinite.e4m3x2.f32" AB, F(1000), F(-0x1p-9)) == 0x7e81);
  EXPECT(SHORT("cvt.rn.satfinite.e5m2x2.f16x2" A, R(0x7c003e80)) == 0x7b3e);
  EXPECT(WORD("cvt.rn.f16x2.e4m3x2" A, H(0xfe01)) == 0xdf001800 && WORD("cvt.rn.f16x2.e4m3x2" A, H(0x7f)) == 0x7fff);
  EXPECT(WORD("cvt.rn.f16x2.e5m2x2" A, H(0xfc01)) == 0xfc000100);
  EXPECT(WORD("cvt.pack.sat.s16.s32" AB, R(99999), R(-2)) == 0x7ffffffe);
  EXPECT(WORD("cvt.pack.sat.u8.s32.b32" ABC, R(300), R(-2), R(0x1234)) == 0x1234ff00);
}

// Each rounded value is the neighbour that its mode names, and the quick way to the nearest agrees with the general
// one.
__global__ void roundings(const float *samples) {
  const float x = samples[blockIdx.x * blockDim.x + threadIdx.x];
  const unsigned short down = SHORT("cvt.rm.f16.f32" A, F(x)), up = SHORT("cvt.rp.f16.f32" A, F(x));
  const float below = FLOAT("cvt.f32.f16" A, H(down)), above = FLOAT("cvt.f32.f16" A, H(up));
  EXPECT(below <= x && x <= above && abs(up - down) == (below != x));
  EXPECT(SHORT("cvt.rz.f16.f32" A, F(x)) == (x < 0 ? up : down));
  EXPECT(SHORT("cvt.rn.f16.f32" A, F(x)) == SHORT("cvt.rn.f16.f64" A, D(x)));
  EXPECT(SHORT("cvt.rn.bf16.f32" A, F(x)) == SHORT("cvt.rn.bf16.f64" A, D(x)));
  EXPECT(SHORT("cvt.rz.bf16.f32" A, F(x)) == __float_as_uint(x) >> 16);
}

int main() {
  RUN(arithmetic, 1, 32);
  RUN(narrow_arithmetic, 1, 32);
  RUN(conversions, 1, 32);
  enum { SAMPLES = 1 << 16 };
  float *samples = shared_array<float>(SAMPLES);
  std::mt19937 random(1);
  for (int i = 0; i < SAMPLES; i++) // few digits, so that many are ties
    samples[i] = ldexpf(int(random() % 16384) - 8192, int(random() % 50) - 42);
  RUN(roundings, SAMPLES / 64, 64, samples);
  return check_result();
}
