// gputwin-probe times real hardware and speaks the line protocol of docs/probe-protocol.md on its standard streams.
// It only runs what it is asked to and reads a counter; choosing sizes and fitting them is the job of src/measure.
// The folder needs libc alone, so that it can be copied to a GPU machine and built there:
//
//     cc -O2 -o gputwin-probe *.c -ldl -lpthread
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

enum { MAX_LEVELS = 5 };

typedef enum NumberType { TYPE_FP32, TYPE_FP64, TYPE_FP16, TYPE_BF16, TYPE_COUNT } NumberType;

// A cache, or main memory, and how much data makes a test stay in it.
typedef struct Level {
  char name[16];
  uint64_t capacity_bytes; // of one instance; 0 when the driver does not say
  uint64_t read_bytes;
  uint64_t chase_bytes; // a power of two
} Level;

typedef struct Description {
  char name[256];
  const char *backend;
  const char *variant; // which kernels run, where there is a choice
  unsigned units;      // hardware threads, SMs or CUs
  unsigned lanes;      // of a warp; 0 when there is none or it is unknown
  char architecture[32];
  uint64_t clock_hz;
  bool clock_measured;
  Level levels[MAX_LEVELS]; // nearest first; the last is main memory
  unsigned level_count;
  const char *instruction[TYPE_COUNT]; // what the peak of each type is taken with; NULL when there is none
} Description;

// What a request really did, which is its amount rounded to whole steps of the kernel, and how long that took.
typedef struct Timing {
  uint64_t work;
  uint64_t ns;
} Timing;

// c[m][n] = a[m][k] b[k][n], row-major. The operands hold the bits of `type`; the sums are fp32.
typedef struct Product {
  NumberType type;
  unsigned m, n, k;
  const void *a, *b;
  float *c;
} Product;

typedef struct Backend Backend;
struct Backend {
  Description description;
  Timing (*read)(Backend *self, unsigned level, uint64_t bytes);
  Timing (*copy)(Backend *self, uint64_t bytes); // in main memory; bytes read plus bytes written
  Timing (*chase)(Backend *self, unsigned level, uint64_t loads);
  Timing (*flops)(Backend *self, NumberType type, uint64_t flops);
  Timing (*launch)(Backend *self, uint64_t launches);
  uint64_t (*matmul)(Backend *self, const Product *product); // returns nanoseconds
  void (*close)(Backend *self);
};

typedef struct Settings {
  unsigned device;       // index among the back end's devices
  unsigned threads;      // 0: every CPU that the process may use
  const char *isa;       // NULL: the widest that the CPU has
  uint64_t memory_bytes; // working set in main memory; 0: well past the last cache
} Settings;

Backend *cpu_open(const Settings *settings);
Backend *opencl_open(const Settings *settings);
Backend *cuda_open(const Settings *settings);
Backend *hip_open(const Settings *settings);

// Answers requests until `bye` or the end of the input.
void serve(Backend *backend);

// Both end the current answer, and the process: `unsupported` for what this machine lacks, `error` for the rest.
_Noreturn void fail_unsupported(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Zeroed memory; never NULL.
void *allocate(size_t bytes);

// How many whole steps come nearest to `amount` from below; at least one.
static inline uint64_t steps_in(uint64_t amount, uint64_t step) {
  return amount < step ? 1 : amount / step;
}
static inline uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}
static inline uint64_t larger(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}
static inline uint64_t power_of_two_below(uint64_t value) {
  return (uint64_t)1 << (63 - __builtin_clzll(value | 1));
}
static inline size_t operand_bytes(NumberType type) {
  return type == TYPE_FP32 ? 4 : 2;
}
