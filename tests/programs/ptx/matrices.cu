// PTX's matrix instructions. Each fragment is filled by the rule that the PTX manual gives for its shape.
#include "operands.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ int a_at(int row, int k) {
  return (row * 5 + k * 3 + row * k) % 13 - 6;
}

__device__ int b_at(int k, int column) {
  return (k * 7 + column * 2 + k / 3) % 7;
}

__device__ int group() {
  return threadIdx.x / 4;
}

__device__ int member() {
  return threadIdx.x % 4;
}

// Element i of this lane's part of A * B + 100.
__device__ int expected(int depth, int i) {
  int sum = 100;
  for (int k = 0; k < depth; k++) sum += a_at(group() + i / 2 * 8, k) * b_at(k, 2 * member() + i % 2);
  return sum;
}

template <class Element, class Value> __device__ unsigned word_of(Value value) {
  Element elements[4 / sizeof(Element)];
  for (unsigned i = 0; i < 4 / sizeof(Element); i++) elements[i] = Element(float(value(i)));
  unsigned word;
  memcpy(&word, elements, 4);
  return word;
}

#define MMA(shape, constraint, d, a, b)                                                                                \
  asm("mma.sync.aligned." shape " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                     \
      : constraint(d[0]), constraint(d[1]), constraint(d[2]), constraint(d[3])                                         \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

template <class Element> struct Fragments {
  static constexpr int PER_WORD = 4 / sizeof(Element), DEPTH = 8 * PER_WORD;
  unsigned a[4], b[2];
  __device__ Fragments() {
    const int k = member() * PER_WORD;
    for (int r = 0; r < 4; r++)
      a[r] = word_of<Element>([&](int i) { return a_at(group() + r % 2 * 8, k + r / 2 * DEPTH / 2 + i); });
    for (int r = 0; r < 2; r++) b[r] = word_of<Element>([&](int i) { return b_at(k + r * DEPTH / 2 + i, group()); });
  }
};

__global__ void products() {
  float by_bfloat[4] = {100, 100, 100, 100}, by_tf32[4] = {100, 100, 100, 100};
  int by_bytes[4] = {100, 100, 100, 100};
  const Fragments<__nv_bfloat16> bfloats;
  const Fragments<float> floats;
  const Fragments<signed char> bytes;
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", by_bfloat, bfloats.a, bfloats.b);
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", by_tf32, floats.a, floats.b);
  MMA("m16n8k32.row.col.satfinite.s32.s8.u8.s32", "+r", by_bytes, bytes.a, bytes.b);
  for (int i = 0; i < 4; i++) {
    EXPECT(by_bfloat[i] == expected(16, i));
    EXPECT(by_tf32[i] == expected(8, i));
    EXPECT(by_bytes[i] == expected(32, i));
  }

  const Fragments<__half> halves;
  unsigned low, high;
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%5, %5};"
      : "=r"(low), "=r"(high)
      : "r"(halves.a[0]), "r"(halves.a[1]), "r"(halves.b[0]), "r"(0x56405640));
  EXPECT(low == word_of<__half>([](int i) { return expected(8, i); }));
  EXPECT(high == word_of<__half>([](int i) { return expected(8, 2 + i); }));

  double first, second;
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%4, %4};"
      : "=d"(first), "=d"(second)
      : D(a_at(group(), member())), D(b_at(member(), group())), D(100));
  EXPECT(first == expected(4, 0) && second == expected(4, 1));

  asm("mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc {%0, %1}, {%2}, {%3}, {%4, %4};"
      : "=r"(low), "=r"(high)
      : R(group()), R(group()), R(1));
  EXPECT(low == 1 + 4 * __popc(group() ^ 2 * member()) && high == 1 + 4 * __popc(group() ^ (2 * member() + 1)));
}

// As a GEMM does it: both matrices row by row in shared memory.
__global__ void through_shared_memory() {
  __shared__ __align__(16) __half a[16][24], b[16][8];
  __shared__ __align__(16) unsigned copy[8][4];
  const int lane = threadIdx.x;
  for (int i = lane; i < 256; i += 32) a[i / 16][i % 16] = float(a_at(i / 16, i % 16));
  for (int i = lane; i < 128; i += 32) b[i / 8][i % 8] = float(b_at(i / 8, i % 8));
  __syncwarp();
  unsigned left[4], right[2];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(left[0]), "=r"(left[1]), "=r"(left[2]), "=r"(left[3])
               : "r"(shared_address(&a[lane % 16][lane / 16 * 8])));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];"
               : "=r"(right[0]), "=r"(right[1])
               : "l"(b[lane % 16]));
  float sums[4] = {100, 100, 100, 100};
  MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", sums, left, right);
  for (int i = 0; i < 4; i++) EXPECT(sums[i] == expected(16, i));

  const unsigned untransposed = WORD("movmatrix.sync.aligned.m8n8.trans.b16" A, "r"(right[0]));
  EXPECT(untransposed == word_of<__half>([](int i) { return b_at(group(), 2 * member() + i); }));
  asm volatile("stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%0], {%1};" ::"r"(shared_address(copy[lane % 8])),
               "r"(right[0])
               : "memory");
  EXPECT(copy[group()][member()] == untransposed);
}

int main() {
  RUN(products, 1, 32);
  RUN(through_shared_memory, 1, 32);
  return check_result();
}
