// Values of unusual types and in unusual places, and results that nothing on the host may change.
#include "parts/results.h"

#include <fenv.h>

// CUDA code reads memory through other types all the time.
__global__ void pun(int *out) {
  float *reals = (float *)(out + out[1000]);
  out[threadIdx.x] = 1;
  reals[threadIdx.x] = 2.0f;
  out[threadIdx.x] += 1;
}

struct Packed {
  unsigned low : 3, middle : 17;
  int high : 4;
  bool flag;
  short list[3];
} __attribute__((packed));

__global__ void bit_fields(int *out) {
  Packed all[5] = {};
  Packed &own = all[threadIdx.x % 5];
  own.low = threadIdx.x, own.middle = 1000 * threadIdx.x, own.high = -3, own.flag = threadIdx.x & 1;
  own.list[threadIdx.x % 3] = -9;
  all[out[1000]] = own;
  out[threadIdx.x] = all[0].low + all[0].middle + all[0].high + all[0].flag + all[0].list[0];
}

struct Table {
  char tag;
  long long entries[9];
};

// Each thread has its own copy of a parameter.
__global__ void change_parameter(int *out, Table table) {
  table.entries[threadIdx.x % 9] += threadIdx.x;
  out[threadIdx.x] = table.entries[threadIdx.x % 9] + table.entries[(threadIdx.x + 1) % 9] + table.tag;
}

__global__ void choose_memory(int *out) {
  __shared__ int tile[64];
  int first[4] = {}, second[4] = {};
  int *places[] = {&tile[threadIdx.x], &out[64 + threadIdx.x], &first[threadIdx.x / 16], &second[1]};
  tile[threadIdx.x] = 0;
  *places[threadIdx.x % 4] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x] + 2 * out[64 + threadIdx.x] + 3 * first[threadIdx.x / 16] + 4 * second[1];
}

__global__ void overlapping_copies(int *out) {
  char text[80];
  for (int i = 0; i < 80; i++) text[i] = i;
  __builtin_memmove(text + threadIdx.x % 7, text + 3, threadIdx.x);
  out[threadIdx.x] = text[threadIdx.x / 2 + threadIdx.x % 7];
}

struct Pair {
  double sum;
  char depth;
};

__host__ __device__ Pair odd_step(Pair, int *, bool);

__host__ __device__ Pair even_step(Pair pair, int *left, bool negate) {
  int own = *left - 1;
  return own < 0 ? pair : odd_step({pair.sum + (negate ? -own : own), char(pair.depth + 1)}, &own, !negate);
}

__host__ __device__ Pair odd_step(Pair pair, int *left, bool negate) {
  const Pair first = even_step(pair, left, negate), second = *left % 3 ? pair : even_step(first, left, !negate);
  return {first.sum + second.sum / 2, second.depth};
}

__host__ __device__ int mutual(int left) {
  const Pair pair = odd_step({0.5, 0}, &left, false);
  return int(pair.sum * 16) + pair.depth;
}

__global__ void mutual_recursion(int *out) {
  out[threadIdx.x] = mutual(threadIdx.x % 8);
}

__device__ int misalignment(int depth) {
  alignas(64) char bytes[3];
  const volatile size_t address = size_t(bytes);
  return address % 64 + (depth ? misalignment(depth - 1) : 0);
}

__global__ void aligned_in_recursion(int *out) {
  out[threadIdx.x] = misalignment(threadIdx.x % 3);
}

// Not safe since Volta, but common, and right on a GPU that keeps the warp together.
__global__ void volatile_scan(int *out) {
  __shared__ volatile int sums[32];
  sums[threadIdx.x] = 1;
  for (int distance = 1; distance < 32 + out[1000]; distance *= 2)
    if (threadIdx.x >= distance) sums[threadIdx.x] += sums[threadIdx.x - distance];
  out[threadIdx.x] = sums[threadIdx.x];
}

__global__ void wide_product(int *out) {
  const unsigned __int128 big = (unsigned __int128)(threadIdx.x + 1) << (60 + threadIdx.x);
  out[threadIdx.x] = int(big * 3 >> (60 + threadIdx.x)) + (double(big) == ldexp(threadIdx.x + 1.0, 60 + threadIdx.x));
}

__global__ void round_and_underflow(int *out) {
  const float one = 1 + out[1000], tiny = __int_as_float(6 + out[1000]);
  out[threadIdx.x] = __float_as_int(threadIdx.x % 2 ? tiny / (2 * one) : one + 0x1p-30f) + (one / (one - 1) < 0);
}

static void check_host_float_modes() {
  enum { FLUSH_SUBNORMALS = 0x8040 }; // as a program linked with -ffast-math starts
  fenv_t before;
  fegetenv(&before);
  fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_SUBNORMALS);
  const unsigned modes = __builtin_ia32_stmxcsr() >> 6;
  EXPECT(round_and_underflow, 1, 32, 32, i % 2 ? 3 : 0x3f800000);
  CHECK_EQ(__builtin_ia32_stmxcsr() >> 6, modes);
  fesetenv(&before);
}

int main() {
  EXPECT(pun, 1, 64, 64, 0x40000001);
  EXPECT(bit_fields, 1, 64, 64, i % 8 + 1000 * i - 3 + i % 2 - (i % 3 ? 0 : 9));
  int *changed = zeroed();
  change_parameter<<<2, 64>>>(changed, {7, {0, 10, 20, 30, 40, 50, 60, 70, 80}});
  check_each("change_parameter", changed, 64, [](int i) { return i % 9 * 10 + i + (i + 1) % 9 * 10 + 7; });
  EXPECT(choose_memory, 1, 64, 64, i % 4 + 1);
  EXPECT(overlapping_copies, 1, 64, 64, i ? i / 2 + 3 : 0);
  EXPECT(mutual_recursion, 1, 64, 64, mutual(i % 8));
  EXPECT(aligned_in_recursion, 1, 32, 32, 0);
  EXPECT(volatile_scan, 1, 32, 32, i + 1);
  EXPECT(wide_product, 1, 32, 32, 3 * (i + 1) + 1);
  check_host_float_modes();
  return check_result();
}
