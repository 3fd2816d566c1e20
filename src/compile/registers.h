// Asks a GPU's compiler how many registers kernels need: LLVM's back end for AMD, and ptxas, if it is on the PATH, for
// NVIDIA.
#pragma once

#include "base/cache.h"
#include "device/device.h"

typedef struct RegisterUse {
  const char *symbol;
  unsigned registers, spill_bytes; // of a thread; no registers if there is no answer
} RegisterUse;

// `bitcode` is the module that defines the kernels. `cache` may be NULL.
void registers_find(GBytes *bitcode, const Device *device, Cache *cache, RegisterUse *kernels, unsigned count);
