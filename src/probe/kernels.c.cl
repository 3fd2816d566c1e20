// The accelerator kernels, written once for OpenCL, CUDA and HIP. OpenCL and HIP compile this text at run time. For
// CUDA, make-ptx.sh turns it into the two .ptx files, which the driver compiles. It includes no header and no barrier.
// Every kernel has the same parameters: the buffers a, b and out, and the numbers x, y and z. gpu.h has the constants
// that the host must agree on.

#if defined(__OPENCL_VERSION__)
#define KERNEL_HEAD __kernel void
#define GLOBAL __global
#define GROUP ((uint)get_group_id(0))
#define LANE ((uint)get_local_id(0))
#define FMA_FP32 fma
#define FMA_FP64 fma
#define FROM_FP16(values, index) vload_half(index, (GLOBAL const half *)(values))
#define FROM_BITS as_float
#else
typedef __SIZE_TYPE__ size_t;
typedef unsigned uint;
typedef unsigned short ushort;
#define GLOBAL
#define FMA_FP32 __builtin_fmaf
#define FMA_FP64 __builtin_fma
#define FROM_FP16(values, index) ((float)((const _Float16 *)(values))[index])
#define FROM_BITS(bits) __builtin_bit_cast(float, bits)
#define HAS_FP64
#endif

#if defined(__CUDA__) || defined(__HIP__)
#define KERNEL_HEAD extern "C" __attribute__((global)) void
#endif
#if defined(__HIP__)
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define LANE __builtin_amdgcn_workitem_id_x()
#elif defined(__CUDA__)
#define GROUP ((uint)__nvvm_read_ptx_sreg_ctaid_x())
#define LANE ((uint)__nvvm_read_ptx_sreg_tid_x())
#endif

#define KERNEL(name) KERNEL_HEAD name(GLOBAL uint *a, GLOBAL uint *b, GLOBAL uint *out, uint x, uint y, uint z)
#ifdef __OPENCL_VERSION__
#define PASTE(type, width) type##width
#define VECTOR_OF(type, width) PASTE(type, width)
#else
#define VECTOR_OF(type, width) type __attribute__((ext_vector_type(width)))
#endif

// A group moves one 8 KiB tile at a time. A GPU wants neighbouring lanes on neighbouring addresses and scalar
// arithmetic; a CPU wants each work-item to walk on its own, in its widest vectors.
#ifdef CPU_VECTOR_FLOATS
#define GROUP_LANES 1
#define LOAD_WORDS CPU_VECTOR_FLOATS
typedef VECTOR_OF(float, CPU_VECTOR_FLOATS) Fp32;
#ifdef HAS_FP64
typedef VECTOR_OF(double, CPU_VECTOR_DOUBLES) Fp64;
#endif
#define FIRST(value) (value).x
#else
#define GROUP_LANES 128
#define LOAD_WORDS 4
typedef float Fp32;
#ifdef HAS_FP64
typedef double Fp64;
#endif
#define FIRST(value) (value)
#endif

typedef VECTOR_OF(uint, LOAD_WORDS) Load;
#define TILE_LOADS (2048 / LOAD_WORDS)
#define LINK_WORDS 32
#define THREAD (GROUP * GROUP_LANES + LANE)

#ifndef MATRIX_UNITS_ONLY

KERNEL(probe_empty) {}

// Fills tile GROUP of `out` with noise, which no memory system can compress. The first word of each 128 bytes links to
// another of the first x such lines (a power of two), in one scrambled cycle through them all.
KERNEL(probe_fill) {
  for (uint i = LANE; i < 2048; i += GROUP_LANES) {
    uint word = GROUP * 2048 + i;
    uint link = ((word / LINK_WORDS * 1664525u + 1013904223u) & (x - 1)) * LINK_WORDS;
    out[word] = word % LINK_WORDS ? word * 2654435761u : link;
  }
}

// Each group reads y tiles of the x in `a`, in a ring from tile z on.
KERNEL(probe_read) {
  uint tile = (z + GROUP * y) % x;
  Load sums[4] = {(Load)(0), (Load)(0), (Load)(0), (Load)(0)};
#pragma unroll 1
  for (uint step = 0; step < y; step++) {
    GLOBAL const Load *from = (GLOBAL const Load *)a + (size_t)tile * TILE_LOADS + LANE;
#pragma unroll
    for (uint i = 0; i < TILE_LOADS / GROUP_LANES; i++) sums[i % 4] += from[i * GROUP_LANES];
    tile = tile + 1 == x ? 0 : tile + 1;
  }
  // The store keeps the loads alive. It next to never happens, and depends on every word.
  union {
    Load vector;
    uint words[LOAD_WORDS];
  } all;
  all.vector = sums[0] + sums[1] + sums[2] + sums[3];
  uint total = 0;
#pragma unroll
  for (uint i = 0; i < LOAD_WORDS; i++) total += all.words[i];
  if (total == 0x9e3779b9u) *out = total;
}

// As probe_read, writing each tile to the same place in `out`.
KERNEL(probe_copy) {
  uint tile = (z + GROUP * y) % x;
#pragma unroll 1
  for (uint step = 0; step < y; step++) {
    size_t first = (size_t)tile * TILE_LOADS + LANE;
#pragma unroll 1
    for (uint i = 0; i < TILE_LOADS; i += 4 * GROUP_LANES) {
      Load held[4];
#pragma unroll
      for (uint j = 0; j < 4; j++) held[j] = ((GLOBAL const Load *)a)[first + i + j * GROUP_LANES];
#pragma unroll
      for (uint j = 0; j < 4; j++) ((GLOBAL Load *)out)[first + i + j * GROUP_LANES] = held[j];
    }
    tile = tile + 1 == x ? 0 : tile + 1;
  }
}

