// Lets a test program be CUDA or HIP.
#pragma once

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define ALL_LANES ~0ull
#define atomicAdd_block(address, value)                                                                                \
  __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)
#else
#define GPU(name) cuda##name
#define ALL_LANES ~0u
#endif

#include <stdio.h>
#include <stdlib.h>

using Mask = decltype(ALL_LANES);

#define REQUIRE(condition)                                                                                             \
  do {                                                                                                                 \
    if (!(condition)) exit(printf("FAILED at line %d\n", __LINE__));                                                   \
  } while (0)

// Zeroed device memory for the length of a statement or scope.
template <typename T = int> struct Zeros {
  T *data;
  explicit Zeros(size_t count = 1024) {
    (void)GPU(Malloc)(&data, count * sizeof(T));
    (void)GPU(Memset)(data, 0, count * sizeof(T));
    (void)GPU(DeviceSynchronize)();
  }
  ~Zeros() { (void)GPU(Free)(data); }
  operator T *() const { return data; }
  T at(size_t index) const {
    T value;
    (void)GPU(Memcpy)(&value, data + index, sizeof value, GPU(MemcpyDeviceToHost));
    return value;
  }
};
