// NVIDIA GPUs, through the driver's own library. The driver compiles the kernels' PTX, so no toolkit is needed.
#include "module_driver.h"

#include <stdio.h>

enum {
  ATTRIBUTE_WARP_SIZE = 10,
  ATTRIBUTE_CLOCK_KHZ = 13,
  ATTRIBUTE_MULTIPROCESSORS = 16,
  ATTRIBUTE_L2_BYTES = 38,
  ATTRIBUTE_CAPABILITY_MAJOR = 75,
  ATTRIBUTE_CAPABILITY_MINOR = 76,
};

static const char *cuda_error_name(const ModuleDriver *self, int status) {
  int (*get_name)(int status, const char **name) = NULL;
  library_bind(self->library, "cuGetErrorName", (void *)&get_name);
  const char *name = NULL;
  return get_name(status, &name) == 0 ? name : "unknown";
}

static void make_current(const ModuleDriver *self) {
  int (*retain)(Handle *context, int device) = NULL;
  int (*set_current)(Handle context) = NULL;
  library_bind(self->library, "cuDevicePrimaryCtxRetain", (void *)&retain);
  library_bind(self->library, "cuCtxSetCurrent", (void *)&set_current);
  Handle context = NULL;
  module_driver_check(self, retain(&context, self->device), "making a context");
  module_driver_check(self, set_current(context), "entering the context");
}

Backend *cuda_open(const Settings *settings) {
  static const char *const names[] = {"libcuda.so.1", NULL};
  void *library = library_open(names, "there is no CUDA driver: this back end needs an NVIDIA GPU and its driver");
  ModuleDriver *self = module_driver_open(VENDOR_CUDA, library, settings->device, cuda_error_name);
  make_current(self);

  Description *description = &self->driver.description;
  unsigned major = module_driver_attribute(self, ATTRIBUTE_CAPABILITY_MAJOR);
  if (major < 5) fail_unsupported("%s is older than compute capability 5.0", description->name);
  (void)snprintf(description->architecture, sizeof description->architecture, "sm_%u%u", major,
                 module_driver_attribute(self, ATTRIBUTE_CAPABILITY_MINOR));
  description->units = module_driver_attribute(self, ATTRIBUTE_MULTIPROCESSORS);
  description->lanes = module_driver_attribute(self, ATTRIBUTE_WARP_SIZE);
  description->clock_hz = (uint64_t)module_driver_attribute(self, ATTRIBUTE_CLOCK_KHZ) * 1000;
  self->driver.l2_bytes = module_driver_attribute(self, ATTRIBUTE_L2_BYTES);

  module_driver_load(self, kernels_ptx);
  if (major >= 8) module_driver_load(self, kernels_sm80_ptx);
  return module_driver_finish(self, "mma.sync", settings);
}
