// float4, dim3 and the rest, for C and C++. HIP's differ from CUDA's, and a translation unit gets only one kind.
#pragma once
#define __VECTOR_TYPES_H__ // programs test for it

#include <gputwin/qualifiers.h>

#if defined(__cplusplus) && (defined(__HIP__) || defined(__GPUTWIN_HIP_VECTORS))
#include <gputwin/hip_vectors.h>
#else
#include <gputwin/cuda_vectors.h>
#endif

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __GPUTWIN_MEMBER constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
  __GPUTWIN_MEMBER constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __GPUTWIN_MEMBER constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
