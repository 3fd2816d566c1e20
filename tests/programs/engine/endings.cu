// Kernels that cannot finish. Each is reported with its cause and its line.
// test-case: poll => 1 deadlock.*40 threads are polling at .*endings\.cu:15.*3 blocks wait in all
// test-case: mask => 1 deadlock.*waiting for the lanes in a mask at .*endings\.cu:20.*in a barrier at .*endings\.cu:22
// test-case: relock => 1 deadlock.*32 threads are polling at .*endings\.cu:26
// test-case: overflow => 1 endings\.cu:30.*stack overflow
// test-case: bad-call => 1 endings\.cu:38.*no device function
// test-case: assembly => 3 endings\.cu:42.*no\.such\.instruction
// test-case: alloca => 3 endings\.cu:46.*alloca
// test-case: wild => 1 endings\.cu:52.*illegal
#include "parts/results.h"

#include <string>

__global__ void poll_in_vain(int *out) {
  while (!atomicOr(out, 0)) continue;
}

__global__ void wait_at_two_places(int *out) {
  if (threadIdx.x < 16)
    out[threadIdx.x] = __shfl_sync(~0u, 1, 0);
  else
    __syncthreads();
}

__global__ void never_unlock(int *out) {
  while (atomicExch(out, 1)) continue;
}

__device__ int descend(int depth) {
  return depth ? descend(depth - 1) * 3 % 1000 + 1 : 0;
}

__global__ void recurse(int *out, int depth) {
  out[threadIdx.x] = descend(threadIdx.x == 7 ? depth : 1);
}

__global__ void call(int *out, int (*function)(int)) {
  *out = function(1);
}

__global__ void unknown_assembly(int *out) {
  if (*out) asm volatile("no.such.instruction;");
}

__global__ void variable_array(int *out) {
  volatile int *array = (int *)__builtin_alloca(*out * sizeof(int));
  array[threadIdx.x % *out] = 1;
}

__global__ void follow(int **pointers) {
  int *pointer = pointers[threadIdx.x];
  *pointer = 1;
}

int main(int argc, char **argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  int *out = zeroed();
  *out = name == "assembly" || name == "alloca";
  if (name == "poll") poll_in_vain<<<3, 40>>>(out);
  if (name == "mask") wait_at_two_places<<<1, 32>>>(out);
  if (name == "relock") never_unlock<<<1, 33>>>(out);
  if (name == "overflow") recurse<<<1, 32>>>(out, 100000);
  if (name == "bad-call") call<<<1, 1>>>(out, (int (*)(int))out);
  if (name == "alloca") variable_array<<<1, 1>>>(out);
  if (name == "wild") follow<<<1, 32>>>((int **)out);
  if (name == "assembly" || name.empty()) unknown_assembly<<<1, 1>>>(out); // refused only when reached
  CHECK_OK(cudaDeviceSynchronize());
  if (!name.empty()) return check_result();

  CHECK_OK(cudaDeviceSetLimit(cudaLimitStackSize, 64 * 1024));
  recurse<<<1, 32>>>(out, 2000);
  int deep = 0;
  for (int i = 0; i < 2000; i++) deep = deep * 3 % 1000 + 1;
  check_each("recurse", out, 32, [=](int i) { return i == 7 ? deep : 1; });
  return check_result();
}
