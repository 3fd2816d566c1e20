// The calls that CUDA and HIP share, under one or the other's names.
#include "gpu.h"

#include "host_kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef STAND_IN_HIP
#define API(cuda, hip) EXPORT int hip
#else
#define API(cuda, hip) EXPORT int cuda
#endif

enum { MAX_BUFFERS = 32, MAX_NAMES = 32, TILE_BYTES = 8192, LINK_BYTES = 128, GROUP_LANES = 128 };

typedef struct Event {
  double ns;
  bool waited_for;
} Event;

static struct {
  bool started, current;
  double now_ns;
  struct {
    void *address;
    size_t bytes;
  } buffers[MAX_BUFFERS];
  char names[MAX_NAMES][32];
  Event events[4];
  size_t event_count;
} gpu;

bool gpu_has_fault(const char *fault) {
  const char *wanted = getenv("STAND_IN_FAULT");
  return wanted && strcmp(wanted, fault) == 0;
}

const char *gpu_error_name(int status) {
  return status == STATUS_OUT_OF_MEMORY ? "OUT_OF_MEMORY" : "SOME_ERROR";
}

void gpu_make_current(void) {
  gpu.current = gpu.started;
}

static size_t size_of(const void *address) {
  for (int i = 0; i < MAX_BUFFERS; i++)
    if (gpu.buffers[i].address == address) return gpu.buffers[i].bytes;
  return 0;
}

API(cuInit, hipInit)(unsigned flags) {
  if (gpu_has_fault("no-device")) return STATUS_NO_DEVICE;
  if (gpu_has_fault("no-start")) return STATUS_NOT_INITIALIZED;
  gpu.started = flags == 0;
  return 0;
}

API(cuDeviceGetCount, hipGetDeviceCount)(int *count) {
  *count = 2;
  return gpu.started ? 0 : STATUS_NOT_INITIALIZED;
}

API(cuDeviceGet, hipDeviceGet)(int *device, int index) {
  *device = index;
  return 0;
}

API(cuDeviceGetName, hipDeviceGetName)(char *name, int size, int device) {
  snprintf(name, (size_t)size, "Stand-in GPU %d", device);
  return 0;
}

API(cuDeviceTotalMem_v2, hipDeviceTotalMem)(size_t *bytes, int device) {
  *bytes = (size_t)16 << 30;
  return device < 2 ? 0 : STATUS_INVALID_VALUE;
}

// A module is the text that it was loaded from.
API(cuModuleLoadData, hipModuleLoadData)(const char **module, const char *image) {
  *module = image;
  if (!gpu.current) return STATUS_INVALID_CONTEXT;
  return strstr(image, ".entry ") ? 0 : STATUS_INVALID_IMAGE;
}

API(cuModuleGetFunction, hipModuleGetFunction)(const char **function, const char *module, const char *name) {
  char entry[64];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  if (!strstr(module, entry)) return STATUS_NOT_FOUND;
  int slot = 0;
  while (gpu.names[slot][0] && strcmp(gpu.names[slot], name) != 0) slot++;
  snprintf(gpu.names[slot], sizeof gpu.names[slot], "%s", name);
  *function = gpu.names[slot];
  return 0;
}

API(cuMemAlloc_v2, hipMalloc)(void **address, size_t bytes) {
  if (!gpu.current) return STATUS_INVALID_CONTEXT;
  if (gpu_has_fault("no-memory") && bytes > GPU_L2_BYTES) return STATUS_OUT_OF_MEMORY;
  for (int i = 0; i < MAX_BUFFERS; i++) {
    if (gpu.buffers[i].address) continue;
    *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    gpu.buffers[i].address = *address;
    gpu.buffers[i].bytes = bytes;
    return *address == MAP_FAILED ? STATUS_OUT_OF_MEMORY : 0;
  }
  return STATUS_OUT_OF_MEMORY; // so a leak shows
}

API(cuMemFree_v2, hipFree)(void *address) {
  for (int i = 0; i < MAX_BUFFERS; i++) {
    if (gpu.buffers[i].address != address) continue;
    gpu.buffers[i].address = NULL;
    return munmap(address, gpu.buffers[i].bytes);
  }
  return STATUS_INVALID_VALUE;
}

