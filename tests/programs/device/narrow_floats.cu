// half, bfloat16, fp8 and cuComplex.
// test-once
#include "expect.h"

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <climits>

__host__ __device__ unsigned bits(half x) {
  return __half_as_ushort(x);
}
__host__ __device__ unsigned bits(nv_bfloat16 x) {
  return __bfloat16_as_ushort(x);
}
__device__ half H(float x) {
  return V(x);
}
__device__ nv_bfloat16 B(float x) {
  return V(x);
}

__global__ void halves(half2 *sum) {
  EXPECT(bits(H(1)) == 0x3c00 && bits(H(65520)) == 0x7c00 && bits(H(0x1p-25f)) == 0 && bits(H(-NAN)) == 0x7fff);
  EXPECT(bits(__float2half_rz(V(1e6f))) == 0x7bff && bits(__float2half_rd(V(-1e-9f))) == 0x8001);
  EXPECT(bits(__double2half(V(1 + 0x1p-11 + 0x1p-40))) == 0x3c01 && bits(__int2half_ru(V(2049))) == 0x6801);
  EXPECT(__half2int_rn(H(2.5f)) == 2 && __half2short_rz(H(60000)) == SHRT_MAX && __half2uint_rd(H(-1)) == 0);
  EXPECT(H(2048) + H(1) == H(2048) && float(H(1) / H(3)) == 0x1.554p-2f && -H(2) < H(1) && int(H(3.9f)) == 3 &&
         (signed char)H(300) == 127 && bool(H(0.5f)));
  // Rounding to float first would make this a tie.
  EXPECT(bits(__hfma(H(17), H(121), H(0x1p-24f))) == 0x6805);
  EXPECT(__hadd_sat(H(0.75f), H(0.5f)) == H(1) && bits(__hfma_relu(H(-2), H(2), H(1))) == 0);
  EXPECT(__hmax(H(NAN), H(2)) == H(2) && __hisnan(__hmin_nan(H(NAN), H(2))) && bits(__hmin(H(0), H(-0.f))) == 0x8000);
  EXPECT(!__hne(H(NAN), H(1)) && __hneu(H(NAN), H(1)) && __hisinf(H(-1e9f)) == -1);
  EXPECT(hsqrt(H(9)) == H(3) && hexp2(H(3)) == H(8) && hrint(H(2.5f)) == H(2) && hrcp(H(4)) == H(0.25f));

  half2 a = __floats2half2_rn(V(1.f), 2), b = {H(3), H(-4)};
  float2 result = __half22float2(__hfma2(a, b, __lowhigh2highlow(a)));
  EXPECT(result.x == 5 && result.y == -7 && __high2float(__hcmadd(a, b, a)) == 4 && __low2float(a * b - a) == 2);
  EXPECT(__hlt2_mask(a, b) == 0xffff && !__hblt2(a, b) && __hgt2(a, b) == __floats2half2_rn(0, 1));
  EXPECT(__shfl_xor_sync(~0u, H(threadIdx.x), 1) == H(threadIdx.x ^ 1) && __ldg(&sum[1]).y == H(0));
  atomicAdd(sum, a);

  __shared__ half cells[32];
  volatile half *cell = &cells[threadIdx.x];
  *cell = H(6);
  half back = *cell;
  EXPECT(++back == H(7));
}

__global__ void bfloats(nv_bfloat16 *sum) {
  EXPECT(bits(B(1 + 0x1p-8f)) == 0x3f80 && bits(B(1 + 0x3p-8f)) == 0x3f82 && bits(B(NAN)) == 0x7fff);
  EXPECT(bits(__float2bfloat16_ru(V(1.001f))) == 0x3f81 && bits(__ll2bfloat16_rn(V((257ll << 32) + 1))) == 0x5381);
  EXPECT(bits(__hfma(B(7), B(37), B(-0x1p-40f))) == 0x4381 && B(256) + B(1) == B(256));
  EXPECT(__bfloat1622float2(__hmul2(__float2bfloat162_rn(V(3.f)), {B(2), B(4)})).y == 12 && half(B(1.5f)) == H(1.5f));
  atomicAdd(sum + threadIdx.x % 2, B(1));
}

__global__ void eight_bits() {
  EXPECT(__nv_fp8_e4m3(V(1.f)).__x == 0x38 && __nv_fp8_e4m3(V(-1e9f)).__x == 0xfe && __nv_fp8_e5m2(H(1)).__x == 0x3c);
  EXPECT(__nv_cvt_float_to_fp8(V(465.f), __NV_NOSAT, __NV_E4M3) == 0x7f);
  EXPECT(__nv_cvt_float_to_fp8(V(61440.f), __NV_NOSAT, __NV_E5M2) == 0x7c);
  EXPECT(float(__nv_fp8_e4m3(V(0x3p-10f))) == 0x1p-8f && int(__nv_fp8_e5m2(V(11))) == 12);
  EXPECT(float4(__nv_fp8x4_e4m3(make_float4(V(1.f), 2, 17, -4))).z == 16);
}

__global__ void complex_numbers() {
  cuFloatComplex a = make_cuFloatComplex(V(3.f), 4), b = make_cuComplex(1, V(-1.f));
  EXPECT(cuCabsf(a) == 5 && cuCrealf(cuCmulf(a, b)) == 7 && cuCimagf(cuCfmaf(a, b, cuConjf(a))) == -3);
  cuDoubleComplex huge = make_cuDoubleComplex(V(0x1p1000), 0x1p1000);
  EXPECT(cuCreal(cuCdiv(huge, huge)) == 1 && cuCimag(cuCdiv(cuComplexFloatToDouble(a), make_double2(0, 2))) == -1.5);
}

// Every finite value survives a round trip, and the point halfway to the next one goes to the even neighbour.
template <class Encode, class Decode> void check_encoding(unsigned largest, Encode encode, Decode decode) {
  for (unsigned code = 0; code < largest; code++) {
    double low = decode(code), high = decode(code + 1), middle = (low + high) / 2;
    CHECK(low < high && encode(low) == code && encode(middle) == code + code % 2);
    CHECK(encode(nextafter(middle, 0)) == code && encode(nextafter(middle, INFINITY)) == code + 1);
  }
}

int main() {
  half2 *half_sum = shared_array<half2>(2);
  RUN(halves, 2, 32, half_sum);
  CHECK(__low2float(*half_sum) == 64 && __high2float(*half_sum) == 128);
  nv_bfloat16 *bfloat_sum = shared_array<nv_bfloat16>(2);
  RUN(bfloats, 2, 32, bfloat_sum);
  CHECK(float(bfloat_sum[0]) == 32 && float(bfloat_sum[1]) == 32);
  RUN(eight_bits, 1, 32);
  RUN(complex_numbers, 1, 32);

  check_encoding(0x7bff, [](double x) { return bits(half(x)); }, __ushort_as_half);
  check_encoding(0x7f7f, [](double x) { return bits(nv_bfloat16(x)); }, __ushort_as_bfloat16);
  for (auto kind : {__NV_E4M3, __NV_E5M2})
    check_encoding(
        kind == __NV_E4M3 ? 0x7e : 0x7b, [=](double x) { return __nv_cvt_double_to_fp8(x, __NV_NOSAT, kind); },
        [=](unsigned code) { return half(__nv_cvt_fp8_to_halfraw(code, kind)); });
  return check_result();
}
