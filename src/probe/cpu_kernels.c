// The x86 loops are assembly, so that what is timed does not depend on the compiler or its flags. The portable ones
// let the probe build on the Arm hosts of GPU machines.
#include "cpu_kernels.h"

#include "host.h"

#include <stdlib.h>
#include <string.h>

// Enough independent sums to hide the latency of two multiply-add pipes, and few enough for 16 registers.
enum { CHAINS = 12 };

typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(16)));

static void read_portable(const char *data, uint64_t bytes, uint64_t passes) {
  const volatile Floats *end = (const volatile Floats *)(data + bytes);
  for (; passes; passes--)
    for (const volatile Floats *at = (const volatile Floats *)data; at < end; at += 4) {
      Floats loaded[] = {at[0], at[1], at[2], at[3]};
      (void)loaded;
    }
}

static void copy_portable(void *to, const void *from, uint64_t bytes) {
  memcpy(to, from, bytes);
}

#define PORTABLE_PEAK(name, Vector)                                                                                    \
  static void name(uint64_t iterations) {                                                                              \
    volatile Vector opaque = {1, 1};                                                                                   \
    Vector factor = opaque / 2;                                                                                        \
    Vector sums[CHAINS];                                                                                               \
    for (int i = 0; i < CHAINS; i++) sums[i] = opaque;                                                                 \
    for (; iterations; iterations--) {                                                                                 \
      _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * factor + factor;                   \
    }                                                                                                                  \
    for (int i = 0; i < CHAINS; i++) opaque = sums[i];                                                                 \
  }
PORTABLE_PEAK(fp32_portable, Floats)
PORTABLE_PEAK(fp64_portable, Doubles)

static const CpuKernels portable = {
    "portable",
    read_portable,
    copy_portable,
    {[TYPE_FP32] = {"c", fp32_portable, CHAINS * 8}, [TYPE_FP64] = {"c", fp64_portable, CHAINS * 4}},
};

#ifdef __x86_64__
#define VECTOR_REGISTERS                                                                                               \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",  \
      "xmm14", "xmm15"
#define FOR_8(instructions) ".irp i,0,1,2,3,4,5,6,7\n" instructions "\n.endr\n"
#define FOR_CHAINS(instructions) ".irp i,0,1,2,3,4,5,6,7,8,9,10,11\n" instructions "\n.endr\n"

