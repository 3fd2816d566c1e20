// Integer, SIMD, conversion and rounding intrinsics.
// test-once
#include "expect.h"

#include <cfloat>
#include <climits>

__global__ void integers() {
  EXPECT(__popc(V(0xf0f1u)) == 9 && __popcll(V(~0ull)) == 64 && __ffs(V(0)) == 0 && __ffsll(V(1ll << 40)) == 41);
  EXPECT(__clz(V(0)) == 32 && __clz(V(-1)) == 0 && __clzll(V(1ll)) == 63 && __clzll(V(0ll)) == 64);
  EXPECT(__brev(V(0x80000006u)) == 0x60000001 && __brevll(V(2ull)) == 1ull << 62);
  EXPECT(__fns(V(0xaau), 2, 2) == 5 && __fns(V(0xaau), 6, -3) == 1 && __fns(V(0xaau), 2, 0) == ~0u);
  EXPECT(__byte_perm(V(0x33221100u), 0x77665544, V(0x4f13u)) == 0x44771133);
  EXPECT(__funnelshift_l(V(0xf0000000u), 1, 36) == 0x1f && __funnelshift_lc(V(7u), 1, 36) == 7);
  EXPECT(__funnelshift_r(V(0x10u), 0xf, 4) == 0xf0000001 && __funnelshift_rc(V(7u), 1, 40) == 1);
  EXPECT(__mul24(V(0x01ffffff), 5) == -5 && __umul24(V(0x01000003u), 5) == 15);
  EXPECT(__mulhi(V(-2), 3) == -1 && __umulhi(V(~0u), ~0u) == ~1u);
  EXPECT(__umul64hi(V(~0ull), ~0ull) == ~1ull && __mul64hi(V(LLONG_MIN), V(-6ll)) == 3 && __mul64hi(V(-1ll), 1) == -1);
  EXPECT(__hadd(V(INT_MAX), INT_MAX - 1) == INT_MAX - 1 && __rhadd(V(-3), 0) == -1 && __urhadd(V(~0u), 0) == 1u << 31);
  EXPECT(__sad(V(INT_MIN), INT_MAX, 2) == 1 && __usad(V(3u), 10, 1) == 8);
  EXPECT(__dp4a(V(0x01ff0280), 0x02020202, 5) == -247 && __dp4a(V(0x01ff0280u), 0x02020202u, 5u) == 777);
  EXPECT(__dp2a_hi(V(0x0003ffff), 0x02ff0000, 1) == 8 && __dp4a(make_char4(V(1), 2, 3, 4), char4{1, 1, 1, -1}, 0) == 2);
}

__global__ void packed() {
  unsigned a = V(0x7f80ff01u), b = V(0x0180017fu);
  EXPECT(__vadd4(a, b) == 0x80000080 && __vaddss4(a, b) == 0x7f80007f && __vaddus4(a, b) == 0x80ffff80);
  EXPECT(__vsub2(a, b) == 0x7e00fd82 && __vsubss4(a, b) == 0x7e00fe82 && __vsubus4(a, b) == 0x7e00fe00);
  EXPECT(__vabs4(a) == 0x7f800101 && __vabsss4(a) == 0x7f7f0101 && __vneg2(a) == 0x808000ff &&
         __vnegss4(a) == 0x817f01ff);
  EXPECT(__vmaxs4(a, b) == 0x7f80017f && __vmaxu4(a, b) == 0x7f80ff7f && __vmins2(a, b) == 0x0180ff01);
  EXPECT(__vavgs4(a, 0) == 0x40c0ff01 && __vavgu4(a, 0) == 0x40408001 && __vhaddu4(a, 0) == 0x3f407f00);
  EXPECT(__vabsdiffs4(a, b) == 0x7e00027e && __vsadu4(a, b) == 0x1fa && __vsads2(a, b) == 0x7e00 + 0x27e);
  EXPECT(__vcmpeq4(a, b) == 0x00ff0000 && __vcmplts4(a, b) == 0x0000ffff && __vsetgeu4(a, b) == 0x01010100);
  EXPECT(__vimax3_s32_relu(V(-1), -2, -3) == 0 && __viaddmin_u16x2(a, b, 0x9000ffff) == 0x81000080);
  bool high, low;
  EXPECT(__vibmax_s16x2(a, b, &high, &low) == 0x7f80017f && high && !low);
}

