// The words that CUDA and HIP add to C++. In a file that is compiled as plain C or C++ they mean nothing.
#pragma once
#define __HOST_DEFINES_H__ // without it, Thrust undefines __host__ and __device__

#if defined(__CUDA__) || defined(__HIP__)
#define __GPUTWIN_GPU_LANGUAGE 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
// clang ignores its own `managed` attribute in CUDA, so the runtime finds these variables by the annotation.
#define __managed__ __attribute__((device, annotate("gputwin.managed")))
// __noinline__ is a keyword of clang's here. A macro would break libstdc++'s __attribute__((__noinline__)).
#else
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#define __shared__
#define __constant__
#define __managed__
#endif

#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__(bytes) __align__(bytes)
#define __inline_hint__

#if defined(__HIP__)
// The second argument counts waves for each execution unit, where CUDA's counts blocks for each SM.
#define __GPUTWIN_BOUNDS(threads, waves, ...)                                                                          \
  __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu(waves)))
#define __launch_bounds__(...) __GPUTWIN_BOUNDS(__VA_ARGS__, 0, 0)
#elif defined(__CUDA__)
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__ __attribute__((grid_constant))
#define __maxnreg__(registers)
#define __cluster_dims__(...) __GPUTWIN_UNAVAILABLE("thread block clusters")
// nvcc's tests for the lambdas that it restricts. clang's are all ordinary.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#else
#define __launch_bounds__(...)
#define __grid_constant__
#endif

// Makes each use of a declaration a compile error that names the feature.
#ifdef __clang__
#define __GPUTWIN_UNAVAILABLE(feature) __attribute__((unavailable("gputwin does not support " feature)))
#else
#define __GPUTWIN_UNAVAILABLE(feature) __attribute__((deprecated("gputwin does not support " feature)))
#endif

// Our own functions leave no frame and no line of their own, so that every message names the user's line.
#ifdef __GPUTWIN_GPU_LANGUAGE
#define __GPUTWIN_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __GPUTWIN_INLINE __inline__
#endif
#define __GPUTWIN_DEVICE static __device__ __GPUTWIN_INLINE
#define __GPUTWIN_ANYWHERE static __host__ __device__ __GPUTWIN_INLINE
#define __GPUTWIN_DEVICE_MEMBER __device__ __GPUTWIN_INLINE
#define __GPUTWIN_MEMBER __host__ __device__ __GPUTWIN_INLINE
