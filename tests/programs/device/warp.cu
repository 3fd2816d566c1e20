// Shuffles, votes, matches, reductions, barriers, atomics and fences on 32 lanes.
#include "expect.h"

constexpr unsigned ALL = 0xffffffff;

__global__ void shuffles() {
  int lane = threadIdx.x % 32, value = V(100 + lane);
  EXPECT(__shfl_sync(ALL, value, 35) == 103);
  EXPECT(__shfl_sync(ALL, value, lane + 1, 8) == 100 + lane / 8 * 8 + (lane + 1) % 8);
  EXPECT(__shfl_up_sync(ALL, value, 3, 16) == (lane % 16 < 3 ? value : value - 3));
  EXPECT(__shfl_down_sync(ALL, value, 5) == (lane > 26 ? value : value + 5));
  EXPECT(__shfl_down_sync(ALL, value, 33) == (lane > 30 ? value : value + 1));
  EXPECT(__shfl_xor_sync(ALL, value, 8, 8) == (lane & 8 ? value - 8 : value));
  EXPECT(__shfl_xor_sync(ALL, value + 0x1p40, 1) == 100 + (lane ^ 1) + 0x1p40);
  EXPECT(__shfl_sync(ALL, value * -0x200000000, 2) == 102 * -0x200000000);
  EXPECT(__shfl_down(value * 0.5f, 1) == (lane == 31 ? value : value + 1) * 0.5f);
  if (lane % 2) EXPECT(__shfl_xor_sync(0xaaaaaaaa, value, 2) == 100 + (lane ^ 2));
}

__global__ void votes() {
  int lane = V(threadIdx.x % 32), same_everywhere;
  EXPECT(__ballot_sync(ALL, lane % 4 == 1) == 0x22222222 && __ballot(lane > 29) == 0xc0000000);
  EXPECT(__any_sync(ALL, lane == 7) && !__all_sync(ALL, lane != 7) && __all(lane < 32) && !__any(lane > 31));
  EXPECT(__uni_sync(ALL, lane > 40) && !__uni_sync(ALL, lane > 4));
  EXPECT(__match_any_sync(ALL, lane / 8) == 0xffu << lane / 8 * 8);
  EXPECT(__match_any_sync(ALL, lane % 2 ? 0.0 : -0.0) == (lane % 2 ? 0xaaaaaaaa : 0x55555555));
  EXPECT(__match_all_sync(ALL, 2.5f, &same_everywhere) == ALL && same_everywhere);
  EXPECT(__match_all_sync(ALL, lane / 31, &same_everywhere) == 0 && !same_everywhere);
  EXPECT(__reduce_add_sync(ALL, lane) == 496 && __reduce_min_sync(ALL, lane - 5) == -5);
  EXPECT(__reduce_max_sync(ALL, lane - 5u) == ~0u && __reduce_or_sync(ALL, 1u << lane) == ALL);
  if (lane < 5) {
    EXPECT(__activemask() == 31 && __all_sync(31, lane < 5));
    EXPECT(__reduce_xor_sync(31, lane) == 4 && __reduce_and_sync(31, lane + 8) == 8);
  }
}

__global__ void barriers() {
  __shared__ int cells[70];
  int t = threadIdx.x;
  cells[t] = t;
  __syncwarp(t < 64 ? ALL : 63);
  EXPECT(cells[t ^ 1] == (t ^ 1));
  EXPECT(__syncthreads_count(t % 7 == 0) == 10);
  EXPECT(__syncthreads_and(t < 70) && !__syncthreads_and(t != 69));
  EXPECT(__syncthreads_or(t == 69) && !__syncthreads_or(t > 69));
}

struct Cells {
  int sum, difference, low, high, owner, winners, lock, guarded;
  unsigned wrapped_up, wrapped_down, all, any, parity;
  long long wide_low;
  unsigned long long wide_sum, wide_high;
  float real, real_exchanged;
  double precise;
  unsigned short narrow[2];
  float2 pair;
};

__global__ void atomics(Cells *cells) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  EXPECT(atomicAdd_block(&in_block, 2) < 100);
  __syncthreads();
  EXPECT(in_block == 100);

  atomicAdd(&cells->sum, t), atomicSub_system(&cells->difference, 3);
  atomicMin(&cells->low, 5 - t), atomicMax(&cells->high, t - 5), atomicMin(&cells->wide_low, t * -0x100000000);
  atomicInc(&cells->wrapped_up, 6), atomicDec(&cells->wrapped_down, 6);
  atomicAnd(&cells->all, ~(1u << t % 8)), atomicOr(&cells->any, 1u << t % 9), atomicXor(&cells->parity, t + 1u);
  atomicAdd(&cells->wide_sum, 1ull << 33), atomicMax(&cells->wide_high, ~0ull - t);
  atomicAdd(&cells->real, 0.5f), atomicAdd(&cells->precise, 0x1p-40), atomicAdd(&cells->pair, make_float2(1, 2));
  atomicExch(&cells->real_exchanged, 2.5f);
  if (atomicCAS(&cells->owner, 0, t + 1) == 0) atomicAdd(&cells->winners, 1);
  atomicCAS(&cells->narrow[1], (unsigned short)0, (unsigned short)9);

  while (atomicExch(&cells->lock, 1)) __nanosleep(10);
  __threadfence();
  *(volatile int *)&cells->guarded += 1;
  __threadfence();
  atomicExch(&cells->lock, 0);
}

int main() {
  RUN(shuffles, 1, 64);
  RUN(votes, 1, 64);
  RUN(barriers, 2, 70);

  Cells *cells = shared_array<Cells>(1);
  cells->all = 0xfff;
  RUN(atomics, 4, 50, cells);
  CHECK(cells->sum == 19900 && cells->difference == -600 && cells->low == -194 && cells->high == 194);
  CHECK(cells->wrapped_up == 200 % 7 && cells->wrapped_down == 7 - 200 % 7);
  CHECK(cells->all == 0xf00 && cells->any == 0x1ff && cells->parity == 200);
  CHECK(cells->wide_low == -199 * (1ll << 32) && cells->wide_sum == 200ull << 33 && cells->wide_high == ~0ull);
  CHECK(cells->real == 100 && cells->precise == 200 * 0x1p-40 && cells->pair.y == 400 && cells->real_exchanged == 2.5f);
  CHECK(cells->winners == 1 && cells->narrow[0] == 0 && cells->narrow[1] == 9);
  CHECK_EQ(cells->guarded, 200);
  return check_result();
}