__global__ void conversions() {
  EXPECT(int(V(3e9f)) == INT_MAX && int(V(NAN)) == 0 && unsigned(V(-1.f)) == 0 && (long long)V(-1e30) == LLONG_MIN);
  EXPECT(__float2int_rn(V(2.5f)) == 2 && __float2int_ru(V(2.1f)) == 3 && __float2int_rd(V(-2.1f)) == -3);
  EXPECT(__float2uint_rz(V(1e10f)) == UINT_MAX && __double2ull_rn(V(3.5)) == 4 && __double2int_rz(V(-2.9)) == -2);
  EXPECT(__float2ll_rn(V(NAN)) == LLONG_MIN && __double2int_rn(V(double(NAN))) == INT_MIN);
  EXPECT(__int2float_rd(V(INT_MAX)) == 0x1.fffffep30f && __int2float_ru(V(0x1000001)) == 0x1000002);
  EXPECT(__int2float_rz(V(-0x1000003)) == -0x1000002 && __int2float_rd(V(-0x1000001)) == -0x1000002);
  EXPECT(__ull2float_rz(V(~0ull)) == 0x1.fffffep63f && __ull2double_ru(V(~0ull)) == 0x1p64);
  EXPECT(__ll2double_rd(V(LLONG_MIN)) == -0x1p63 && __uint2float_ru(V(0u)) == 0);
  EXPECT(__double2float_rz(V(1e300)) == FLT_MAX && __double2float_ru(V(1e-300)) == 0x1p-149f);
  EXPECT(__double2float_rd(V(0.1)) < 0.1 && __double2float_ru(V(0.1)) == 0.1f &&
         same(__double2float_ru(V(-1e-300)), -0.f));
  EXPECT(__float_as_int(V(1.f)) == 0x3f800000 && __uint_as_float(V(0xc0000000u)) == -2);
  EXPECT(__hiloint2double(__double2hiint(V(-0.1)), __double2loint(V(-0.1))) == -0.1);
}

__global__ void rounding() {
  float one = V(1.f), tiny = V(0x1p-60f);
  EXPECT(__fadd_ru(one, tiny) == 1 + FLT_EPSILON && __fadd_rd(one, tiny) == 1 &&
         __fsub_rz(one, tiny) == 0x1.fffffep-1f);
  EXPECT(same(__fsub_rd(one, one), -0.f) && same(__fmul_rd(one, 0), 0.f) && same(__fmul_ru(-one, 0), -0.f));
  EXPECT(__fmul_rz(V(FLT_MAX), 2) == FLT_MAX && __fmul_ru(tiny, 0x1p-120f) == 0x1p-149f);
  EXPECT(__fdiv_rd(one, 3) == 0x1.555554p-2f && __frcp_ru(V(3.f)) == 0x1.555556p-2f);
  EXPECT(__fsqrt_rd(V(2.f)) == 0x1.6a09e6p0f && __fsqrt_ru(V(2.f)) == 0x1.6a09e8p0f && __frsqrt_rn(V(4.f)) == 0.5f);
  EXPECT(__dadd_ru(one, tiny) == 1 + DBL_EPSILON && __fma_rd(-tiny, tiny, one) < 1 && __fmaf_rn(one, 2, 3) == 5);
  EXPECT(__ddiv_ru(one, 3) > __ddiv_rz(one, 3) && __dsqrt_rd(V(2.)) == 0x1.6a09e667f3bccp0);
  EXPECT(one + tiny == 1); // the mode is back to nearest
}

int main() {
  RUN(integers, 1, 32);
  RUN(packed, 1, 32);
  RUN(conversions, 1, 32);
  RUN(rounding, 1, 32);
  return check_result();
}
