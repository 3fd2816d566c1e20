// Memory of every kind, copies of every shape, and CUDA's errors for bad ones.
// test-once
// test-output: ^PASS$
// test-output: warning: a copy or fill of 1001 bytes was not done: its destination, .* has only 1000 bytes left
#include "check.h"

#include <cstdint>
#include <sys/mman.h>
#include <vector>

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 7;
__managed__ int shared_total = 40;
__device__ int *pointer_to_managed = &shared_total;

__global__ void increment(int *values, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i]++;
}

__global__ void use_variables() {
  counter += table[3];
  *pointer_to_managed += 1;
  shared_total += table[0];
}

__managed__ int early = 1;

// Kernels and variables are ready before the file's global objects are constructed.
static const int seen_by_a_constructor = [] {
  increment<<<1, 1>>>(&early, 1);
  cudaDeviceSynchronize();
  return early;
}();

static void bad_copies() {
  char *device, host[2000] = {};
  CHECK_OK(cudaMalloc(&device, 1000));
  CHECK_EQ(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  CHECK_EQ(cudaPeekAtLastError(), cudaErrorInvalidValue);
  CHECK_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  CHECK_EQ(cudaGetLastError(), cudaSuccess);
  CHECK_EQ(cudaMemcpy(host, device + 999, 2, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy(host, device, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy(device, host, 8, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy(device, nullptr, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy(device, (void *)64, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy((void *)"constant", device, 8, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy(host, device, SIZE_MAX, cudaMemcpyDefault), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy(device, host, 8, (cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection);
  CHECK_EQ(cudaMemcpy2D(device, 8, host, 16, 9, 2, cudaMemcpyHostToDevice), cudaErrorInvalidPitchValue);
  CHECK_EQ(cudaMemset(device + 1, 0, 1000), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemset(host, 0, 8), cudaErrorInvalidValue);
  CHECK_OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  CHECK_EQ(cudaFree(device + 1), cudaErrorInvalidValue);
  CHECK_EQ(cudaFree(host), cudaErrorInvalidValue);
  CHECK_EQ(cudaFreeHost(device), cudaErrorInvalidValue);
  CHECK_OK(cudaFree(device));
  CHECK_EQ(cudaFree(device), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpy(device, host, 8, cudaMemcpyDefault), cudaErrorInvalidValue);
  CHECK_OK(cudaFree(nullptr));
  CHECK_OK(cudaDeviceSynchronize()); // none of these is sticky
}

static void capacity() {
  size_t before, after, total;
  void *device;
  CHECK_OK(cudaMemGetInfo(&before, &total));
  CHECK_EQ(cudaMalloc(&device, total + 1), cudaErrorMemoryAllocation);
  CHECK_EQ(cudaMalloc(&device, SIZE_MAX), cudaErrorMemoryAllocation);
  CHECK_EQ(cudaMallocManaged(&device, SIZE_MAX - 100), cudaErrorMemoryAllocation);
  CHECK_OK(cudaMalloc(&device, 1 << 30));
  CHECK_EQ((uintptr_t)device % 256, 0u);
  CHECK_OK(cudaMemGetInfo(&after, &total));
  CHECK_EQ(before - after, 1u << 30);
  CHECK_OK(cudaFree(device));
  CHECK_OK(cudaMalloc(&device, 0));
  CHECK(device == nullptr);
}

static void kinds() {
  const int count = 3 << 20; // large enough for several threads to copy
  std::vector<int> pageable(count), back(count);
  int *device, *managed, *pinned, *mapped;
  CHECK_OK(cudaMalloc(&device, count * 4));
  CHECK_OK(cudaMallocManaged(&managed, count * 4));
  CHECK_OK(cudaHostAlloc(&pinned, count * 4, cudaHostAllocMapped));
  for (int i = 0; i < count; i++) pageable[i] = i;
  CHECK_OK(cudaMemcpy(device, pageable.data(), count * 4, cudaMemcpyHostToDevice));
  increment<<<count / 256, 256>>>(device, count);
  CHECK_OK(cudaMemcpy(managed, device, count * 4, cudaMemcpyDeviceToDevice));
  CHECK_OK(cudaMemPrefetchAsync(managed, count * 4, 0));
  increment<<<count / 256, 256>>>(managed, count);
  CHECK_OK(cudaMemcpy(pinned, managed, count * 4, cudaMemcpyDefault));
  CHECK_OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  increment<<<count / 256, 256>>>(mapped, count);
  CHECK_OK(cudaMemcpy(back.data(), pinned, count * 4, cudaMemcpyHostToHost));
  CHECK_OK(cudaHostRegister(back.data(), count * 4, cudaHostRegisterMapped));
  CHECK_EQ(cudaHostRegister(back.data() + 5, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
  increment<<<count / 256, 256>>>(back.data(), count);
  CHECK_OK(cudaDeviceSynchronize());
  int wrong = 0;
  for (int i = 0; i < count; i++) wrong += back[i] != i + 4;
  CHECK_EQ(wrong, 0);

  const std::pair<const void *, cudaMemoryType> types[] = {
      {device + 9, cudaMemoryTypeDevice}, {managed, cudaMemoryTypeManaged},       {pinned, cudaMemoryTypeHost},
      {back.data(), cudaMemoryTypeHost},  {&shared_total, cudaMemoryTypeManaged}, {&wrong, cudaMemoryTypeUnregistered}};
  for (auto [pointer, type] : types) {
    cudaPointerAttributes attributes;
    CHECK_OK(cudaPointerGetAttributes(&attributes, pointer));
    CHECK_EQ(attributes.type, type);
  }
  CHECK_EQ(cudaMemPrefetchAsync(device, 4, 0), cudaErrorInvalidValue);
  CHECK_OK(cudaHostUnregister(back.data()));
  CHECK_EQ(cudaHostUnregister(back.data()), cudaErrorHostMemoryNotRegistered);
  CHECK_EQ(cudaHostRegister((void *)4096, 64, 0), cudaErrorInvalidValue);
  CHECK_OK(cudaFree(device));
  CHECK_OK(cudaFree(managed));
  CHECK_OK(cudaFreeHost(pinned));
}

static void boxes() {
  char host[4][5][6], back[4][5][6] = {}, *bytes = &host[0][0][0];
  for (int i = 0; i < 120; i++) bytes[i] = i;
  cudaPitchedPtr device;
  CHECK_OK(cudaMalloc3D(&device, make_cudaExtent(6, 5, 4)));
  CHECK_EQ(device.pitch, 512u);
  CHECK_OK(cudaMemset3D(device, -1, make_cudaExtent(6, 5, 4)));

  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host, 6, 6, 5);
  copy.srcPos = make_cudaPos(2, 1, 1);
  copy.dstPtr = device;
  copy.dstPos = make_cudaPos(1, 2, 0);
  copy.extent = make_cudaExtent(4, 3, 2);
  copy.kind = cudaMemcpyHostToDevice;
  CHECK_OK(cudaMemcpy3D(&copy));
  CHECK_OK(cudaMemset2D((char *)device.ptr + 5, device.pitch, 99, 1, 2));
  CHECK_OK(cudaMemcpy2D(back, 6, device.ptr, device.pitch, 6, 20, cudaMemcpyDeviceToHost));
  for (int z = 0; z < 4; z++)
    for (int y = 0; y < 5; y++)
      for (int x = 0; x < 6; x++) {
        bool copied = x >= 1 && x < 5 && y >= 2 && z < 2;
        CHECK_EQ(back[z][y][x], copied ? host[z + 1][y - 1][x + 1] : x == 5 && y < 2 && z == 0 ? 99 : char(-1));
      }
  copy.extent.height = 4;
  CHECK_EQ(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
}

static void variables() {
  int value = 10, values[4];
  size_t bytes;
  void *address;
  CHECK_OK(cudaMemcpyToSymbol(table, &value, 4, 12));
  shared_total += 100;
  use_variables<<<1, 1>>>();
  CHECK_OK(cudaMemcpyFromSymbol(&value, counter, 4));
  CHECK_EQ(value, 17);
  CHECK_EQ(shared_total, 142);
  CHECK_OK(cudaGetSymbolSize(&bytes, table));
  CHECK_EQ(bytes, 16u);
  CHECK_OK(cudaGetSymbolAddress(&address, table));
  CHECK_OK(cudaMemcpy(values, address, 16, cudaMemcpyDeviceToHost));
  CHECK(values[0] == 1 && values[3] == 10);
  CHECK_EQ(cudaMemcpyToSymbol(table, values, 16, 4), cudaErrorInvalidValue);
  CHECK_EQ(cudaMemcpyToSymbol(value, values, 4), cudaErrorInvalidSymbol);
  CHECK_EQ(cudaMemcpyToSymbol(table, values, 4, 0, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);

  CHECK_OK(cudaMalloc(&address, 8));
  CHECK_OK(cudaDeviceReset());
  CHECK_EQ(cudaFree(address), cudaErrorInvalidValue);
  CHECK_OK(cudaMemcpyFromSymbol(&value, counter, 4));
  CHECK_EQ(value, 7);
}

static void pools() {
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  properties.maxSize = 4096;
  cudaMemPool_t pool;
  int *first, *second;
  uint64_t used, high;
  CHECK_OK(cudaMemPoolCreate(&pool, &properties));
  CHECK_OK(cudaDeviceSetMemPool(0, pool));
  CHECK_OK(cudaMallocAsync(&first, 3072, 0));
  CHECK_EQ(cudaMallocAsync(&second, 2048, 0), cudaErrorMemoryAllocation);
  CHECK_OK(cudaFreeAsync(first, 0));
  CHECK_OK(cudaMallocFromPoolAsync(&second, 2048, pool, 0));
  CHECK_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  CHECK_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &high));
  CHECK(used == 2048 && high == 3072);
  CHECK_OK(cudaMemPoolDestroy(pool));
  CHECK_OK(cudaFree(second)); // which outlives its pool
}

__global__ void allocate(int **lists, int bytes) {
  int *list = lists[threadIdx.x] = (int *)malloc(bytes);
  if (list) *list = threadIdx.x;
}

__global__ void release(int **lists, int *sum) {
  if (lists[threadIdx.x]) atomicAdd(sum, *lists[threadIdx.x] == threadIdx.x);
  free(lists[threadIdx.x]);
}

static void device_heap() {
  int **lists, *sum;
  CHECK_OK(cudaMalloc(&lists, 64 * sizeof(int *)));
  CHECK_OK(cudaMallocManaged(&sum, 4));
  CHECK_OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 10 << 10));
  for (int bytes : {100, 1024, 100}) {
    *sum = 0;
    allocate<<<1, 64>>>(lists, bytes);
    release<<<1, 64>>>(lists, sum);
    CHECK_OK(cudaDeviceSynchronize());
    CHECK_EQ(*sum, bytes == 100 ? 64 : 10);
  }
}

int main() {
  CHECK(seen_by_a_constructor == 2 && early == 2 && shared_total == 40);
  bad_copies();
  capacity();
  kinds();
  boxes();
  variables();
  pools();
  device_heap();
  return check_result();
}
