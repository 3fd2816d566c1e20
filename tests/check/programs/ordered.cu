// Each way to synchronise within a launch. None may raise anything.
#include "either.h"

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_cooperative_groups.h>
#else
#include <cooperative_groups.h>
#endif

__global__ void tree_sum(int *sum) {
  __shared__ int part[256];
  part[threadIdx.x] = 1;
  __syncthreads();
  for (unsigned half = 128; half >= 32; half /= 2) {
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x >= 32) return;
  for (unsigned half = 16; half; half /= 2) {
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    __syncwarp();
  }
  if (threadIdx.x == 0) atomicAdd(sum, part[0]);
}

__global__ void half_warps(int *data, int *out) {
  data[threadIdx.x] = 1;
  __syncwarp(Mask{0xffff} << (threadIdx.x & 16));
  out[threadIdx.x] = data[threadIdx.x ^ 1];
}

__global__ void histogram(int *bins) {
  __shared__ int own[4];
  if (threadIdx.x < 4) own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd_block(&own[threadIdx.x % 4], 1);
  atomicAdd_block(&bins[4 + blockIdx.x], 1);
  if (__syncthreads_or(threadIdx.x == 5) && threadIdx.x < 4) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void last_block_sums(int *parts, unsigned *done, int *total) {
  __shared__ bool is_last;
  parts[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  int sum = 0;
  for (unsigned i = 0; i < gridDim.x; i++) sum += parts[i * blockDim.x + blockDim.x - 1 - threadIdx.x];
  atomicAdd(total, sum);
  if (threadIdx.x == 0) *done = 0;
}

__global__ void locked(int *lock, int *sum) {
  for (bool done = false; !done;) {
    if (atomicCAS(lock, 0, 1) == 0) {
      __threadfence();
      *sum += 1;
      __threadfence();
      atomicExch(lock, 0);
      done = true;
    }
  }
}

// Each block waits for the one after it, which starts later.
__global__ void polled_chain(int *values, volatile int *ready) {
  const unsigned next = blockIdx.x + 1;
  while (next < gridDim.x && !ready[next]) continue;
  values[blockIdx.x] = values[next] + 1 + values[gridDim.x - 1] * 0;
  __threadfence();
  ready[blockIdx.x] = 1;
}

__device__ int read_at_depth(volatile int *flag, int depth) {
  return depth ? read_at_depth(flag, depth - 1) | read_at_depth(flag, depth / 2) : *flag;
}

__global__ void polled_in_recursion(int *value, volatile int *flag, int *out) {
  if (blockIdx.x == 1) {
    *value = 7;
    *flag = 1;
    return;
  }
  while (!read_at_depth(flag, gridDim.x)) continue;
  *out = *value;
}

__global__ void polled_in_shared(int *out) {
  __shared__ volatile int flag;
  __shared__ int value;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 64) {
    value = 42;
    __threadfence_block();
    flag = 1;
  } else if (threadIdx.x < 64) {
    while (!flag) continue;
    out[threadIdx.x] = value;
  }
}

__global__ void release_and_acquire(int *value, int *flag, int *out) {
  if (blockIdx.x == 1) {
    *value = 9;
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  } else {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) continue;
    *out = *value;
  }
}

// The first read is plain, as in the vendors' own example of this loop.
__global__ void compare_and_swap_loop(int *product) {
  int old = *product, assumed;
  do {
    assumed = old;
    old = atomicCAS(product, assumed, assumed + 2);
  } while (assumed != old);
}

__global__ void whole_grid(int *data, int *out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = i;
  cooperative_groups::this_grid().sync();
  out[i] = data[255 - i];
  cooperative_groups::this_grid().sync();
  data[i] = 0;
}

__global__ void neighbouring_bytes(char *bytes, const int *table) {
  bytes[threadIdx.x * gridDim.x + blockIdx.x] = 1 + table[threadIdx.x % 3];
}

__global__ void bins_then_slots(int *cursor, int *slots) {
  slots[atomicAdd(cursor, 1)] = threadIdx.x;
}

// These start from zeros, and must leave `expected` in the first int of their last argument.
#define EXPECT(expected, launch)                                                                                       \
  do {                                                                                                                 \
    Zeros result;                                                                                                      \
    launch;                                                                                                            \
    REQUIRE(result.at(0) == (expected));                                                                               \
  } while (0)

int main() {
  EXPECT(768, (tree_sum<<<3, 256>>>(result)));
  EXPECT(1, (half_warps<<<1, 32>>>(Zeros(), result)));
  EXPECT(96, (histogram<<<3, 128>>>(result)));
  EXPECT(512, (last_block_sums<<<4, 128>>>(Zeros(), Zeros<unsigned>(), result)));
  EXPECT(384, (locked<<<3, 128>>>(Zeros(), result)));
  EXPECT(5, (polled_chain<<<5, 1>>>(result, Zeros())));
  EXPECT(7, (polled_in_recursion<<<2, 1>>>(Zeros(), Zeros(), result)));
  EXPECT(42, (polled_in_shared<<<1, 128>>>(result)));
  EXPECT(9, (release_and_acquire<<<2, 1>>>(Zeros(), Zeros(), result)));
  EXPECT(512, (compare_and_swap_loop<<<2, 128>>>(result)));
  neighbouring_bytes<<<3, 128>>>(Zeros<char>(), Zeros());
  bins_then_slots<<<3, 128>>>(Zeros(), Zeros());
  Zeros data, out;
  void *arguments[] = {&data.data, &out.data};
  REQUIRE(!GPU(LaunchCooperativeKernel)((void *)whole_grid, 2, 128, arguments, 0, 0) && out.at(0) == 255);
  puts("PASS");
}
