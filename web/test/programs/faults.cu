// Kernels with known faults, and text that would be markup:
// </script><img src=x onerror="document.title=1"> <!--<script>
#include <cstdio>

constexpr int N = 64;

template <typename T> struct Tile {
  T at[32][32];
};

template <typename T> __global__ void transpose(const T *in, T *out) {
  __shared__ Tile<T> tile;
  const int x = threadIdx.x, y = threadIdx.y;
  tile.at[y][x] = in[(blockIdx.y * 32 + y) * N + blockIdx.x * 32 + x]; // </script><b>bold</b> &amp;
  __syncthreads();
  out[(blockIdx.x * 32 + y) * N + blockIdx.y * 32 + x] = tile.at[x][y];
}

__global__ void strided(const double *in, double *out) {
  const int i = threadIdx.x;
  if (i < 20) out[i] = in[i * 16] * 3 + 1;
}

int main() {
  float *a, *b;
  cudaMalloc(&a, N * N * sizeof(float));
  cudaMalloc(&b, N * N * sizeof(float));
  cudaMemset(a, 0, N * N * sizeof(float));
  transpose<<<dim3(2, 2), dim3(32, 32)>>>(a, b);
  strided<<<1, 32>>>((double *)a, (double *)b);
  puts("the program's own output");
  return cudaDeviceSynchronize();
}
