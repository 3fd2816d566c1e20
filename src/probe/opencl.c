// The OpenCL 1.2 driver, through the ICD loader. Devices are numbered across all platforms, GPUs first.
#include "gpu.h"
#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  CL_DEVICE_TYPE_CPU = 2,
  CL_DEVICE_TYPE_GPU = 4,
  CL_DEVICE_TYPE_ACCELERATOR = 8,
  CL_DEVICE_TYPE = 0x1000,
  CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
  CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100c,
  CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
  CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101e,
  CL_DEVICE_GLOBAL_MEM_SIZE = 0x101f,
  CL_DEVICE_NAME = 0x102b,
  CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
  CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103a,
  CL_PROGRAM_BUILD_LOG = 0x1183,
  CL_PROFILING_COMMAND_START = 0x1282,
  CL_PROFILING_COMMAND_END = 0x1283,
  CL_QUEUE_PROFILING_ENABLE = 2,
  CL_MEM_READ_WRITE = 1,
};
enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

typedef void *Handle;

typedef struct OpenCl {
  Driver driver;
  Handle device, context, queue, program;
  int (*clGetPlatformIDs)(unsigned, Handle *, unsigned *);
  int (*clGetDeviceIDs)(Handle, uint64_t, unsigned, Handle *, unsigned *);
  int (*clGetDeviceInfo)(Handle, unsigned, size_t, void *, size_t *);
  Handle (*clCreateContext)(const intptr_t *, unsigned, const Handle *, void *, void *, int *);
  Handle (*clCreateCommandQueue)(Handle, Handle, uint64_t, int *);
  Handle (*clCreateProgramWithSource)(Handle, unsigned, const char **, const size_t *, int *);
  int (*clBuildProgram)(Handle, unsigned, const Handle *, const char *, void *, void *);
  int (*clGetProgramBuildInfo)(Handle, Handle, unsigned, size_t, void *, size_t *);
  Handle (*clCreateKernel)(Handle, const char *, int *);
  int (*clSetKernelArg)(Handle, unsigned, size_t, const void *);
  Handle (*clCreateBuffer)(Handle, uint64_t, size_t, void *, int *);
  int (*clEnqueueWriteBuffer)(Handle, Handle, unsigned, size_t, size_t, const void *, unsigned, void *, void *);
  int (*clEnqueueReadBuffer)(Handle, Handle, unsigned, size_t, size_t, void *, unsigned, void *, void *);
  int (*clEnqueueNDRangeKernel)(Handle, Handle, unsigned, const size_t *, const size_t *, const size_t *, unsigned,
                                void *, Handle *);
  int (*clFinish)(Handle);
  int (*clGetEventProfilingInfo)(Handle, unsigned, size_t, void *, size_t *);
  int (*clReleaseEvent)(Handle);
  int (*clReleaseKernel)(Handle);
  int (*clReleaseMemObject)(Handle);
  int (*clReleaseProgram)(Handle);
  int (*clReleaseCommandQueue)(Handle);
  int (*clReleaseContext)(Handle);
} OpenCl;

