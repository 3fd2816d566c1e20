// AMD GPUs, through the HIP runtime of ROCm 5 or later. hipRTC, which comes with it, compiles the kernels for the
// current device.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "module_driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  ATTRIBUTE_CLOCK_KHZ = 5,
  ATTRIBUTE_L2_BYTES = 19,
  ATTRIBUTE_MULTIPROCESSORS = 63,
  ATTRIBUTE_WARP_SIZE = 87,
};

typedef struct Compiler {
  int (*create)(Handle *program, const char *source, const char *name, int headers, void *texts, void *names);
  int (*compile)(Handle program, int option_count, const char **options);
  int (*log_size)(Handle program, size_t *bytes);
  int (*log)(Handle program, char *text);
  int (*code_size)(Handle program, size_t *bytes);
  int (*code)(Handle program, char *image);
  int (*destroy)(Handle *program);
} Compiler;

static const char *hip_error_name(const ModuleDriver *self, int status) {
  const char *(*get_name)(int status) = NULL;
  library_bind(self->library, "hipGetErrorName", (void *)&get_name);
  return get_name(status);
}

// Before ROCm 6 the runtime's own library holds hipRTC.
static Compiler open_compiler(void *library) {
  static const char *const names[] = {
      "libhiprtc.so", "libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "/opt/rocm/lib/libhiprtc.so", NULL};
  if (!dlsym(library, "hiprtcCreateProgram"))
    library = library_open(names, "HIP is installed without hipRTC, which compiles the kernels");
  Compiler compiler;
  library_bind(library, "hiprtcCreateProgram", (void *)&compiler.create);
  library_bind(library, "hiprtcCompileProgram", (void *)&compiler.compile);
  library_bind(library, "hiprtcGetProgramLogSize", (void *)&compiler.log_size);
  library_bind(library, "hiprtcGetProgramLog", (void *)&compiler.log);
  library_bind(library, "hiprtcGetCodeSize", (void *)&compiler.code_size);
  library_bind(library, "hiprtcGetCode", (void *)&compiler.code);
  library_bind(library, "hiprtcDestroyProgram", (void *)&compiler.destroy);
  return compiler;
}

// The layout of hipDeviceProp_t changes between releases, but the compiled code always names its target.
static void find_architecture(Description *description, const char *image, size_t bytes) {
  static const char triple[] = "amdgcn-amd-amdhsa--";
  const char *target = memmem(image, bytes, triple, strlen(triple));
  if (!target) return;
  target += strlen(triple);
  (void)snprintf(description->architecture, sizeof description->architecture, "%.*s",
                 (int)strspn(target, "gfx0123456789abcde"), target);
}

static void load_kernels(ModuleDriver *self) {
  Compiler compiler = open_compiler(self->library);
  Handle program = NULL;
  const char *options[] = {"-O3"};
  size_t bytes = 0;
  if (compiler.create(&program, kernels_source, "kernels.hip", 0, NULL, NULL) != 0) fail("hipRTC does not start");
  int status = compiler.compile(program, (int)COUNT_OF(options), options);
  if (status != 0) {
    compiler.log_size(program, &bytes);
    char *log = allocate(bytes + 1);
    compiler.log(program, log);
    (void)fputs(log, stderr);
    free(log);
    fail("hipRTC error %d while compiling the kernels", status);
  }
  if (compiler.code_size(program, &bytes) != 0) fail("hipRTC made no code");
  self->image = allocate(bytes + 1);
  if (compiler.code(program, self->image) != 0) fail("hipRTC made no code");
  compiler.destroy(&program);
  find_architecture(&self->driver.description, self->image, bytes);
  module_driver_load(self, self->image);
}

Backend *hip_open(const Settings *settings) {
  static const char *const names[] = {"libamdhip64.so",
                                      "libamdhip64.so.7",
                                      "libamdhip64.so.6",
                                      "libamdhip64.so.5",
                                      "/opt/rocm/lib/libamdhip64.so",
                                      NULL};
  void *library = library_open(names, "there is no HIP runtime: this back end needs an AMD GPU and ROCm");
  ModuleDriver *self = module_driver_open(VENDOR_HIP, library, settings->device, hip_error_name);
  int (*set_device)(int index) = NULL;
  library_bind(library, "hipSetDevice", (void *)&set_device);
  module_driver_check(self, set_device((int)settings->device), "choosing the device");

  Description *description = &self->driver.description;
  description->units = module_driver_attribute(self, ATTRIBUTE_MULTIPROCESSORS);
  description->lanes = module_driver_attribute(self, ATTRIBUTE_WARP_SIZE);
  description->clock_hz = (uint64_t)module_driver_attribute(self, ATTRIBUTE_CLOCK_KHZ) * 1000;
  self->driver.l2_bytes = module_driver_attribute(self, ATTRIBUTE_L2_BYTES);
  load_kernels(self);
  return module_driver_finish(self, "mfma", settings);
}
