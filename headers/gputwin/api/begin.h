// CUDA's and HIP's host APIs differ mostly in a prefix, so the files of this folder declare both at once. They have no
// include guards: a public header defines __GPU_HIP as 0 or 1, and includes them between this file and end.h.
//
// __GPU(Name) is cudaName or hipName, and __GPU_API(Name) begins a function of that name that returns an error code.
#if __GPU_HIP
#define __GPU(name) hip##name
#define __GPU_API(name) hipError_t hip##name
#define __GPU_EITHER(cuda, hip) hip
#else
#define __GPU(name) cuda##name
#define __GPU_API(name) cudaError_t cuda##name
#define __GPU_EITHER(cuda, hip) cuda
#endif

#ifdef __cplusplus
#define __GPU_DEFAULT(value) = value
#define __GPU_BEGIN_C extern "C" {
#define __GPU_END_C }
#else
#define __GPU_DEFAULT(value)
#define __GPU_BEGIN_C
#define __GPU_END_C
#endif

#if defined(__CUDA__) || defined(__HIP__)
#define __GPU_INLINE static inline __attribute__((host, device, unused))
#else
#define __GPU_INLINE static inline __attribute__((unused))
#endif

#pragma GCC visibility push(default)
