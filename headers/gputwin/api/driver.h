// CUDA's driver API. gputwin lacks it, and declares enough for a program to build and to be told so when it calls.
// clang-format off
#pragma once

#include "refusal.h"

typedef enum cudaError_enum {
  CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_DEINITIALIZED = 4, CUDA_ERROR_NO_DEVICE = 100, CUDA_ERROR_INVALID_DEVICE = 101,
  CUDA_ERROR_INVALID_CONTEXT = 201, CUDA_ERROR_NOT_FOUND = 500, CUDA_ERROR_NOT_READY = 600,
  CUDA_ERROR_NOT_SUPPORTED = 801, CUDA_ERROR_UNKNOWN = 999
} CUresult;

#define __GPU_ATTRIBUTE(name, value) CU_DEVICE_ATTRIBUTE_##name = value,
typedef enum CUdevice_attribute_enum {
  __GPU_ATTRIBUTE(MAX_THREADS_PER_BLOCK, 1) __GPU_ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK, 8)
  __GPU_ATTRIBUTE(WARP_SIZE, 10) __GPU_ATTRIBUTE(CLOCK_RATE, 13) __GPU_ATTRIBUTE(MULTIPROCESSOR_COUNT, 16)
  __GPU_ATTRIBUTE(COMPUTE_MODE, 20) __GPU_ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR, 75)
  __GPU_ATTRIBUTE(COMPUTE_CAPABILITY_MINOR, 76)
} CUdevice_attribute;
#undef __GPU_ATTRIBUTE

typedef int CUdevice;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUlinkState_st *CUlinkState;
typedef struct __attribute__((aligned(64))) CUtensorMap_st { unsigned long long opaque[16]; } CUtensorMap;

#define __LACKS(name) __GPUTWIN_REFUSED(CUresult, cu##name, " (the CUDA driver API)")
__LACKS(Init) __LACKS(DriverGetVersion) __LACKS(GetErrorName) __LACKS(GetErrorString) __LACKS(GetProcAddress)
__LACKS(DeviceGet) __LACKS(DeviceGetCount) __LACKS(DeviceGetName) __LACKS(DeviceGetAttribute) __LACKS(DeviceTotalMem)
__LACKS(DeviceComputeCapability) __LACKS(DevicePrimaryCtxRetain) __LACKS(DevicePrimaryCtxRelease) __LACKS(CtxCreate)
__LACKS(CtxDestroy) __LACKS(CtxGetCurrent) __LACKS(CtxSetCurrent) __LACKS(CtxPushCurrent) __LACKS(CtxPopCurrent)
__LACKS(CtxGetDevice) __LACKS(CtxSynchronize) __LACKS(ModuleLoad) __LACKS(ModuleLoadData) __LACKS(ModuleLoadDataEx)
__LACKS(ModuleLoadFatBinary) __LACKS(ModuleUnload) __LACKS(ModuleGetFunction) __LACKS(ModuleGetGlobal)
__LACKS(LinkCreate) __LACKS(LinkAddData) __LACKS(LinkAddFile) __LACKS(LinkComplete) __LACKS(LinkDestroy)
__LACKS(LaunchKernel) __LACKS(LaunchKernelEx) __LACKS(LaunchCooperativeKernel) __LACKS(FuncGetAttribute)
__LACKS(FuncSetAttribute) __LACKS(OccupancyMaxActiveBlocksPerMultiprocessor) __LACKS(OccupancyMaxPotentialBlockSize)
__LACKS(MemAlloc) __LACKS(MemAllocHost) __LACKS(MemAllocManaged) __LACKS(MemAllocPitch) __LACKS(MemHostAlloc)
__LACKS(MemFree) __LACKS(MemFreeHost) __LACKS(MemGetInfo) __LACKS(MemGetAddressRange) __LACKS(Memcpy)
__LACKS(MemcpyAsync) __LACKS(MemcpyHtoD) __LACKS(MemcpyDtoH) __LACKS(MemcpyDtoD) __LACKS(MemcpyHtoDAsync)
__LACKS(MemcpyDtoHAsync) __LACKS(MemsetD8) __LACKS(MemsetD16) __LACKS(MemsetD32) __LACKS(MemCreate) __LACKS(MemRelease)
__LACKS(MemMap) __LACKS(MemUnmap) __LACKS(MemSetAccess) __LACKS(MemAddressReserve) __LACKS(MemAddressFree)
__LACKS(MemGetAllocationGranularity) __LACKS(PointerGetAttribute) __LACKS(StreamCreate) __LACKS(StreamDestroy)
__LACKS(StreamSynchronize) __LACKS(StreamWaitEvent) __LACKS(StreamWaitValue32) __LACKS(StreamWriteValue32)
__LACKS(EventCreate) __LACKS(EventDestroy) __LACKS(EventRecord) __LACKS(EventSynchronize) __LACKS(EventElapsedTime)
__LACKS(TensorMapEncodeTiled)
#undef __LACKS
