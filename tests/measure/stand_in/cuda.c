// What only libcuda.so.1 has. Device 0 has compute capability 9.0 and device 1 has 7.0.
#include "gpu.h"

EXPORT int cuGetErrorName(int status, const char **name) {
  *name = gpu_error_name(status);
  return 0;
}

EXPORT int cuDeviceGetAttribute(int *value, int attribute, int device) {
  switch (attribute) {
  case 10: *value = 32; return 0;
  case 13: *value = GPU_CLOCK_KHZ; return 0;
  case 16: *value = GPU_UNITS; return 0;
  case 38: *value = GPU_L2_BYTES; return 0;
  case 75: *value = device == 0 ? 9 : 7; return 0;
  case 76: *value = 0; return 0;
  default: return STATUS_INVALID_VALUE;
  }
}

EXPORT int cuDevicePrimaryCtxRetain(const void **context, int device) {
  *context = "context";
  return device < 2 ? 0 : STATUS_INVALID_VALUE;
}

EXPORT int cuCtxSetCurrent(const void *context) {
  if (context) gpu_make_current();
  return 0;
}
