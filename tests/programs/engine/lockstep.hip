// AMD's waves run in lockstep: they come together by themselves, and no lane overtakes one that spins.
// test-also: --gpu rx7900xtx
// test-case: spin-lock => 1 deadlock.*1 thread is held up by the other lanes.*polling at .*lockstep\.hip:12
// test-case: vote in recursion => 3 lockstep\.hip:[0-9]+.*shuffle or vote inside a recursive function
#include <hip/hip_runtime.h>

#include "parts/reconverging.h"

enum { FLAG = 1000 };

__global__ void spin_lock(int *out) {
  while (atomicCAS(&out[FLAG], 0, 1) != 0) continue;
  *(volatile int *)out += 1;
  atomicExch(&out[FLAG], 0);
}

__global__ void lock_released_in_its_loop(int *out) {
  for (bool done = false; !done;) {
    if (atomicCAS(&out[FLAG], 0, 1) != 0) continue;
    *(volatile int *)out += 1;
    __threadfence();
    atomicExch(&out[FLAG], 0);
    done = true;
  }
}

__global__ void waves_in_reverse(int *out) {
  const int wave = (blockIdx.x * blockDim.x + threadIdx.x) / 64;
  while (wave < 5 && !atomicOr(&out[wave + 1], 0)) continue;
  if (threadIdx.x % 64 == 0) atomicExch(&out[wave], atomicOr(&out[wave + 1], 0) + 1);
}

__global__ void ballots_follow_the_branch(int *out) {
  if (threadIdx.x % 4 == 0)
    out[threadIdx.x] = __popcll(__ballot(1)) * 4 / warpSize;
  else
    atomicAdd(&out[threadIdx.x], __popcll(__ballot(1)) * 4 / warpSize);
}

__global__ void whole_again_after_a_lock(int *out) {
  for (bool done = false; !done;)
    if ((done = atomicCAS(&out[FLAG], 0, 1) == 0)) atomicExch(&out[FLAG], 0);
  out[threadIdx.x] = __popcll(__ballot(1)) == warpSize;
}

// A shift keeps the low bits of its amount.
__global__ void shift_far(int *out) {
  out[threadIdx.x] = 0x1234567u << (threadIdx.x + out[FLAG]);
}

__device__ int count_at_depth(int depth) {
  return depth ? count_at_depth(depth - 1) ^ count_at_depth(depth / 2) : __popcll(__ballot(1));
}

__global__ void vote_in_recursion(int *out) {
  out[threadIdx.x] = count_at_depth(threadIdx.x % 3);
}

int main(int argc, char **) {
  if (argc > 2) EXPECT(vote_in_recursion, 1, 32, 1, 32);
  if (argc > 1) EXPECT(spin_lock, 1, 32, 1, 32);
  EXPECT(lock_released_in_its_loop, 3, 100, 1, 300);
  EXPECT(waves_in_reverse, 3, 128, 6, 6 - i);
  EXPECT(ballots_follow_the_branch, 1, 128, 128, i % 4 ? 3 : 1);
  EXPECT(whole_again_after_a_lock, 1, 128, 128, 1);
  EXPECT(shift_far, 1, 128, 128, 0x1234567u << i % 32);
  check_reconverging();
  return check_result();
}
