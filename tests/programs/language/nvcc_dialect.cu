// What nvcc accepts, at most with a warning, and clang by itself does not.
// test-once
// test-no-output: error
#include "check.h"

#include <cinttypes>
#include <omp.h>

#if !defined(__NVCC__) || !defined(__CUDACC__) || __CUDACC_VER_MAJOR__ < 12
#error programs test for the compiler with these macros
#endif

#pragma nv_diag_suppress 177

static int host_only() {
  return 7;
}

// Calling the wrong side is only an error on the side that runs the call.
#pragma nv_exec_check_disable
template <typename F> __host__ __device__ int call(F function) {
  return function();
}
inline __host__ __device__ int never_called_on_the_device() {
  return host_only();
}

// No return statement.
__device__ int store(int *out, int value) {
  *out = value;
}

struct Pair {
  float a, b;
};

template <typename F> __global__ void apply(int *out, F function) {
  register int index = threadIdx.x;
  Pair narrowed = {index, 2.0 * index};
  store(out + index, function(narrowed.a + narrowed.b));
}

int main() {
  int *out, offset = 10;
  CHECK_OK(cudaMallocManaged(&out, 4 * sizeof(int)));
  apply<<<1, 4>>>(out, [=] __device__(float x) { return int(x) + offset; });
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(out[3], 19);

  CHECK_EQ(max(min(3, 4), 2), 3);
  CHECK_EQ(call(host_only) + never_called_on_the_device(), 14);
  int length = omp_get_max_threads() + 1;
  char text[length + 20];
  // clang-format off
  CHECK_EQ(snprintf(text, sizeof text, "%"PRId64, int64_t(123)), 3);
  // clang-format on
  return check_result();
}