// clang-format off
#define X86_READ(name, reg, width)                                                                                     \
  static void name(const char *data, uint64_t bytes, uint64_t passes) {                                                \
    const char *at = NULL;                                                                                             \
    __asm__ volatile("2: mov %[data], %[at]\n"                                                                         \
                     ".p2align 6\n1:\n"                                                                                \
                     FOR_8("vmovaps \\i*" #width "(%[at]), %%" #reg "\\i")                                             \
                     "add $8*" #width ", %[at]\n cmp %[end], %[at]\n jb 1b\n"                                          \
                     "dec %[passes]\n jnz 2b\n vzeroupper"                                                             \
                     : [at] "=&r"(at), [passes] "+&r"(passes)                                                          \
                     : [data] "r"(data), [end] "r"(data + bytes)                                                       \
                     : VECTOR_REGISTERS, "cc", "memory");                                                              \
  }

// Streaming stores: an ordinary one would first read its line, traffic that the count leaves out.
#define X86_COPY(name, reg, width)                                                                                     \
  static void name(void *to, const void *from, uint64_t bytes) {                                                       \
    __asm__ volatile(".p2align 6\n1:\n"                                                                                \
                     FOR_8("vmovaps \\i*" #width "(%[from]), %%" #reg "\\i")                                           \
                     FOR_8("vmovntps %%" #reg "\\i, \\i*" #width "(%[to])")                                            \
                     "add $8*" #width ", %[from]\n add $8*" #width ", %[to]\n"                                         \
                     "sub $8*" #width ", %[bytes]\n jnz 1b\n sfence\n vzeroupper"                                      \
                     : [to] "+r"(to), [from] "+r"(from), [bytes] "+r"(bytes)                                           \
                     :                                                                                                 \
                     : VECTOR_REGISTERS, "cc", "memory");                                                              \
  }

// The operand's bits are a small normal number in every type, so that no sum overflows or goes subnormal.
#define X86_PEAK(name, instruction, reg)                                                                               \
  static void name(uint64_t iterations) {                                                                              \
    const uint32_t operand = 0x3c9d3c9d;                                                                               \
    __asm__ volatile("vbroadcastss %[operand], %%" #reg "14\n vmovaps %%" #reg "14, %%" #reg "15\n"                    \
                     FOR_CHAINS("vmovaps %%" #reg "14, %%" #reg "\\i")                                                 \
                     ".p2align 6\n1:\n"                                                                                \
                     FOR_CHAINS(#instruction " %%" #reg "14, %%" #reg "15, %%" #reg "\\i")                             \
                     "dec %[iterations]\n jnz 1b\n vzeroupper"                                                         \
                     : [iterations] "+r"(iterations)                                                                   \
                     : [operand] "m"(operand)                                                                          \
                     : VECTOR_REGISTERS, "cc");                                                                        \
  }
// clang-format on

X86_READ(read_avx2, ymm, 32)
X86_COPY(copy_avx2, ymm, 32)
X86_PEAK(fp32_avx2, vfmadd231ps, ymm)
X86_PEAK(fp64_avx2, vfmadd231pd, ymm)
X86_READ(read_avx512, zmm, 64)
X86_COPY(copy_avx512, zmm, 64)
X86_PEAK(fp32_avx512, vfmadd231ps, zmm)
X86_PEAK(fp64_avx512, vfmadd231pd, zmm)

static const CpuKernels avx2 = {
    "avx2",
    read_avx2,
    copy_avx2,
    {[TYPE_FP32] = {"vfmadd231ps", fp32_avx2, CHAINS * 16}, [TYPE_FP64] = {"vfmadd231pd", fp64_avx2, CHAINS * 8}},
};

static const CpuKernels avx512 = {
    "avx512",
    read_avx512,
    copy_avx512,
    {[TYPE_FP32] = {"vfmadd231ps", fp32_avx512, CHAINS * 32}, [TYPE_FP64] = {"vfmadd231pd", fp64_avx512, CHAINS * 16}},
};
#endif

CpuKernels cpu_kernels(const char *isa) {
  const CpuKernels *usable[3];
  size_t count = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) usable[count++] = &avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) usable[count++] = &avx2;
#endif
  usable[count++] = &portable;
  for (size_t i = 0; i < count; i++)
    if (!isa || strcmp(isa, usable[i]->name) == 0) return *usable[i];
  if (strcmp(isa, "avx512") != 0 && strcmp(isa, "avx2") != 0) fail("--isa is avx512, avx2 or portable, not '%s'", isa);
  fail_unsupported("this CPU has no %s; the widest it has is %s", isa, usable[0]->name);
}

// Both operands are registers, as some cores fold chains of constants away.
#if defined(__x86_64__)
#define ADD_CHAIN ".rept 100\n add %1, %0\n.endr"
#elif defined(__aarch64__)
#define ADD_CHAIN ".rept 100\n add %0, %0, %1\n.endr"
#endif

uint64_t cpu_measure_clock_hz(void) {
#ifdef ADD_CHAIN
  enum { TRIES = 1000, CHAINS_PER_TRY = 3000, ADDS_PER_CHAIN = 100 };
  uint64_t best_ns = UINT64_MAX;
  for (int try = 0; try < TRIES; try++) {
    uint64_t start = host_now_ns();
    register uint64_t sum = 0;
    for (int i = 0; i < CHAINS_PER_TRY; i++) __asm__ volatile(ADD_CHAIN : "+&r"(sum) : "r"(start) : "cc");
    best_ns = smaller(best_ns, host_now_ns() - start);
  }
  return (uint64_t)CHAINS_PER_TRY * ADDS_PER_CHAIN * 1000000000U / larger(best_ns, 1);
#else
  return 0;
#endif
}

static float widen(NumberType type, const void *values, size_t index) {
  uint32_t bits =
      type == TYPE_FP32 ? ((const uint32_t *)values)[index] : (uint32_t)((const uint16_t *)values)[index] << 16;
  if (type == TYPE_FP16) {
    uint32_t magnitude = bits >> 16 & 0x7fff;
    if (magnitude < 0x400) return (bits >> 31 ? -0x1p-24F : 0x1p-24F) * (float)magnitude;
    uint32_t exponent_bias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    bits = (bits & 0x80000000U) | ((magnitude << 13) + (exponent_bias << 23));
  }
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

void cpu_multiply_rows(const Product *product, unsigned first, unsigned step) {
  size_t n = product->n;
  float *b_row = allocate(n * sizeof(float));
  float *sums = allocate(product->m * n * sizeof(float)); // private, so that no two threads write one cache line
  for (size_t k = 0; k < product->k; k++) {
    for (size_t column = 0; column < n; column++) b_row[column] = widen(product->type, product->b, k * n + column);
    for (size_t row = first; row < product->m; row += step) {
      float a = widen(product->type, product->a, row * product->k + k);
      for (size_t column = 0; column < n; column++) sums[row * n + column] += a * b_row[column];
    }
  }
  for (size_t row = first; row < product->m; row += step)
    memcpy(product->c + row * n, sums + row * n, n * sizeof(float));
  free(sums);
  free(b_row);
}