API(cuMemcpyHtoD_v2, hipMemcpyHtoD)(void *to, const void *from, size_t bytes) {
  if (bytes > size_of(to)) return STATUS_INVALID_VALUE;
  memcpy(to, from, bytes);
  return 0;
}

API(cuMemcpyDtoH_v2, hipMemcpyDtoH)(void *to, const void *from, size_t bytes) {
  if (bytes > size_of(from)) return STATUS_INVALID_VALUE;
  memcpy(to, from, bytes);
  return 0;
}

static double by_level(size_t bytes, double l1, double l2, double memory) {
  if (bytes <= 16 << 10) return l1;
  return bytes <= GPU_L2_BYTES ? l2 : memory;
}

// What the kernel would take, worked out from its arguments; negative when it would leave its buffers.
static double cost_ns(const char *kernel, double groups, double lanes, void *const buffers[3],
                      const unsigned numbers[3]) {
  double x = numbers[0], y = numbers[1], z = numbers[2];
  size_t in = size_of(buffers[0]), out = size_of(buffers[2]);
  if (!in || !size_of(buffers[1]) || !out) return -1;
  if (strcmp(kernel, "probe_empty") == 0) return 0;
  if (strcmp(kernel, "probe_chase") == 0) return x * by_level(in, GPU_L1_NS, GPU_L2_NS, GPU_MEMORY_NS);
  if (lanes != GROUP_LANES) return -1;
  if (strcmp(kernel, "probe_fill") == 0) return groups * TILE_BYTES == out && x * LINK_BYTES <= out ? 0 : -1;
  double pass_ns = groups * y * TILE_BYTES / by_level(in, GPU_L1_GB_S, GPU_L2_GB_S, GPU_MEMORY_GB_S);
  if (strcmp(kernel, "probe_read") == 0) return x * TILE_BYTES <= in ? pass_ns : -1;
  if (strcmp(kernel, "probe_copy") == 0) return x * TILE_BYTES <= in && in == out ? 2 * pass_ns : -1;
  if (strcmp(kernel, "probe_peak_fp32") == 0) return groups * lanes * x * 96 * 2 / GPU_FP32_GFLOPS;
  if (strcmp(kernel, "probe_peak_fp64") == 0) return groups * lanes * x * 96 * 2 / GPU_FP64_GFLOPS;
  if (strstr(kernel, "probe_peak_")) return groups * (lanes / 32) * x * 8 * (2 * 16 * 8 * 16) / GPU_MATRIX_GFLOPS;
  if (groups * lanes < x * y || x * y * sizeof(float) > out) return -1;
  host_kernels_run(kernel, (unsigned)groups, (unsigned)lanes, buffers, numbers);
  return 2 * x * y * z / 100;
}

API(cuLaunchKernel, hipModuleLaunchKernel)(const char *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                           unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                           void *stream, void **arguments, void **extra) {
  if (gpu_has_fault("crash")) abort();
  if (!grid_x || grid_x >> 31 || grid_y * grid_z * block_y * block_z != 1 || shared_bytes || stream || extra)
    return STATUS_INVALID_VALUE;
  void *buffers[3];
  unsigned numbers[3];
  for (int i = 0; i < 3; i++) {
    buffers[i] = *(void **)arguments[i];
    numbers[i] = *(unsigned *)arguments[3 + i];
  }
  double ns = cost_ns(kernel, grid_x, block_x, buffers, numbers);
  gpu.now_ns += GPU_LAUNCH_NS + ns;
  return ns < 0 ? STATUS_ILLEGAL_ADDRESS : 0;
}

API(cuEventCreate, hipEventCreateWithFlags)(Event **event, unsigned flags) {
  if (flags || !gpu.current || gpu.event_count == 4) return STATUS_INVALID_VALUE;
  *event = &gpu.events[gpu.event_count++];
  return 0;
}

API(cuEventRecord, hipEventRecord)(Event *event, void *stream) {
  *event = (Event){gpu.now_ns, false};
  return stream ? STATUS_INVALID_VALUE : 0;
}

API(cuEventSynchronize, hipEventSynchronize)(Event *event) {
  event->waited_for = true;
  return 0;
}

API(cuEventElapsedTime, hipEventElapsedTime)(float *ms, const Event *start, const Event *stop) {
  *ms = (float)((stop->ns - start->ns) / 1e6);
  return stop->waited_for ? 0 : STATUS_NOT_READY;
}
