// Checks for device code, in CUDA or HIP. EXPECT notes its line when it fails; RUN launches a kernel and reports.
#pragma once

#include <check.h>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif

#include <string.h>

enum { MOST_LINES = 512 };
__device__ char outcomes[2][MOST_LINES]; // whether a line has passed, and whether it has failed
__device__ unsigned long long hidden_zeros[64];

#define EXPECT(...) (outcomes[!(__VA_ARGS__)][__LINE__] = 1)

// `value`, in a way that the compiler cannot fold and that may differ between lanes.
template <class Value> __device__ Value V(Value value) {
  unsigned long long bits = 0;
  memcpy(&bits, &value, sizeof value);
  bits ^= hidden_zeros[threadIdx.x % 64];
  memcpy((void *)&value, &bits, sizeof value);
  return value;
}

// Tells the two zeros apart, and takes any NaN for any other.
template <class Real> __host__ __device__ bool same(Real a, Real b) {
  return a != a ? b != b : a == b && std::signbit(a) == std::signbit(b);
}

inline void report_expectations(const char *kernel) {
  char seen[2][MOST_LINES];
  CHECK_OK(API(GetLastError)());
  CHECK_OK(API(DeviceSynchronize)());
  CHECK_OK(API(MemcpyFromSymbol)(seen, outcomes, sizeof seen));
  CHECK(memchr(seen, 1, sizeof seen) != nullptr);
  for (int line = 0; line < MOST_LINES; line++)
    if (check_fails(!seen[1][line])) printf("%s: the expectation at line %d failed\n", kernel, line);
  memset(seen, 0, sizeof seen);
  CHECK_OK(API(MemcpyToSymbol)(outcomes, seen, sizeof seen));
}

#define RUN(kernel, grid, block, ...) (kernel<<<grid, block>>>(__VA_ARGS__), report_expectations(#kernel))

// Zeroed memory that both sides may touch, for the life of the program.
template <class Value> Value *shared_array(size_t count) {
  Value *values = nullptr;
  CHECK_OK(API(MallocManaged)(&values, count * sizeof(Value)));
  memset((void *)values, 0, count * sizeof(Value));
  return values;
}
