// Lanes that meet although they stand at different places in the code, as they may on Volta and later.
// The fast tier refuses the two forms that it can only notice as it runs.
// test-case: rounds => 3 meetings\.cu:[0-9]+.*without --tier general
// test-case: after => 3 meetings\.cu:[0-9]+.*without --tier general
#include "parts/reconverging.h"

#include <stdlib.h>

__global__ void across_a_branch(int *out) {
  const int lane = threadIdx.x % 32;
  if (lane < 11) {
    out[threadIdx.x] = __shfl_sync(~0u, lane + 100, 31 - lane);
  } else {
    out[threadIdx.x + 64] = lane;
    out[threadIdx.x] = __shfl_sync(~0u, lane + 200, 31 - lane);
  }
}

__global__ void across_a_switch(int *out) {
  switch (threadIdx.x % 3) {
  case 0: out[threadIdx.x] = __ballot_sync(~0u, true); break;
  case 1: atomicAdd(&out[threadIdx.x], __ballot_sync(~0u, false)); break;
  default: atomicOr(&out[threadIdx.x], __ballot_sync(~0u, threadIdx.x == 2));
  }
}

__global__ void syncwarp_across_a_branch(int *out) {
  __shared__ int tile[32];
  if (threadIdx.x % 2) {
    __syncwarp();
    out[threadIdx.x] = tile[threadIdx.x - 1];
  } else {
    tile[threadIdx.x] = threadIdx.x + 1;
    __syncwarp();
  }
}

__global__ void halves_with_own_masks(int *out) {
  const unsigned half = threadIdx.x < 16 ? 0xffff : 0xffff0000;
  int value = threadIdx.x;
  for (int round = 0; round <= threadIdx.x / 16; round++) value = __shfl_xor_sync(half, value, 1 << round);
  out[threadIdx.x] = value;
}

// Every lane shuffles once, but in a round of its own.
__global__ void in_different_rounds(int *out) {
  const int rounds = out[1000] + 4;
  for (int round = 0; round < rounds; round++)
    if (round == threadIdx.x % 4) out[threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x + 1, 1);
}

__global__ void loop_and_after(int *out) {
  const int rounds = threadIdx.x % 2 + out[1000];
  int value = threadIdx.x;
  for (int round = 0; round < rounds; round++) value = __shfl_xor_sync(~0u, value, 1);
  if (rounds == 0) value = __shfl_xor_sync(~0u, value, 1);
  out[threadIdx.x] = value;
}

// A barrier also waits for threads that leave, and shows what they wrote.
template <bool low_leave> __global__ void write_then_leave(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = -1;
  __syncthreads();
  const bool stays = low_leave ? threadIdx.x >= 20 : threadIdx.x < 44;
  if (stays) {
    __syncthreads();
    out[threadIdx.x] = tile[low_leave ? threadIdx.x % 20 : 44 + threadIdx.x % 20];
  } else {
    tile[threadIdx.x] = 5;
  }
}

__global__ void leave_a_loop_with_barriers(int *out) {
  __shared__ int left;
  if (threadIdx.x == 0) left = 0;
  for (int round = 0;; round++) {
    __syncthreads();
    out[threadIdx.x] = left;
    __syncthreads();
    if (round == threadIdx.x % 4) break;
  }
  atomicAdd(&left, 1);
}

__device__ int sum_by_halves(int value, int width) {
  return width ? sum_by_halves(value + __shfl_xor_sync(~0u, value, width), width / 2) : value;
}

__global__ void shuffle_in_recursion(int *out) {
  out[threadIdx.x] = sum_by_halves(threadIdx.x, 16);
}

// Lanes that a mask names may leave instead of coming.
__global__ void tail_leaves(int *out) {
  for (int first = 0; first < out[1000] + 40; first += 32)
    if (first + threadIdx.x < 40) out[first + threadIdx.x] = __popc(__ballot_sync(~0u, true));
}

int main(int argc, char **argv) {
  const char *tier = getenv("GPUTWIN_TIER");
  const bool general = tier && strcmp(tier, "general") == 0;
  if (general || (argc > 1 && strcmp(argv[1], "rounds") == 0)) EXPECT(in_different_rounds, 1, 32, 32, (i ^ 1) + 1);
  if (general || (argc > 1 && strcmp(argv[1], "after") == 0)) EXPECT(loop_and_after, 1, 32, 32, i ^ 1);
  EXPECT(tail_leaves, 1, 32, 40, i < 32 ? 32 : 8);
  EXPECT(across_a_branch, 1, 64, 64, 31 - i % 32 + (31 - i % 32 < 11 ? 100 : 200));
  EXPECT(across_a_switch, 1, 32, 32, 0x4924924d);
  EXPECT(syncwarp_across_a_branch, 1, 32, 32, i % 2 ? i : 0);
  EXPECT(halves_with_own_masks, 1, 32, 32, i ^ (i < 16 ? 1 : 3));
  EXPECT(write_then_leave<true>, 1, 64, 64, i < 20 ? 0 : 5);
  EXPECT(write_then_leave<false>, 1, 64, 64, i < 44 ? 5 : 0);
  EXPECT(leave_a_loop_with_barriers, 1, 64, 64, i % 4 * 16);
  EXPECT(shuffle_in_recursion, 1, 32, 32, 496);
  check_reconverging();
  return check_result();
}
