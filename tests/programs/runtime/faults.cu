// A kernel's faults become sticky errors, the host's crashes stay its own, and what we lack is refused by name.
// test-output: ^PASS$
// test-output: in kernel store: illegal memory access.* at address 0x[0-9a-f]+.*, in block \(0, 0, 0\)
// test-output: faults.cu:[0-9]+: in kernel store: .*store of 4 bytes .* which is not device memory
// test-output: faults.cu:[0-9]+: .*insist.*: block: \[0,0,0\], thread: \[3,0,0\] Assertion `threadIdx.x < 2` failed.
// test-case: crash => 1 SIGSEGV|[Ss]egmentation fault
// test-case: handler => 9 ^the program's handler$
// test-case: ipc => 3 faults.cu:[0-9]+: cudaIpcGetMemHandle is not supported
// test-case: driver => 3 faults.cu:[0-9]+: cuInit \(the CUDA driver API\) is not supported
#include "check.h"

#include <csignal>
#include <cuda.h>
#include <string>
#include <unistd.h>

__global__ void store(int *values, long index) {
  values[index] = 1;
}
__global__ void follow(int **pointer) {
  **pointer = 1;
}
__global__ void insist() {
  assert(threadIdx.x < 2);
}
__global__ void give_up() {
  __trap();
}
__global__ void print(const char **text) {
  printf("%s\n", *text);
}
__global__ void free_twice() {
  void *memory = malloc(8);
  free(memory);
  free(memory);
}

static int *fresh(size_t bytes = 64) {
  int *memory;
  CHECK_OK(cudaMallocManaged(&memory, bytes));
  return memory;
}

template <class T> static T *holding(T pointer) {
  T *memory = (T *)fresh();
  *memory = pointer;
  return memory;
}

static void expect_fault(cudaError_t error) {
  void *memory;
  CHECK_OK(cudaGetLastError()); // the launch itself succeeded
  CHECK_EQ(cudaDeviceSynchronize(), error);
  CHECK_EQ(cudaGetLastError(), error);
  CHECK_EQ(cudaGetLastError(), error);
  CHECK_EQ(cudaMalloc(&memory, 4), error);
  CHECK_OK(cudaDeviceReset());
}

static void exit_from_handler(int) {
  const char text[] = "the program's handler\n";
  write(1, text, sizeof text - 1);
  _exit(9);
}

int main(int argc, char **argv) {
  const std::string which = argc > 1 ? argv[1] : "";
  cudaIpcMemHandle_t handle;
  if (which == "ipc") cudaIpcGetMemHandle(&handle, fresh());
  if (which == "driver") cuInit(0);

  store<<<1000, 32>>>(fresh(), 1 << 28);
  cudaDeviceReset();
  if (which == "handler") signal(SIGSEGV, exit_from_handler);
  store<<<1, 32>>>(fresh(), -(1 << 28));
  expect_fault(cudaErrorIllegalAddress);
  if (which == "crash" || which == "handler") *(volatile int *)16 = 0;

  store<<<1, 32>>>(nullptr, 0);
  expect_fault(cudaErrorIllegalAddress);

  int *freed = fresh(8 << 20);
  CHECK_OK(cudaFree(freed));
  store<<<1, 32>>>(freed, 0);
  expect_fault(cudaErrorIllegalAddress);

  int on_host = 0, *untouched = fresh();
  *untouched = 0;
  store<<<1, 32>>>(&on_host, 0);
  store<<<1, 32>>>(untouched, 0);
  CHECK_EQ(cudaStreamSynchronize(0), cudaErrorIllegalAddress);
  CHECK_EQ(*untouched, 0);
  CHECK_OK(cudaDeviceReset());
  follow<<<1, 32>>>(holding(&on_host));
  expect_fault(cudaErrorIllegalAddress);
  CHECK_EQ(on_host, 0);

  CHECK_OK(cudaHostRegister(&on_host, 4, 0));
  follow<<<1, 32>>>(holding(&on_host));
  CHECK_OK(cudaHostUnregister(&on_host));
  CHECK_EQ(on_host, 1);
  follow<<<1, 32>>>(holding(&on_host));
  expect_fault(cudaErrorIllegalAddress);

  print<<<1, 1>>>(holding((const char *)16));
  expect_fault(cudaErrorIllegalAddress);
  insist<<<1, 4>>>();
  expect_fault(cudaErrorAssert);
  give_up<<<1, 1>>>();
  expect_fault(cudaErrorLaunchFailure);
  free_twice<<<1, 1>>>();
  expect_fault(cudaErrorLaunchFailure);
  return check_result();
}
