// An ordinary CUDA program: a tiled matrix product in shared memory, checked against the host.
//
//   gputwin run examples/matmul.cu -- 1000
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

constexpr int TILE = 16;

// c = a * b, all n x n and stored by rows.
__global__ void multiply(const float *a, const float *b, float *c, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

static double largest_error(const std::vector<float> &a, const std::vector<float> &b, const std::vector<float> &c,
                            int n) {
  double largest = 0;
  for (int row = 0; row < n; row++) {
    std::vector<double> expected(n);
    for (int k = 0; k < n; k++)
      for (int column = 0; column < n; column++) expected[column] += double(a[row * n + k]) * b[k * n + column];
    for (int column = 0; column < n; column++) {
      double error = std::fabs(c[row * n + column] - expected[column]);
      if (std::isnan(error) || error > largest) largest = error;
    }
  }
  return largest;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 512;
  if (n < 1 || n > 16384) {
    fprintf(stderr, "the size must be from 1 to 16384\n");
    return 2;
  }
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  printf("%s: %d SMs, warps of %d\n", device.name, device.multiProcessorCount, device.warpSize);

  std::vector<float> a(n * n), b(n * n), c(n * n);
  std::mt19937 generator(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (int i = 0; i < n * n; i++) a[i] = uniform(generator), b[i] = uniform(generator);

  size_t bytes = sizeof(float) * n * n;
  float *device_a, *device_b, *device_c;
  for (float **pointer : {&device_a, &device_b, &device_c}) check(cudaMalloc(pointer, bytes));
  check(cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice));

  unsigned tiles = (n + TILE - 1) / TILE;
  std::chrono::duration<double, std::milli> elapsed;
  for (int launch = 0; launch < 2; launch++) { // the first one warms up
    auto start = std::chrono::steady_clock::now();
    multiply<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(device_a, device_b, device_c, n);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    elapsed = std::chrono::steady_clock::now() - start;
  }
  check(cudaMemcpy(c.data(), device_c, bytes, cudaMemcpyDeviceToHost));
  for (float *pointer : {device_a, device_b, device_c}) check(cudaFree(pointer));

  double error = largest_error(a, b, c, n);
  bool passed = error <= 1e-6 * n;
  printf("%d x %d product: %d threads in %.1f ms by the host's clock, largest error %.1e\n%s\n", n, n,
         tiles * tiles * TILE * TILE, elapsed.count(), error, passed ? "PASS" : "FAIL");
  return !passed;
}