static void bind_functions(OpenCl *cl) {
  static const char *const names[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
  void *library = library_open(names, "OpenCL is not installed: install its loader and a driver (on Debian, "
                                      "pocl-opencl-icd for the CPU)");
#define BIND(function) library_bind(library, #function, (void *)&cl->function)
  BIND(clGetPlatformIDs);
  BIND(clGetDeviceIDs);
  BIND(clGetDeviceInfo);
  BIND(clCreateContext);
  BIND(clCreateCommandQueue);
  BIND(clCreateProgramWithSource);
  BIND(clBuildProgram);
  BIND(clGetProgramBuildInfo);
  BIND(clCreateKernel);
  BIND(clSetKernelArg);
  BIND(clCreateBuffer);
  BIND(clEnqueueWriteBuffer);
  BIND(clEnqueueReadBuffer);
  BIND(clEnqueueNDRangeKernel);
  BIND(clFinish);
  BIND(clGetEventProfilingInfo);
  BIND(clReleaseEvent);
  BIND(clReleaseKernel);
  BIND(clReleaseMemObject);
  BIND(clReleaseProgram);
  BIND(clReleaseCommandQueue);
  BIND(clReleaseContext);
#undef BIND
}

static void check(int status, const char *doing) {
  if (status != 0) fail("OpenCL error %d while %s", status, doing);
}

static Handle find_device(const OpenCl *cl, unsigned index) {
  static const uint64_t kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU};
  Handle platforms[MAX_PLATFORMS];
  unsigned platform_count = 0;
  if (cl->clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != 0) platform_count = 0;
  unsigned seen = 0;
  for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
    for (unsigned platform = 0; platform < smaller(platform_count, MAX_PLATFORMS); platform++) {
      Handle devices[MAX_DEVICES];
      unsigned count = 0;
      if (cl->clGetDeviceIDs(platforms[platform], kinds[kind], MAX_DEVICES, devices, &count) != 0) continue;
      count = (unsigned)smaller(count, MAX_DEVICES);
      if (index - seen < count) return devices[index - seen];
      seen += count;
    }
  }
  if (!seen) fail_unsupported("OpenCL has no device: install a driver (on Debian, pocl-opencl-icd for the CPU)");
  fail("there is no OpenCL device %u; they are numbered 0 to %u", index, seen - 1);
}

// A 32-bit or 64-bit property; 0 when the device does not have it.
static uint64_t device_number(const OpenCl *cl, unsigned property) {
  union {
    uint32_t narrow;
    uint64_t wide;
  } value = {.wide = 0};
  size_t size = 0;
  if (cl->clGetDeviceInfo(cl->device, property, sizeof value, &value, &size) != 0) return 0;
  return size == sizeof value.narrow ? value.narrow : value.wide;
}

