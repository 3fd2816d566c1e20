// Lanes, warps and blocks that wait for each other, by every kind of polling loop. A loop that the engine does not
// recognise spins for ever. The flags lie at out[FLAG] and beyond.
#include "parts/results.h"

enum { FLAG = 1000 };

__global__ void spin_lock(int *out) {
  while (atomicCAS(&out[FLAG], 0, 1) != 0) continue;
  *(volatile int *)out += 1;
  __threadfence();
  atomicExch(&out[FLAG], 0);
}

__global__ void shared_lock_with_backoff(int *out) {
  __shared__ int lock, count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  for (unsigned nap = 8; atomicExch(&lock, 1); nap = min(2 * nap, 64u)) __nanosleep(nap);
  __threadfence_block();
  count++;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[threadIdx.x] = count;
}

// The compare-and-swap expects what it last saw, as a mere retry does, unless that was "held".
__global__ void lock_that_keeps_a_count(int *out) {
  int expected = 0, seen;
  while ((seen = atomicCAS(&out[FLAG], expected, -1)) != expected) expected = seen < 0 ? expected : seen;
  atomicAdd(&out[expected], 1);
  atomicExch(&out[FLAG], expected + 1);
}

__global__ void ticket_lock(int *out) {
  const int ticket = atomicAdd(&out[FLAG], 1);
  while (*(volatile int *)&out[FLAG + 1] != ticket) continue;
  out[ticket] = ticket + 1;
  __threadfence();
  atomicAdd(&out[FLAG + 1], 1);
}

// Each thread of the grid waits for the next, so they finish in the opposite of the engine's order.
template <typename Wait> __device__ void relay(int *out, Wait wait) {
  const int self = blockIdx.x * blockDim.x + threadIdx.x;
  atomicExch(&out[self], self + 1 == gridDim.x * blockDim.x ? 1 : wait(&out[self + 1]) + 1);
}

#define RELAY(name, ...)                                                                                               \
  __global__ void name(int *out) {                                                                                     \
    relay(out, [=](int *next) { __VA_ARGS__ });                                                                        \
  }

__device__ int read_at_depth(volatile int *address, int depth) {
  return depth ? read_at_depth(address, depth - 1) : *address;
}

__device__ int wait_by_calling_again(volatile int *address, int tries) {
  const int value = *address;
  return value || !tries ? value : wait_by_calling_again(address, tries - 1);
}

RELAY(by_volatile, while (!*(volatile int *)next) continue; return *(volatile int *)next;)
RELAY(by_atomic, int value; do value = atomicAdd(next, 0); while (!value); return value;)
RELAY(by_builtin, for (;;) if (int value = __atomic_load_n(next, __ATOMIC_ACQUIRE)) return value;)
RELAY(by_fence, while (!*next) __threadfence(); return *next;)
RELAY(by_goto, int value = 0; if (threadIdx.x % 2) goto test; again : value = atomicOr(next, 0);
      test : if (!value) goto again; return value;)
RELAY(by_flag, bool done = false; while (!done) if (atomicOr(next, 0)) done = true; return atomicOr(next, 0);)
RELAY(by_inner_loop, int value = 0; while (!value) for (int i = 0; i <= out[FLAG]; i++) value |= atomicOr(next, 0);
      return value;)
RELAY(by_private_array, int seen[4] = {}; for (int i = 0; !seen[out[FLAG] + 2]; i++) seen[i % 4] = atomicOr(next, 0);
      return seen[2];)
RELAY(by_recursive_call, int value; do value = read_at_depth(next, threadIdx.x % 3); while (!value); return value;)
RELAY(by_short_recursions, int value; do value = wait_by_calling_again(next, 2); while (!value); return value;)
RELAY(with_a_counter, int value, rounds = 0; while (!(value = atomicOr(next, 0))) out[FLAG + 1] = rounds++;
      return value;)

// Each block waits for the next, and one thread tells the others.
__global__ void tell_through_shared_memory(int *out) {
  __shared__ int value;
  do {
    __syncthreads();
    if (threadIdx.x == 0) value = blockIdx.x + 1 == gridDim.x ? 1 : atomicOr(&out[blockIdx.x + 1], 0);
    __syncthreads();
  } while (!value);
  if (threadIdx.x == 0) atomicExch(&out[blockIdx.x], value + 1);
}

__global__ void tell_by_barrier_vote(int *out) {
  while (!__syncthreads_or(threadIdx.x == 0 && (blockIdx.x + 1 == gridDim.x || atomicOr(&out[blockIdx.x + 1], 0))))
    continue;
  if (threadIdx.x == 0) atomicExch(&out[blockIdx.x], 1);
}

__global__ void tell_by_shuffle(int *out) {
  int value = blockIdx.x + 1 == gridDim.x;
  while (!__shfl_sync(~0u, value, 0))
    if (threadIdx.x % 32 == 0) value = atomicOr(&out[blockIdx.x + 1], 0);
  if (threadIdx.x == 0) atomicExch(&out[blockIdx.x], 1);
}

__global__ void grid_barrier(int *out) {
  for (int round = 1; round <= 3; round++) {
    __syncthreads();
    if (threadIdx.x == 0) {
      atomicAdd(&out[FLAG], 1);
      while (atomicOr(&out[FLAG], 0) < round * gridDim.x) continue;
      out[blockIdx.x]++;
    }
  }
}

__global__ void give_up(int *out) {
  int tries = 0;
  while (!atomicOr(&out[FLAG], 0) && tries < 5000) tries++;
  out[threadIdx.x] = tries;
}

__global__ void wait_for_host(volatile int *out) {
  out[FLAG] = 1;
  while (!out[FLAG + 1]) continue;
  out[threadIdx.x] = out[FLAG + 1];
}

static void check_waiting_for_host() {
  int *out = zeroed();
  wait_for_host<<<1, 32>>>(out);
  while (!__atomic_load_n(&out[FLAG], __ATOMIC_ACQUIRE)) continue;
  __atomic_store_n(&out[FLAG + 1], 9, __ATOMIC_RELEASE);
  check_each("wait_for_host", out, 32, [](int) { return 9; });
}

int main() {
  EXPECT(spin_lock, 5, 70, 1, 350);
  EXPECT(shared_lock_with_backoff, 1, 70, 70, 70);
  EXPECT(lock_that_keeps_a_count, 2, 40, 80, 1);
  EXPECT(ticket_lock, 4, 70, 280, i + 1);
  EXPECT(by_volatile, 3, 40, 120, 120 - i);
  EXPECT(by_atomic, 3, 40, 120, 120 - i);
  EXPECT(by_builtin, 3, 40, 120, 120 - i);
  EXPECT(by_fence, 3, 40, 120, 120 - i);
  EXPECT(by_goto, 3, 40, 120, 120 - i);
  EXPECT(by_flag, 3, 40, 120, 120 - i);
  EXPECT(by_inner_loop, 3, 40, 120, 120 - i);
  EXPECT(by_private_array, 3, 40, 120, 120 - i);
  EXPECT(by_recursive_call, 3, 40, 120, 120 - i);
  EXPECT(by_short_recursions, 3, 40, 120, 120 - i);
  EXPECT(with_a_counter, 3, 40, 120, 120 - i);
  EXPECT(tell_through_shared_memory, 9, 64, 9, 10 - i);
  EXPECT(tell_by_barrier_vote, 9, 64, 9, 1);
  EXPECT(tell_by_shuffle, 9, 64, 9, 1);
  EXPECT(grid_barrier, 20, 64, 20, 3);
  EXPECT(give_up, 1, 40, 40, 5000);
  check_waiting_for_host();
  return check_result();
}
