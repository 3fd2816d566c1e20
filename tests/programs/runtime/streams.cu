// Order between streams, shown with kernels that wait until the host or another stream lets them go.
// test-also: --threads 1
#include "check.h"

#include <atomic>
#include <thread>

__global__ void wait_for(volatile int *gate) {
  while (!*gate) {
  }
}

__global__ void work_until(volatile int *gate, int *rounds) {
  while (!*gate) atomicAdd(rounds, 1);
}

__global__ void append(int *digits, int digit) {
  *digits = *digits * 10 + digit;
}

static volatile int *gate, *digits;
static cudaStream_t first, second, independent;

static void close_gate(cudaStream_t stream) {
  *gate = *digits = 0;
  wait_for<<<1, 1, 0, stream>>>(gate);
}

static void add_digit(cudaStream_t stream, int digit) {
  append<<<1, 1, 0, stream>>>((int *)digits, digit);
}

static int open_gate() {
  *gate = 1;
  CHECK_OK(cudaDeviceSynchronize());
  return *digits;
}

static void default_streams() {
  close_gate(first);
  add_digit(first, 4);
  add_digit(second, 1);
  CHECK_OK(cudaStreamSynchronize(second));
  add_digit(cudaStreamPerThread, 2);
  CHECK_OK(cudaStreamSynchronize(cudaStreamPerThread));
  add_digit(0, 5);      // after `first`
  add_digit(second, 6); // after the legacy stream
  add_digit(independent, 3);
  CHECK_OK(cudaStreamSynchronize(independent));
  CHECK_EQ(*digits, 123);
  CHECK_EQ(cudaStreamQuery(second), cudaErrorNotReady);
  CHECK_EQ(cudaGetLastError(), cudaSuccess);
  CHECK_EQ(open_gate(), 123456);
  CHECK_OK(cudaStreamQuery(second));
}

static void events() {
  cudaEvent_t before, after, untimed;
  float ms = 0;
  CHECK_OK(cudaEventCreate(&before));
  CHECK_OK(cudaEventCreate(&after));
  CHECK_OK(cudaEventCreate(&untimed, cudaEventDisableTiming));
  CHECK_OK(cudaEventQuery(after));
  CHECK_EQ(cudaEventElapsedTime(&ms, before, after), cudaErrorInvalidResourceHandle);

  CHECK_OK(cudaEventRecord(before, first));
  close_gate(first);
  add_digit(first, 1);
  CHECK_OK(cudaEventRecord(after, first));
  CHECK_OK(cudaEventRecord(untimed, first));
  CHECK_OK(cudaStreamWaitEvent(independent, untimed));
  CHECK_OK(cudaEventRecord(untimed, second)); // the wait keeps to the earlier record
  add_digit(independent, 2);
  CHECK_EQ(cudaEventQuery(after), cudaErrorNotReady);
  CHECK_EQ(cudaEventElapsedTime(&ms, before, after), cudaErrorNotReady);
  CHECK_EQ(open_gate(), 12);
  CHECK_OK(cudaEventElapsedTime(&ms, before, after));
  CHECK(ms > 0);
  CHECK_EQ(cudaEventElapsedTime(&ms, before, untimed), cudaErrorInvalidResourceHandle);
  CHECK_OK(cudaEventDestroy(before));
  CHECK_EQ(cudaEventRecord(before), cudaErrorInvalidResourceHandle);
}

static void freed_by_others() {
  int *rounds, one = 1;
  CHECK_OK(cudaMalloc(&rounds, 4));
  close_gate(first);
  append<<<1, 1, 0, second>>>((int *)gate, 1);
  CHECK_OK(cudaStreamSynchronize(first));

  *gate = 0;
  work_until<<<3, 64, 0, first>>>(gate, rounds);
  CHECK_OK(cudaMemcpyAsync((void *)gate, &one, 4, cudaMemcpyHostToDevice, second));
  CHECK_OK(cudaStreamSynchronize(first));

  // For longer than it takes to declare a deadlock, another thread sleeps, or keeps queueing for the runtime's locks.
  for (bool sleeps : {true, false}) {
    close_gate(first);
    std::thread other([=] {
      const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
      if (sleeps) std::this_thread::sleep_until(end);
      while (std::chrono::steady_clock::now() < end) cudaStreamQuery(second);
      *gate = 1;
    });
    CHECK_OK(cudaStreamSynchronize(first));
    other.join();
  }
}

static void queued_work_keeps_its_arguments() {
  cudaStream_t doomed;
  int pageable = 7;
  CHECK_OK(cudaStreamCreate(&doomed));
  close_gate(doomed);
  CHECK_OK(cudaMemcpyAsync((void *)digits, &pageable, 4, cudaMemcpyHostToDevice, doomed));
  pageable = 0;
  add_digit(doomed, 8);
  CHECK_OK(cudaStreamDestroy(doomed));
  CHECK_EQ(cudaStreamQuery(doomed), cudaErrorInvalidResourceHandle);
  CHECK_EQ(open_gate(), 78);
}

static void callbacks() {
  static std::atomic<bool> released;
  static cudaError_t from_inside;
  *digits = 0;
  add_digit(first, 1);
  auto blocks = [](void *) {
    while (!released) std::this_thread::yield();
    *digits = *digits * 10 + 2;
    from_inside = cudaDeviceSynchronize();
  };
  auto reports = [](cudaStream_t stream, cudaError_t status, void *digit) {
    if (stream == first && status == cudaSuccess) *digits = *digits * 10 + (int)(size_t)digit;
  };
  CHECK_OK(cudaLaunchHostFunc(first, blocks, nullptr));
  add_digit(first, 3);
  CHECK_OK(cudaStreamAddCallback(first, reports, (void *)4, 0));
  released = true;
  CHECK_EQ(open_gate(), 1234);
  CHECK_EQ(from_inside, cudaErrorNotPermitted);
}

int main() {
  int least, greatest, priority;
  CHECK_OK(cudaMallocHost((void **)&gate, 4));
  CHECK_OK(cudaMallocHost((void **)&digits, 4));
  CHECK_OK(cudaStreamCreate(&first));
  CHECK_OK(cudaStreamCreateWithPriority(&second, cudaStreamDefault, -100));
  CHECK_OK(cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking));
  CHECK_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK_OK(cudaStreamGetPriority(second, &priority));
  CHECK(priority == greatest && greatest < least);
  default_streams();
  events();
  freed_by_others();
  queued_work_keeps_its_arguments();
  callbacks();
  close_gate(first); // the program may end with a kernel still waiting
  return check_result();
}
