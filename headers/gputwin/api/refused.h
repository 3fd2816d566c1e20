// The runtime functions that gputwin lacks; see begin.h and refusal.h.
// clang-format off

typedef struct { char reserved[64]; } __GPU(IpcMemHandle_t);
typedef struct { char reserved[64]; } __GPU(IpcEventHandle_t);
typedef struct __GPU(GraphicsResource) *__GPU(GraphicsResource_t);
typedef struct __GPU(ExternalMemory_st) *__GPU(ExternalMemory_t);
typedef struct __GPU(ExternalSemaphore_st) *__GPU(ExternalSemaphore_t);
typedef struct __GPU(UserObject_st) *__GPU(UserObject_t);
enum { __GPU(IpcMemLazyEnablePeerAccess) = 1, __GPU(GraphDebugDotFlagsVerbose) = 1 };

#define __LACKS(name) __GPUTWIN_REFUSED(__GPU(Error_t), __GPU(name), "")
__LACKS(IpcGetMemHandle) __LACKS(IpcOpenMemHandle) __LACKS(IpcCloseMemHandle) __LACKS(IpcGetEventHandle)
__LACKS(IpcOpenEventHandle) __LACKS(MemPoolExportPointer) __LACKS(MemPoolImportPointer)
__LACKS(MemPoolExportToShareableHandle) __LACKS(MemPoolImportFromShareableHandle) __LACKS(ImportExternalMemory)
__LACKS(DestroyExternalMemory) __LACKS(ExternalMemoryGetMappedBuffer) __LACKS(ExternalMemoryGetMappedMipmappedArray)
__LACKS(ImportExternalSemaphore) __LACKS(DestroyExternalSemaphore) __LACKS(SignalExternalSemaphoresAsync)
__LACKS(WaitExternalSemaphoresAsync) __LACKS(GraphicsMapResources) __LACKS(GraphicsUnmapResources)
__LACKS(GraphicsUnregisterResource) __LACKS(GraphicsResourceGetMappedPointer) __LACKS(GraphicsSubResourceGetMappedArray)
__LACKS(GraphicsResourceSetMapFlags) __LACKS(MallocMipmappedArray) __LACKS(FreeMipmappedArray)
__LACKS(GetMipmappedArrayLevel) __LACKS(BindTexture) __LACKS(BindTexture2D) __LACKS(BindTextureToArray)
__LACKS(UnbindTexture) __LACKS(BindSurfaceToArray) __LACKS(MemRangeGetAttribute) __LACKS(MemRangeGetAttributes)
__LACKS(Memcpy3DPeer) __LACKS(Memcpy3DPeerAsync) __LACKS(MemcpyBatchAsync) __LACKS(LaunchCooperativeKernelMultiDevice)
__LACKS(OccupancyMaxActiveClusters) __LACKS(OccupancyMaxPotentialClusterSize) __LACKS(GetDriverEntryPoint)
__LACKS(GetFuncBySymbol) __LACKS(StreamCopyAttributes) __LACKS(StreamBeginCaptureToGraph) __LACKS(GraphAddNode)
__LACKS(GraphAddMemAllocNode) __LACKS(GraphAddMemFreeNode) __LACKS(GraphAddMemcpyNodeToSymbol)
__LACKS(GraphAddMemcpyNodeFromSymbol) __LACKS(GraphConditionalHandleCreate) __LACKS(GraphDebugDotPrint)
__LACKS(GraphInstantiateWithParams) __LACKS(GraphNodeFindInClone) __LACKS(GraphNodeSetEnabled)
__LACKS(GraphNodeGetDependentNodes) __LACKS(GraphHostNodeSetParams) __LACKS(GraphExecHostNodeSetParams)
__LACKS(GraphKernelNodeSetAttribute) __LACKS(GraphMemcpyNodeGetParams) __LACKS(GraphMemsetNodeGetParams)
__LACKS(GraphRetainUserObject) __LACKS(UserObjectCreate) __LACKS(DeviceGetGraphMemAttribute) __LACKS(DeviceGraphMemTrim)
#if __GPU_HIP
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipCtx_t *hipCtx_t;
__LACKS(ModuleLoad) __LACKS(ModuleLoadData) __LACKS(ModuleLoadDataEx) __LACKS(ModuleUnload) __LACKS(ModuleGetFunction)
__LACKS(ModuleGetGlobal) __LACKS(ModuleLaunchKernel) __LACKS(CtxCreate) __LACKS(CtxDestroy) __LACKS(CtxGetCurrent)
__LACKS(CtxSetCurrent) __LACKS(ExtLaunchKernel) __LACKS(ExtStreamCreateWithCUMask) __LACKS(StreamWaitValue32)
__LACKS(StreamWriteValue32) __LACKS(MemCreate) __LACKS(MemMap) __LACKS(MemUnmap) __LACKS(MemRelease)
__LACKS(MemAddressReserve) __LACKS(MemAddressFree) __LACKS(MemSetAccess)
#endif
#undef __LACKS