// One thread follows x links of `a` from where out[y] says that the last chase stopped. The address depends on the
// lane, or AMD's compiler would load through the scalar cache.
KERNEL(probe_chase) {
  uint word = out[y] + LANE;
#pragma unroll 4
  for (uint i = 0; i < x; i++) word = a[word];
  out[y] = word;
}

// x times, 12 independent chains of 8 multiply-adds. y is 1, which the compiler cannot know.
#define PEAK_KERNEL(name, Scalar, Vector, multiply_add)                                                                \
  KERNEL(name) {                                                                                                       \
    Vector factor = (Vector)((Scalar)y * (Scalar)0.999f);                                                              \
    Vector sums[12];                                                                                                   \
    _Pragma("unroll") for (uint i = 0; i < 12; i++) sums[i] = ((GLOBAL const Vector *)a)[i] + (Scalar)LANE;            \
    _Pragma("unroll 1") for (uint step = 0; step < x; step++) {                                                        \
      _Pragma("unroll") for (uint i = 0; i < 96; i++) sums[i % 12] = multiply_add(sums[i % 12], factor, factor);       \
    }                                                                                                                  \
    _Pragma("unroll") for (uint i = 1; i < 12; i++) sums[0] += sums[i];                                                \
    if (FIRST(sums[0]) < 0) *(GLOBAL Vector *)out = sums[0];                                                           \
  }
PEAK_KERNEL(probe_peak_fp32, float, Fp32, FMA_FP32)
#ifdef HAS_FP64
PEAK_KERNEL(probe_peak_fp64, double, Fp64, FMA_FP64)
#endif

// out[x][y] = a[x][z] b[z][y], an element a thread, summed in fp32 in the order of k.
#define FROM_FP32(values, index) FROM_BITS((values)[index])
#define FROM_BF16(values, index) FROM_BITS((uint)((GLOBAL const ushort *)(values))[index] << 16)
#define MATMUL_KERNEL(name, widen)                                                                                     \
  KERNEL(name) {                                                                                                       \
    if (THREAD >= x * y) return;                                                                                       \
    uint row = THREAD / y, column = THREAD % y;                                                                        \
    float sum = 0;                                                                                                     \
    _Pragma("unroll 1") for (uint k = 0; k < z; k++) {                                                                 \
      sum = FMA_FP32(widen(a, row * z + k), widen(b, k * y + column), sum);                                            \
    }                                                                                                                  \
    ((GLOBAL float *)out)[THREAD] = sum;                                                                               \
  }
MATMUL_KERNEL(probe_matmul_fp32, FROM_FP32)
MATMUL_KERNEL(probe_matmul_fp16, FROM_FP16)
MATMUL_KERNEL(probe_matmul_bf16, FROM_BF16)

#endif

// The 16-bit peaks are those of the matrix units: x times, 8 independent instructions of 128 FLOPs a lane.
typedef VECTOR_OF(float, 4) Sums;
#define MATRIX_KERNEL(name, multiply_add)                                                                              \
  KERNEL(name) {                                                                                                       \
    uint operand = 0x2c002c00u + y * LANE;                                                                             \
    Sums sums[8];                                                                                                      \
    _Pragma("unroll") for (uint i = 0; i < 8; i++) sums[i] = (float)i;                                                 \
    _Pragma("unroll 1") for (uint step = 0; step < x; step++) {                                                        \
      _Pragma("unroll") for (uint i = 0; i < 8; i++) multiply_add(sums[i], operand);                                   \
    }                                                                                                                  \
    _Pragma("unroll") for (uint i = 1; i < 8; i++) sums[0] += sums[i];                                                 \
    if (sums[0].x < 0) *(Sums *)out = sums[0];                                                                         \
  }

#if defined(__CUDA__) && defined(MATRIX_UNITS_ONLY)
#define MMA(type, sum, operand)                                                                                        \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                                          \
               "{%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"                                                 \
               : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)                                                    \
               : "r"(operand))
#define MMA_FP16(sum, operand) MMA("f16", sum, operand)
#define MMA_BF16(sum, operand) MMA("bf16", sum, operand)
#elif defined(__HIP__) && (defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__))
typedef VECTOR_OF(uint, 2) TwoWords; // older compilers take a vector type only from a typedef
typedef VECTOR_OF(_Float16, 4) FourFp16;
typedef VECTOR_OF(short, 4) FourBf16;
#define FOUR(type, operand) __builtin_bit_cast(type, (TwoWords)(operand))
#define MMA_FP16(sum, operand)                                                                                         \
  sum = __builtin_amdgcn_mfma_f32_16x16x16f16(FOUR(FourFp16, operand), FOUR(FourFp16, operand), sum, 0, 0, 0)
#define MMA_BF16(sum, operand)                                                                                         \
  sum = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(FOUR(FourBf16, operand), FOUR(FourBf16, operand), sum, 0, 0, 0)
#endif
#ifdef MMA_FP16
MATRIX_KERNEL(probe_peak_fp16, MMA_FP16)
MATRIX_KERNEL(probe_peak_bf16, MMA_BF16)
#endif
