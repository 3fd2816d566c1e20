// hipBLAS and hipRAND are the same libraries under HIP's names.
// test-once
#include "check.h"

#include <hipblas/hipblas.h>
#include <hiprand/hiprand_kernel.h>

__global__ void draw(float *out) {
  hiprandState state;
  hiprand_init(5, threadIdx.x, 0, &state);
  out[threadIdx.x] = hiprand_uniform(&state);
}

int main() {
  float *numbers, dot;
  hiprandGenerator_t generator;
  hipblasHandle_t handle;
  CHECK_OK(hipMallocManaged(&numbers, 128 * sizeof(float)));
  CHECK_OK(hiprandCreateGenerator(&generator, HIPRAND_RNG_PSEUDO_DEFAULT));
  CHECK_OK(hiprandSetPseudoRandomGeneratorSeed(generator, 5));
  CHECK_OK(hiprandGenerateUniform(generator, numbers, 64));
  draw<<<1, 64>>>(numbers + 64);
  CHECK_OK(hipblasCreate(&handle));
  CHECK_OK(hipblasSdot(handle, 64, numbers, 1, numbers + 64, 1, &dot));
  double expected = 0;
  for (int i = 0; i < 64; i++) {
    CHECK_EQ(numbers[i], numbers[64 + i]);
    expected += numbers[i] * numbers[i];
  }
  CHECK(expected > 10);
  CHECK_NEAR(dot, expected, 1e-4);
  return check_result();
}
