// Correct kernels, each of which says something else about its launch.
#include <cassert>
#ifdef __HIP__
#include <hip/hip_cooperative_groups.h>
#else
#include <cooperative_groups.h>
#endif

__global__ void transpose(const float *in, float *out, int width, int height) {
  __shared__ float tile[32][33];
  for (int j = 0; j < 32; j += 8)
    tile[threadIdx.y + j][threadIdx.x] =
        in[(blockIdx.y * 32 + threadIdx.y + j) * width + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    out[(blockIdx.x * 32 + threadIdx.y + j) * height + blockIdx.y * 32 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y + j];
}

struct Matrix {
  const int *starts, *columns;
  const double *values;
  int rows;
};

namespace sparse {
__global__ void multiply(Matrix matrix, const double *x, double *y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= matrix.rows) return;
  double sum = 0;
  for (int i = matrix.starts[row]; i < matrix.starts[row + 1]; i++) sum += matrix.values[i] * x[matrix.columns[i]];
  y[row] = sum;
}
} // namespace sparse

template <class T> __global__ void reverse(T *items, T factor) {
  __shared__ T copy[96];
  copy[threadIdx.x] = items[threadIdx.x];
  __syncthreads();
  items[threadIdx.x] = factor * copy[95 - threadIdx.x];
}

__global__ void __launch_bounds__(64) difference(const float *in, float *out) {
  const int i = cooperative_groups::this_thread_block().thread_rank();
  out[i] = in[i] - in[i - 1];
}

__global__ void few(float *out, int taps) {
  assert(taps < 8);
  out[0] = taps;
}

__global__ void warp_total(const float *in, float *totals) {
  float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = warpSize / 2; step; step /= 2) sum += __shfl_down_sync(__activemask(), sum, step);
  if (threadIdx.x % warpSize == 0) totals[blockIdx.x] = sum;
}
