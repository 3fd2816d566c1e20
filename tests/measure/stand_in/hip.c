// What only libamdhip64.so has, with hipRTC inside as in ROCm 5. "Compiling" lists the kernels that the source names.
#include "gpu.h"

#include <stdio.h>
#include <string.h>

static char code[4096] = "amdgcn-amd-amdhsa--gfx90a:xnack-\n";
static const char compile_log[] = "kernels.hip:1: error: the stand-in was told to fail\n";

EXPORT const char *hipGetErrorName(int status) {
  return gpu_error_name(status);
}

EXPORT int hipDeviceGetAttribute(int *value, int attribute, int device) {
  switch (attribute) {
  case 5: *value = GPU_CLOCK_KHZ; return 0;
  case 19: *value = GPU_L2_BYTES; return 0;
  case 63: *value = GPU_UNITS; return 0;
  case 87: *value = device == 0 ? 64 : 32; return 0;
  default: return STATUS_INVALID_VALUE;
  }
}

EXPORT int hipSetDevice(int device) {
  if (device < 2) gpu_make_current();
  return 0;
}

EXPORT int hiprtcCreateProgram(const char **program, const char *source, const char *name, int headers, void *texts,
                               void *names) {
  *program = source;
  return !name || headers || texts || names;
}

EXPORT int hiprtcCompileProgram(const char *program, int option_count, const char **options) {
  if (gpu_has_fault("no-compile") || (option_count && !options)) return 6;
  for (const char *at = program; (at = strstr(at, "KERNEL(probe_")); at++) {
    const char *name = at + strlen("KERNEL(");
    snprintf(code + strlen(code), sizeof code - strlen(code), ".entry %.*s(\n", (int)strcspn(name, ",)"), name);
  }
  return 0;
}

EXPORT int hiprtcGetProgramLogSize(const char *program, size_t *bytes) {
  *bytes = sizeof compile_log;
  return !program;
}

EXPORT int hiprtcGetProgramLog(const char *program, char *text) {
  memcpy(text, compile_log, sizeof compile_log);
  return !program;
}

EXPORT int hiprtcGetCodeSize(const char *program, size_t *bytes) {
  *bytes = sizeof code;
  return !program;
}

EXPORT int hiprtcGetCode(const char *program, char *image) {
  memcpy(image, code, sizeof code);
  return !program;
}

EXPORT int hiprtcDestroyProgram(const char **program) {
  *program = NULL;
  return 0;
}
