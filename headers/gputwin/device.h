// The device functions that cuda_runtime.h and hip/hip_runtime.h bring, with the C headers that come with them.
#pragma once

#include <gputwin/coordinates.h>

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

__GPUTWIN_DEVICE void __syncthreads() __attribute__((enable_if(true, ""))) { __gputwin_barrier(); }
