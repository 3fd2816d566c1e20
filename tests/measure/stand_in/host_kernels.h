// The probe's kernels in their GPU shape, compiled for the host and run a thread at a time.
#pragma once

#include <stdbool.h>

// False when there is no such kernel.
bool host_kernels_run(const char *name, unsigned groups, unsigned lanes, void *const buffers[3],
                      const unsigned numbers[3]);
