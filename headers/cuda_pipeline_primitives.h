// Asynchronous copies to shared memory. Here each is complete at once, so there is nothing to wait for.
#pragma once

#include <cuda_runtime.h>

__GPUTWIN_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zero_bytes = 0) {
  if (zero_bytes == 0) {
    memcpy(to, from, bytes);
    return;
  }
  for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = i < bytes - zero_bytes ? ((const char *)from)[i] : 0;
}
__GPUTWIN_DEVICE void __pipeline_commit() {}
__GPUTWIN_DEVICE void __pipeline_wait_prior(size_t) {}
