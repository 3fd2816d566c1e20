// launch: scale<int, 3><<<COUNT / 32, 32>>>(numbers = iota(COUNT), tripled = zeros(COUNT))
// launch: scale<<<dim3(COUNT / 64), 64>>>((int *)tripled,
//                                         sixfold = zeros<int>(COUNT))
// launch: move<<<1, 2>>>({full(2, 1.5), 2}, ones(2), random(5, 7, 8) + 1)
// launch: load<<<2, 32, 100000>>>(zeros(2))
#include <cooperative_groups.h>
#include <cuda_fp16.h>

constexpr int COUNT = 2 * HALF_COUNT;

template <class T, int FACTOR = 2> __global__ void scale(const T *in, T *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = FACTOR * in[i];
}

struct Particle {
  float2 at;
  double mass[2];
  __half charge;
};
struct Cloud {
  Particle *particles;
  int count;
};

__global__ void move(Cloud cloud, __half2 *steps, const unsigned char *sevens) {
  cloud.particles[threadIdx.x].at.y += float(steps[0].y) * cloud.count * sevens[-1];
}

__global__ void load(int *totals) {
  extern __shared__ int large[];
  if (threadIdx.x == 0) totals[blockIdx.x] = large[24999] = 5;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x + threadIdx.x == 0) totals[0] += totals[1];
}
