// Stream capture and graphs; see begin.h.

typedef struct __GPU_EITHER(CUgraph_st, ihipGraph) * __GPU(Graph_t);
typedef struct __GPU_EITHER(CUgraphNode_st, hipGraphNode) * __GPU(GraphNode_t);
typedef struct __GPU_EITHER(CUgraphExec_st, hipGraphExec) * __GPU(GraphExec_t);

typedef enum __GPU(StreamCaptureMode) {
  __GPU(StreamCaptureModeGlobal),
  __GPU(StreamCaptureModeThreadLocal),
  __GPU(StreamCaptureModeRelaxed),
} __GPU(StreamCaptureMode);

typedef enum __GPU(StreamCaptureStatus) {
  __GPU(StreamCaptureStatusNone),
  __GPU(StreamCaptureStatusActive),
  __GPU(StreamCaptureStatusInvalidated),
} __GPU(StreamCaptureStatus);

typedef enum __GPU(GraphNodeType) {
  __GPU(GraphNodeTypeKernel) = 0,
  __GPU(GraphNodeTypeMemcpy) = 1,
  __GPU(GraphNodeTypeMemset) = 2,
  __GPU(GraphNodeTypeHost) = 3,
  __GPU(GraphNodeTypeGraph) = 4,
  __GPU(GraphNodeTypeEmpty) = 5,
  __GPU(GraphNodeTypeWaitEvent) = 6,
  __GPU(GraphNodeTypeEventRecord) = 7,
  __GPU(GraphNodeTypeMemAlloc) = 10,
  __GPU(GraphNodeTypeMemFree) = 11,
} __GPU(GraphNodeType);

typedef struct __GPU(KernelNodeParams) {
  void *func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
} __GPU(KernelNodeParams);

typedef struct __GPU(MemsetParams) {
  void *dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} __GPU(MemsetParams);

typedef struct __GPU(HostNodeParams) {
  __GPU(HostFn_t) fn;
  void *userData;
} __GPU(HostNodeParams);

typedef enum __GPU(GraphExecUpdateResult) {
  __GPU(GraphExecUpdateSuccess),
  __GPU(GraphExecUpdateError),
  __GPU(GraphExecUpdateErrorTopologyChanged),
  __GPU(GraphExecUpdateErrorNodeTypeChanged),
  __GPU(GraphExecUpdateErrorFunctionChanged),
  __GPU(GraphExecUpdateErrorParametersChanged),
  __GPU(GraphExecUpdateErrorNotSupported),
} __GPU(GraphExecUpdateResult);

#if !__GPU_HIP
typedef struct cudaGraphExecUpdateResultInfo_st {
  cudaGraphExecUpdateResult result;
  cudaGraphNode_t errorNode, errorFromNode;
} cudaGraphExecUpdateResultInfo;
#endif

typedef enum __GPU(GraphInstantiateFlags) {
  __GPU(GraphInstantiateFlagAutoFreeOnLaunch) = 1,
  __GPU(GraphInstantiateFlagUpload) = 2,
  __GPU(GraphInstantiateFlagDeviceLaunch) = 4,
  __GPU(GraphInstantiateFlagUseNodePriority) = 8,
} __GPU(GraphInstantiateFlags);
