// A made-up GPU behind the stand-in CUDA and HIP libraries. It checks each call as a driver would, really computes
// matrix products, and charges every launch to a virtual clock at the rates below, which `measure` must then recover.
// STAND_IN_FAULT in the environment makes it misbehave: no-device, no-start, no-memory, crash or no-compile.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

enum { GPU_UNITS = 100, GPU_CLOCK_KHZ = 2000000, GPU_L2_BYTES = 32 << 20 };
enum {
  GPU_L1_GB_S = 24000,
  GPU_L2_GB_S = 6000,
  GPU_MEMORY_GB_S = 3000,
  GPU_L1_NS = 16,
  GPU_L2_NS = 130,
  GPU_MEMORY_NS = 400
};
enum { GPU_FP32_GFLOPS = 50000, GPU_FP64_GFLOPS = 25000, GPU_MATRIX_GFLOPS = 600000, GPU_LAUNCH_NS = 2500 };

// The same in CUDA and HIP.
enum {
  STATUS_INVALID_VALUE = 1,
  STATUS_OUT_OF_MEMORY = 2,
  STATUS_NOT_INITIALIZED = 3,
  STATUS_NO_DEVICE = 100,
  STATUS_INVALID_IMAGE = 200,
  STATUS_INVALID_CONTEXT = 201,
  STATUS_NOT_FOUND = 500,
  STATUS_NOT_READY = 600,
  STATUS_ILLEGAL_ADDRESS = 700,
};

bool gpu_has_fault(const char *fault);
const char *gpu_error_name(int status);

// Until this, everything that needs a context fails.
void gpu_make_current(void);
