// OpenCL, CUDA and HIP run the same kernels (kernels.c.cl) in the same way (gpu.c). A Driver is the little that
// differs.
#pragma once

#include "probe.h"

extern const char kernels_source[], kernels_ptx[], kernels_sm80_ptx[];

enum { GPU_GROUP_LANES = 128, TILE_BYTES = 8192 };

typedef void *Buffer; // a device address or a cl_mem

typedef struct Launch {
  const char *kernel;
  uint32_t groups, lanes;
  Buffer buffers[3];   // a, b, out
  uint32_t numbers[3]; // x, y, z
} Launch;

typedef struct Driver Driver;
struct Driver {
  Description description;    // all but `levels`
  uint64_t memory_bytes;      // in all
  uint64_t max_buffer_bytes;  // in one piece
  uint64_t l2_bytes;          // 0 when unknown
  uint64_t l3_bytes;          // 0 when there is none
  unsigned cpu_vector_floats; // 0 unless the device is the host's CPU
  Buffer (*allocate)(Driver *self, uint64_t bytes);
  void (*release)(Driver *self, Buffer buffer);
  void (*upload)(Driver *self, Buffer to, const void *from, uint64_t bytes);
  void (*download)(Driver *self, void *to, Buffer from, uint64_t bytes);
  // Launches `count` times back to back and waits. Returns the nanoseconds that the device's own timer saw.
  uint64_t (*run)(Driver *self, Launch *launch, uint64_t count);
  void (*close)(Driver *self);
};

// Takes the driver over.
Backend *gpu_open(Driver *driver, const Settings *settings);

// Opens the first of a NULL-terminated list of shared libraries that loads, or fails with `advice` and the reason.
void *library_open(const char *const *names, const char *advice);

// Stores the function's address in the function pointer at `slot`, or fails.
void library_bind(void *library, const char *name, void *slot);
