#include "module_driver.h"

#include <stdlib.h>

enum { STATUS_NO_DEVICE = 100, STATUS_INVALID_DEVICE = 101 }; // in both; ROCm 5 gives the second for the first

static const char *const vendor_names[] = {"CUDA", "HIP"};

static const struct {
  size_t offset;
  const char *names[2]; // by Vendor
} functions[] = {
    {offsetof(ModuleDriver, init), {"cuInit", "hipInit"}},
    {offsetof(ModuleDriver, device_count), {"cuDeviceGetCount", "hipGetDeviceCount"}},
    {offsetof(ModuleDriver, device_get), {"cuDeviceGet", "hipDeviceGet"}},
    {offsetof(ModuleDriver, device_name), {"cuDeviceGetName", "hipDeviceGetName"}},
    {offsetof(ModuleDriver, device_memory), {"cuDeviceTotalMem_v2", "hipDeviceTotalMem"}},
    {offsetof(ModuleDriver, device_attribute), {"cuDeviceGetAttribute", "hipDeviceGetAttribute"}},
    {offsetof(ModuleDriver, module_load), {"cuModuleLoadData", "hipModuleLoadData"}},
    {offsetof(ModuleDriver, module_function), {"cuModuleGetFunction", "hipModuleGetFunction"}},
    {offsetof(ModuleDriver, memory_allocate), {"cuMemAlloc_v2", "hipMalloc"}},
    {offsetof(ModuleDriver, memory_free), {"cuMemFree_v2", "hipFree"}},
    {offsetof(ModuleDriver, copy_in), {"cuMemcpyHtoD_v2", "hipMemcpyHtoD"}},
    {offsetof(ModuleDriver, copy_out), {"cuMemcpyDtoH_v2", "hipMemcpyDtoH"}},
    {offsetof(ModuleDriver, launch), {"cuLaunchKernel", "hipModuleLaunchKernel"}},
    {offsetof(ModuleDriver, event_create), {"cuEventCreate", "hipEventCreateWithFlags"}},
    {offsetof(ModuleDriver, event_record), {"cuEventRecord", "hipEventRecord"}},
    {offsetof(ModuleDriver, event_wait), {"cuEventSynchronize", "hipEventSynchronize"}},
    {offsetof(ModuleDriver, event_elapsed), {"cuEventElapsedTime", "hipEventElapsedTime"}},
};

void module_driver_check(const ModuleDriver *self, int status, const char *doing) {
  if (status != 0)
    fail("%s error %d (%s) while %s", vendor_names[self->vendor], status, self->error_name(self, status), doing);
}

unsigned module_driver_attribute(const ModuleDriver *self, int attribute) {
  int value = 0;
  module_driver_check(self, self->device_attribute(&value, attribute, self->device), "asking about the device");
  return (unsigned)value;
}

void module_driver_load(ModuleDriver *self, const void *image) {
  module_driver_check(self, self->module_load(&self->modules[self->module_count++], image), "loading the kernels");
}

static Handle find_kernel(const ModuleDriver *self, const char *name) {
  for (unsigned i = 0; i < self->module_count; i++) {
    Handle function = NULL;
    if (self->module_function(&function, self->modules[i], name) == 0) return function;
  }
  return NULL;
}

static Buffer module_allocate(Driver *driver, uint64_t bytes) {
  const ModuleDriver *self = (ModuleDriver *)driver;
  Buffer buffer = NULL;
  module_driver_check(self, self->memory_allocate(&buffer, bytes), "allocating memory");
  return buffer;
}

static void module_release(Driver *driver, Buffer buffer) {
  const ModuleDriver *self = (ModuleDriver *)driver;
  module_driver_check(self, self->memory_free(buffer), "freeing memory");
}

static void module_upload(Driver *driver, Buffer to, const void *from, uint64_t bytes) {
  const ModuleDriver *self = (ModuleDriver *)driver;
  module_driver_check(self, self->copy_in(to, from, bytes), "copying to the device");
}

