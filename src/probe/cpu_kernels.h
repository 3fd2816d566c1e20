// The CPU's timed loops, one set for each instruction set.
#pragma once

#include "probe.h"

// Buffers are aligned to this and sizes are multiples of it.
enum { CPU_BLOCK_BYTES = 1024 };

typedef struct PeakKernel {
  const char *instruction;
  void (*run)(uint64_t iterations); // NULL when the CPU has no arithmetic in the type
  unsigned flops_per_iteration;
} PeakKernel;

typedef struct CpuKernels {
  const char *name;
  void (*read)(const char *data, uint64_t bytes, uint64_t passes);
  void (*copy)(void *to, const void *from, uint64_t bytes);
  PeakKernel peak[TYPE_COUNT];
} CpuKernels;

// The named set, or the widest for NULL. Fails when this CPU cannot run it.
CpuKernels cpu_kernels(const char *isa);

// The core's clock, from a chain of additions that take a cycle each.
uint64_t cpu_measure_clock_hz(void);

// Rows `first`, `first + step`, ... of the product, summed in the order of k.
void cpu_multiply_rows(const Product *product, unsigned first, unsigned step);
