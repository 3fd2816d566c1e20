// Checks the copies and fills that the program asks for, and hands them to streams.
#pragma once

#include "runtime/api.h"

typedef struct Copy {
  Transfer transfer;
  bool from_pageable, to_pageable; // host memory that the API does not know
  bool within_devices;
} Copy;

// These check their arguments and describe the work.
cudaError_t copy_plan_linear(Copy *copy, void *to, const void *from, size_t bytes, cudaMemcpyKind kind);
cudaError_t copy_plan_box(Copy *copy, const cudaMemcpy3DParms *box);
// `width` counts elements of 1, 2 or 4 bytes.
cudaError_t copy_plan_fill(Copy *copy, cudaPitchedPtr to, cudaExtent extent, unsigned value, unsigned element_bytes);

typedef enum CopyMode { COPY_ASYNCHRONOUS, COPY_SYNCHRONOUS } CopyMode;

// Returns when CUDA's rules let the caller go on. Pageable memory is always done with by then.
cudaError_t copy_submit(const Copy *copy, cudaStream_t handle, CopyMode mode);
