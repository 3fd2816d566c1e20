// The oracle: runs a kernel as plain host code, each thread on a stack of its own, until it has to wait for others.
// It shares nothing with the engine.
#pragma once

#include <ucontext.h>

namespace host {

enum State { RUNS, AT_BARRIER, AT_WARP_OPERATION, DONE };

struct Thread {
  ucontext_t context;
  State state;
  Mask members, present;
  u32 given, received[64];
  int votes;
  char stack[1 << 16];
};

static Thread threads[256], *self;
static ucontext_t scheduler;
static Sides threadIdx, blockIdx, blockDim, gridDim;
static int warpSize;
static void (*running)(Data);
static Data running_data;

static void wait_as(State state) {
  self->state = state;
  swapcontext(&self->context, &scheduler);
}

static int __syncthreads_count(int vote) {
  self->given = vote != 0;
  wait_as(AT_BARRIER);
  return self->votes;
}

static void __syncthreads() {
  __syncthreads_count(0);
}

static Mask match(Mask members, u32 value, u32 wanted) {
  self->members = members;
  self->given = value;
  wait_as(AT_WARP_OPERATION);
  Mask equal = 0;
  for (int lane = 0; lane < warpSize; lane++) equal |= Mask(self->received[lane] == wanted) << lane;
  return equal & self->present;
}

static Mask match(Mask members, u32 value) {
  return match(members, value, value);
}

static Mask ballot(Mask members, bool vote) {
  return match(members, vote, true);
}

static u32 shuffle(Mask members, u32 value, u32 source) {
  match(members, value);
  return self->present >> source % warpSize & 1 ? self->received[source % warpSize] : 0;
}

template <typename T> void atomicAdd(T *place, T value) {
  *place += value;
}

template <typename T> void atomicXor(T *place, T value) {
  *place ^= value;
}

template <typename T> void atomicMax(T *place, T value) {
  if (value > *place) *place = value;
}

template <typename T> void atomicMin(T *place, T value) {
  if (value < *place) *place = value;
}

static bool release_warp_operation(Thread *warp, int lanes, Mask members) {
  Mask present = 0;
  for (int lane = 0; lane < lanes; lane++) {
    if (!(members >> lane & 1) || warp[lane].state == DONE) continue;
    if (warp[lane].state != AT_WARP_OPERATION || warp[lane].members != members) return false;
    present |= Mask(1) << lane;
  }
  for (int lane = 0; lane < lanes; lane++) {
    if (!(present >> lane & 1)) continue;
    for (int other = 0; other < lanes; other++) warp[lane].received[other] = warp[other].given;
    warp[lane].present = present;
    warp[lane].state = RUNS;
  }
  return true;
}

// Returns whether any thread can go on.
static bool release(int count) {
  bool released = false;
  int at_barrier = 0, done = 0, votes = 0;
  for (int i = 0; i < count; i++) {
    const int first = i - i % warpSize, lanes = count - first < warpSize ? count - first : warpSize;
    if (threads[i].state == AT_WARP_OPERATION)
      released |= release_warp_operation(threads + first, lanes, threads[i].members);
    at_barrier += threads[i].state == AT_BARRIER;
    votes += threads[i].state == AT_BARRIER && threads[i].given;
    done += threads[i].state == DONE;
  }
  if (released || done == count) return released;
  if (at_barrier + done < count) {
    puts("the generator wrote a deadlock");
    exit(1);
  }
  for (int i = 0; i < count; i++) {
    threads[i].votes = votes;
    if (threads[i].state == AT_BARRIER) threads[i].state = RUNS;
  }
  return true;
}

static void start_thread() {
  running(running_data);
  wait_as(DONE);
}

static void run_block() {
  const unsigned count = blockDim.x * blockDim.y * blockDim.z;
  for (self = threads; self < threads + count; self++) {
    getcontext(&self->context);
    self->context.uc_stack = {self->stack, 0, sizeof self->stack};
    makecontext(&self->context, start_thread, 0);
    self->state = RUNS;
  }
  do {
    for (unsigned i = 0; i < count; i++) {
      self = &threads[i];
      threadIdx = {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y};
      if (self->state == RUNS) swapcontext(&scheduler, &self->context);
    }
  } while (release(count));
}

static void launch(const Case &test, Data data) {
  running = test.kernel;
  running_data = data;
  gridDim = test.grid;
  blockDim = test.block;
  for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++) run_block();
}

} // namespace host