// OpenCL names one cache and does not say which. On the host's CPU, Linux knows them all; on a GPU, one too large to
// be a first level is taken for L2.
static void find_caches(OpenCl *cl) {
  Driver *driver = &cl->driver;
  if (driver->cpu_vector_floats) {
    HostCache caches[MAX_LEVELS - 1];
    unsigned count = host_caches(0, caches);
    if (count > 1) driver->l2_bytes = caches[1].capacity_bytes;
    if (count > 2) driver->l3_bytes = caches[2].capacity_bytes;
    return;
  }
  uint64_t bytes = device_number(cl, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  if (bytes >= MIB) driver->l2_bytes = bytes;
}

static void describe_device(OpenCl *cl) {
  Driver *driver = &cl->driver;
  Description *description = &driver->description;
  check(cl->clGetDeviceInfo(cl->device, CL_DEVICE_NAME, sizeof description->name, description->name, NULL),
        "asking for the device's name");
  description->units = (unsigned)device_number(cl, CL_DEVICE_MAX_COMPUTE_UNITS);
  description->clock_hz = device_number(cl, CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1000000;
  description->instruction[TYPE_FP32] = "fma";
  if (device_number(cl, CL_DEVICE_DOUBLE_FP_CONFIG)) description->instruction[TYPE_FP64] = "fma";
  driver->memory_bytes = device_number(cl, CL_DEVICE_GLOBAL_MEM_SIZE);
  driver->max_buffer_bytes = device_number(cl, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  if (device_number(cl, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
    driver->cpu_vector_floats = (unsigned)larger(4, device_number(cl, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
  find_caches(cl);
}

static void build_kernels(OpenCl *cl) {
  char options[128];
  int length =
      snprintf(options, sizeof options, "-w%s", cl->driver.description.instruction[TYPE_FP64] ? " -DHAS_FP64" : "");
  unsigned width = cl->driver.cpu_vector_floats;
  if (width)
    (void)snprintf(options + length, sizeof options - (size_t)length, " -DCPU_VECTOR_FLOATS=%u -DCPU_VECTOR_DOUBLES=%u",
                   width, width / 2);
  int status = 0;
  const char *source = kernels_source;
  cl->program = cl->clCreateProgramWithSource(cl->context, 1, &source, NULL, &status);
  check(status, "loading the kernels");
  status = cl->clBuildProgram(cl->program, 1, &cl->device, options, NULL, NULL);
  if (status == 0) return;
  char log[16384] = "";
  cl->clGetProgramBuildInfo(cl->program, cl->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
  (void)fputs(log, stderr);
  check(status, "compiling the kernels");
}

static Buffer opencl_allocate(Driver *self, uint64_t bytes) {
  OpenCl *cl = (OpenCl *)self;
  int status = 0;
  Buffer buffer = cl->clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
  check(status, "allocating memory");
  return buffer;
}

static void opencl_release(Driver *self, Buffer buffer) {
  ((OpenCl *)self)->clReleaseMemObject(buffer);
}

static void opencl_upload(Driver *self, Buffer to, const void *from, uint64_t bytes) {
  OpenCl *cl = (OpenCl *)self;
  check(cl->clEnqueueWriteBuffer(cl->queue, to, true, 0, bytes, from, 0, NULL, NULL), "copying to the device");
}

static void opencl_download(Driver *self, void *to, Buffer from, uint64_t bytes) {
  OpenCl *cl = (OpenCl *)self;
  check(cl->clEnqueueReadBuffer(cl->queue, from, true, 0, bytes, to, 0, NULL, NULL), "copying from the device");
}

static uint64_t event_time(const OpenCl *cl, Handle event, unsigned moment) {
  uint64_t ns = 0;
  check(cl->clGetEventProfilingInfo(event, moment, sizeof ns, &ns, NULL), "reading the device's timer");
  return ns;
}

static uint64_t opencl_run(Driver *self, Launch *launch, uint64_t count) {
  OpenCl *cl = (OpenCl *)self;
  int status = 0;
  Handle kernel = cl->clCreateKernel(cl->program, launch->kernel, &status);
  check(status, "finding a kernel");
  for (unsigned i = 0; i < 3; i++) {
    check(cl->clSetKernelArg(kernel, i, sizeof(Buffer), (const void *)&launch->buffers[i]), "passing a buffer");
    check(cl->clSetKernelArg(kernel, 3 + i, sizeof(uint32_t), &launch->numbers[i]), "passing a number");
  }
  size_t local = launch->lanes;
  size_t global = local * launch->groups;
  Handle first = NULL;
  Handle last = NULL;
  for (uint64_t i = 0; i < count; i++) {
    Handle *event = i + 1 == count ? &last : NULL;
    if (i == 0) event = &first;
    check(cl->clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &global, &local, 0, NULL, event), "launching");
  }
  check(cl->clFinish(cl->queue), "running a kernel");
  uint64_t ns =
      event_time(cl, last ? last : first, CL_PROFILING_COMMAND_END) - event_time(cl, first, CL_PROFILING_COMMAND_START);
  cl->clReleaseEvent(first);
  if (last) cl->clReleaseEvent(last);
  cl->clReleaseKernel(kernel);
  return ns;
}

static void opencl_close(Driver *self) {
  OpenCl *cl = (OpenCl *)self;
  cl->clReleaseProgram(cl->program);
  cl->clReleaseCommandQueue(cl->queue);
  cl->clReleaseContext(cl->context);
  free(cl);
}

Backend *opencl_open(const Settings *settings) {
  OpenCl *cl = allocate(sizeof *cl);
  cl->driver = (Driver){.allocate = opencl_allocate,
                        .release = opencl_release,
                        .upload = opencl_upload,
                        .download = opencl_download,
                        .run = opencl_run,
                        .close = opencl_close};
  bind_functions(cl);
  cl->device = find_device(cl, settings->device);
  describe_device(cl);
  int status = 0;
  cl->context = cl->clCreateContext(NULL, 1, &cl->device, NULL, NULL, &status);
  check(status, "opening the device");
  cl->queue = cl->clCreateCommandQueue(cl->context, cl->device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "making a queue");
  build_kernels(cl);
  return gpu_open(&cl->driver, settings);
}
