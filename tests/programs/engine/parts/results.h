// A buffer that kernels write and the host checks, for CUDA and HIP.
#pragma once

#include "check.h"

#include <string.h>

#ifdef __HIP__
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif

template <typename T = int> T *zeroed(size_t count = 1024) {
  T *memory = nullptr;
  CHECK_OK(API(MallocManaged)(&memory, count * sizeof(T)));
  memset(memory, 0, count * sizeof(T));
  return memory;
}

template <typename Expected> void check_each(const char *name, const int *out, int count, Expected expected) {
  CHECK_OK(API(DeviceSynchronize)());
  for (int i = 0; i < count; i++) {
    if (out[i] == int(expected(i))) continue;
    printf("%s: element %d is %d, not %d\n", name, i, out[i], int(expected(i)));
    CHECK(false);
    return;
  }
}

// Launches kernel(out) on a zeroed buffer, whose first `count` elements must then equal `expected`, a function of i.
#define EXPECT(kernel, blocks, threads, count, expected)                                                               \
  do {                                                                                                                 \
    int *out = zeroed();                                                                                               \
    kernel<<<blocks, threads>>>(out);                                                                                  \
    check_each(#kernel, out, count, [&](int i) { return (void)i, (expected); });                                       \
  } while (0)
