// cuRAND's sequences. The expected values are what cuRAND of CUDA 13.0 gives on the host.
// test-once
// test-case: sobol => 3 quasi-random generator \(Sobol\) is not supported
#include "check.h"

#include <curand_kernel.h>

template <class State> __global__ void draw(double *out) {
  const unsigned long long t = threadIdx.x;
  State state;
  curand_init(0x123456789abc * t, 1000003 * t * t * t * t, 77777 * t * t + t, &state);
  out += t * 10;
  *out++ = curand(&state);
  *out++ = curand_uniform(&state);
  *out++ = curand_uniform_double(&state);
  for (int i = 0; i < 2; i++) {
    *out++ = 10 + curand_normal(&state);
    *out++ = 10 + curand_normal_double(&state);
  }
  *out++ = curand_log_normal(&state, 1, 0.5f);
  skipahead(1001, &state);
  *out++ = curand(&state);
  skipahead_sequence(3, &state);
  *out++ = curand(&state);
}

static void *memory;

template <class State> static void check_device(std::initializer_list<double> expected) {
  const double *got = (double *)memory + 37 * 10;
  draw<State><<<1, 40>>>((double *)memory);
  CHECK_OK(cudaDeviceSynchronize());
  for (double value : expected) CHECK_NEAR(*got++, value, 1e-5);
}

static curandGenerator_t generator_of(curandRngType_t type, bool on_host) {
  curandGenerator_t generator;
  CHECK_OK((on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type));
  CHECK_OK(curandSetPseudoRandomGeneratorSeed(generator, 7));
  CHECK_OK(curandSetGeneratorOffset(generator, 300001));
  return generator;
}

// Each generator goes through three requests, of which the last is of another kind.
static void check_host(curandRngType_t type, double bits_sum, double uniform, double normal, double normal_double) {
  curandGenerator_t generator = generator_of(type, false);
  double sum = 0;
  CHECK_OK(curandGenerate(generator, (unsigned *)memory, 10));
  CHECK_OK(curandGenerate(generator, (unsigned *)memory, 300002));
  CHECK_OK(cudaDeviceSynchronize());
  for (int i = 0; i < 300002; i++) sum += ((unsigned *)memory)[i];
  CHECK_EQ(sum, bits_sum);
  CHECK_OK(curandGenerateUniform(generator, (float *)memory, 300004));
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_NEAR(((float *)memory)[300003], uniform, 1e-7);
  CHECK_OK(curandDestroyGenerator(generator));
  CHECK_EQ(curandGenerateSeeds(generator), CURAND_STATUS_NOT_INITIALIZED);

  generator = generator_of(type, true);
  CHECK_EQ(curandGenerateNormal(generator, (float *)memory, 9, 10, 2), CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  CHECK_OK(curandGenerateNormal(generator, (float *)memory, 10, 10, 2));
  CHECK_OK(curandGenerateNormal(generator, (float *)memory, 300002, 10, 2));
  CHECK_NEAR(((float *)memory)[300001], normal, 1e-5);
  CHECK_OK(curandGenerateNormalDouble(generator, (double *)memory, 300004, 10, 2));
  CHECK_NEAR(((double *)memory)[300003], normal_double, 1e-7);
}

int main(int argc, char **) {
  if (argc > 1) generator_of(CURAND_RNG_QUASI_SOBOL32, true);
  CHECK_OK(cudaMallocManaged(&memory, 300004 * sizeof(double)));
  check_device<curandState>(
      {1705453425, 0.0832428, 0.4445680, 11.027904, 9.715567, 9.732968, 11.305134, 2.150053, 1149467576, 1254673251});
  check_device<curandStatePhilox4_32_10_t>(
      {2339125619, 0.2429134, 0.5539944, 11.218503, 9.391652, 9.326403, 12.016897, 4.123604, 1940796076, 1571449786});
  check_device<curandStateMRG32k3a>(
      {4132515299, 0.9356973, 0.4267563, 10.042603, 8.344948, 10.515427, 10.461100, 3.195422, 3935164612, 2077849497});
  check_host(CURAND_RNG_PSEUDO_DEFAULT, 644630240914828, 0.71333396, 9.857462, 11.75505311);
  check_host(CURAND_RNG_PSEUDO_MRG32K3A, 643967874877309, 0.64450121, 10.228871, 11.60204702);
  check_host(CURAND_RNG_PSEUDO_PHILOX4_32_10, 644111250357961, 0.82079840, 11.044391, 7.94313683);
  return check_result();
}
