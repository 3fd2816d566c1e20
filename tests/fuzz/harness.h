// The fixed part of a generated program. It includes the program's kernels twice, for the device and for the host, runs
// both on the same input and compares every byte of output.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma clang diagnostic ignored "-Weverything"

#ifdef __HIP__
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using Mask = u64;

template <typename T, int count, int alignment> struct alignas(alignment) Fields {
  T fields[count];
};
using Bytes3 = Fields<u8, 3, 1>;
using Bytes4 = Fields<i8, 4, 4>;
using Shorts8 = Fields<u16, 4, 8>;
using Words12 = Fields<u32, 3, 4>;
using Words16 = Fields<u32, 4, 16>;
using Longs16 = Fields<u64, 2, 16>;

constexpr int REACH = 65536; // how far from `in` an index may start, in elements
constexpr int INPUT_BYTES = 2 * 16 * (REACH + 1024);

struct Data {
  char *in, *out;
  char **pointers; // the same two again
  int n, minus;    // in [0, 40] and [-40, 0]
  u32 edges[6];    // each a little below where some integer type wraps
};

struct Sides {
  unsigned x, y, z;
};

struct Case {
  const char *name;
  void (*kernel)(Data);
  Sides grid, block;
  unsigned out_bytes, seed;
};

#define THREAD i32((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define BLOCK i32(blockIdx.y *gridDim.x + blockIdx.x)
#define GLOBAL i32(BLOCK *blockDim.x *blockDim.y *blockDim.z + THREAD)
#define LANE (THREAD % warpSize)
#define WARP (THREAD / warpSize)
#define ALL (~Mask(0) >> (64 - warpSize))
#define FINISH return put(((u32 *)d.out)[GLOBAL], h)

namespace device {
#define KERNEL __global__
#define FUNCTION __device__
#define SHARED __shared__

// On AMD a mask would have to name exactly the active lanes, and ours may name some that have finished.
#ifdef __HIP__
#define AMONG(members, name, ...) __##name(__VA_ARGS__)
#define MEMBERS_OF(members, lanes) (members & lanes)
#else
#define AMONG(members, name, ...) __##name##_sync(members, __VA_ARGS__)
#define MEMBERS_OF(members, lanes) lanes
#endif

FUNCTION Mask ballot(Mask members, bool vote) {
  return MEMBERS_OF(members, AMONG(members, ballot, vote));
}

FUNCTION Mask match(Mask members, u32 value) {
  return MEMBERS_OF(members, AMONG(members, match_any, value));
}

// What an absent lane gives is undefined.
FUNCTION u32 shuffle(Mask members, u32 value, u32 source) {
  value = AMONG(members, shfl, value, source % warpSize);
  return ballot(members, true) >> source % warpSize & 1 ? value : 0;
}

#include "vocabulary.h"
#include PROGRAM
#undef KERNEL
#undef FUNCTION
#undef SHARED
} // namespace device

__global__ void read_warp_size(int *size) {
  *size = warpSize;
}

#ifndef __CUDA_ARCH__
#ifndef __HIP_DEVICE_COMPILE__
#pragma clang optimize off // quicker to compile, and safe from any fault that LLVM's passes share with the engine
#include "fibers.h"

namespace host {
#define KERNEL static
#define FUNCTION static
#define SHARED static
#include "vocabulary.h"
#include PROGRAM
} // namespace host

template <typename T> static T *allocate(size_t count) {
  void *memory = nullptr;
  if (API(MallocManaged)(&memory, count * sizeof(T))) abort();
  return static_cast<T *>(memory);
}

static Data make_data(const Case &test, char *in) {
  Data data = {in, allocate<char>(test.out_bytes), allocate<char *>(2)};
  data.pointers[0] = in;
  data.pointers[1] = data.out;
  memset(data.out, 0x5a, test.out_bytes);
  srandom(test.seed);
  data.n = random() % 41;
  data.minus = -(random() % 41);
  const u32 edges[] = {1u << 7, 1u << 15, 1u << 16, 1u << 31, 0, 1u << 31};
  for (int i = 0; i < 6; i++) data.edges[i] = edges[i] - 1 - random() % 70;
  return data;
}

static bool agrees(const Case &on_device, const Case &on_host, char *in) {
  Data got = make_data(on_device, in), expected = make_data(on_host, in);
  host::launch(on_host, expected);
  const Sides grid = on_device.grid, block = on_device.block;
  on_device.kernel<<<dim3(grid.x, grid.y), dim3(block.x, block.y, block.z)>>>(got);
  if (API(GetLastError)() || API(DeviceSynchronize)()) {
    printf("%s: the launch failed\n", on_device.name);
    exit(1);
  }
  if (memcmp(got.out, expected.out, on_device.out_bytes) == 0) return true;
  unsigned at = 0;
  while (got.out[at] == expected.out[at]) at++;
  printf("%s: word %u of the output is %08x, not %08x\n", on_device.name, at / 4, ((u32 *)got.out)[at / 4],
         ((u32 *)expected.out)[at / 4]);
  return false;
}

int main() {
  u32 *input = allocate<u32>(INPUT_BYTES / 4);
  read_warp_size<<<1, 1>>>((int *)input);
  if (API(DeviceSynchronize)()) abort();
  host::warpSize = *input;
  for (u32 i = 0, state = 1; i < INPUT_BYTES / 4; i++) {
    state = state * 1664525 + 1013904223;
    input[i] = state ^ state >> 15;
  }
  if (API(DeviceSetLimit)(API(LimitStackSize), 8192)) abort();
  bool passed = true;
  for (size_t i = 0; i < sizeof host::cases / sizeof(Case); i++)
    passed &= agrees(device::cases[i], host::cases[i], (char *)input + INPUT_BYTES / 2);
  puts(passed ? "PASS" : "FAIL");
  return !passed;
}
#endif
#endif