static void module_download(Driver *driver, void *to, Buffer from, uint64_t bytes) {
  const ModuleDriver *self = (ModuleDriver *)driver;
  module_driver_check(self, self->copy_out(to, from, bytes), "copying from the device");
}

static uint64_t module_run(Driver *driver, Launch *launch, uint64_t count) {
  const ModuleDriver *self = (ModuleDriver *)driver;
  Handle kernel = find_kernel(self, launch->kernel);
  if (!kernel) fail("the driver cannot find the kernel %s", launch->kernel);
  void *arguments[] = {(void *)&launch->buffers[0], (void *)&launch->buffers[1], (void *)&launch->buffers[2],
                       &launch->numbers[0],         &launch->numbers[1],         &launch->numbers[2]};
  module_driver_check(self, self->event_record(self->start, NULL), "starting the timer");
  for (uint64_t i = 0; i < count; i++)
    module_driver_check(self, self->launch(kernel, launch->groups, 1, 1, launch->lanes, 1, 1, 0, NULL, arguments, NULL),
                        "launching");
  module_driver_check(self, self->event_record(self->stop, NULL), "stopping the timer");
  module_driver_check(self, self->event_wait(self->stop), "running a kernel");
  float ms = 0;
  module_driver_check(self, self->event_elapsed(&ms, self->start, self->stop), "reading the timer");
  return ms > 0 ? (uint64_t)((double)ms * 1e6) : 0;
}

// The context, with its modules and events, ends with the process.
static void module_close(Driver *driver) {
  free(((ModuleDriver *)driver)->image);
  free(driver);
}

static void pick_device(ModuleDriver *self, unsigned index) {
  const char *vendor = vendor_names[self->vendor];
  int count = 0;
  int status = self->init(0);
  if (status == 0) status = self->device_count(&count);
  if (status != 0 && status != STATUS_NO_DEVICE && status != STATUS_INVALID_DEVICE)
    fail_unsupported("the %s driver is installed but does not start: error %d (%s)", vendor, status,
                     self->error_name(self, status));
  if (count <= 0) fail_unsupported("the %s driver is installed but finds no GPU", vendor);
  if (index >= (unsigned)count) fail("there is no %s device %u; they are numbered 0 to %d", vendor, index, count - 1);
  module_driver_check(self, self->device_get(&self->device, (int)index), "opening the device");
}

ModuleDriver *module_driver_open(Vendor vendor, void *library, unsigned device_index,
                                 const char *(*error_name)(const ModuleDriver *self, int status)) {
  ModuleDriver *self = allocate(sizeof *self);
  self->driver = (Driver){.allocate = module_allocate,
                          .release = module_release,
                          .upload = module_upload,
                          .download = module_download,
                          .run = module_run,
                          .close = module_close};
  self->vendor = vendor;
  self->library = library;
  self->error_name = error_name;
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    library_bind(library, functions[i].names[vendor], (char *)self + functions[i].offset);
  pick_device(self, device_index);
  Description *description = &self->driver.description;
  module_driver_check(self, self->device_name(description->name, sizeof description->name - 1, self->device),
                      "asking for the device's name");
  size_t bytes = 0;
  module_driver_check(self, self->device_memory(&bytes, self->device), "asking for the memory's size");
  self->driver.memory_bytes = self->driver.max_buffer_bytes = bytes;
  return self;
}

Backend *module_driver_finish(ModuleDriver *self, const char *matrix_instruction, const Settings *settings) {
  module_driver_check(self, self->event_create(&self->start, 0), "making a timer");
  module_driver_check(self, self->event_create(&self->stop, 0), "making a timer");
  const char **instruction = self->driver.description.instruction;
  instruction[TYPE_FP32] = instruction[TYPE_FP64] = "fma";
  if (find_kernel(self, "probe_peak_fp16")) instruction[TYPE_FP16] = instruction[TYPE_BF16] = matrix_instruction;
  return gpu_open(&self->driver, settings);
}
