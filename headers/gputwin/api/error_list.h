// The error codes: value, CUDA's name, HIP's name where it has one, and the text that programs print and match.
// clang-format off
__GPU_ERROR(0, cudaSuccess, hipSuccess, "no error")
__GPU_ERROR(1, cudaErrorInvalidValue, hipErrorInvalidValue, "invalid argument")
__GPU_ERROR(2, cudaErrorMemoryAllocation, hipErrorOutOfMemory, "out of memory")
__GPU_ERROR(3, cudaErrorInitializationError, hipErrorNotInitialized, "initialization error")
__GPU_ERROR(4, cudaErrorCudartUnloading, hipErrorDeinitialized, "driver shutting down")
__GPU_ERROR(5, cudaErrorProfilerDisabled, hipErrorProfilerDisabled,
            "profiler disabled while using external profiling tool")
__GPU_ERROR(6, cudaErrorProfilerNotInitialized, hipErrorProfilerNotInitialized,
            "profiler not initialized: call cudaProfilerInitialize()")
__GPU_ERROR(7, cudaErrorProfilerAlreadyStarted, hipErrorProfilerAlreadyStarted, "profiler already started")
__GPU_ERROR(8, cudaErrorProfilerAlreadyStopped, hipErrorProfilerAlreadyStopped, "profiler already stopped")
__GPU_ERROR(9, cudaErrorInvalidConfiguration, hipErrorInvalidConfiguration, "invalid configuration argument")
__GPU_ERROR(12, cudaErrorInvalidPitchValue, hipErrorInvalidPitchValue, "invalid pitch argument")
__GPU_ERROR(13, cudaErrorInvalidSymbol, hipErrorInvalidSymbol, "invalid device symbol")
__GPU_CUDA_ERROR(16, cudaErrorInvalidHostPointer, "invalid host pointer")
__GPU_ERROR(17, cudaErrorInvalidDevicePointer, hipErrorInvalidDevicePointer, "invalid device pointer")
__GPU_CUDA_ERROR(18, cudaErrorInvalidTexture, "invalid texture reference")
__GPU_CUDA_ERROR(20, cudaErrorInvalidChannelDescriptor, "invalid channel descriptor")
__GPU_ERROR(21, cudaErrorInvalidMemcpyDirection, hipErrorInvalidMemcpyDirection, "invalid copy direction for memcpy")
__GPU_CUDA_ERROR(26, cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type")
__GPU_CUDA_ERROR(27, cudaErrorInvalidNormSetting, "read as normalized float not supported for data type")
__GPU_CUDA_ERROR(31, cudaErrorNotYetImplemented, "feature not yet implemented")
__GPU_ERROR(35, cudaErrorInsufficientDriver, hipErrorInsufficientDriver,
            "CUDA driver version is insufficient for CUDA runtime version")
__GPU_CUDA_ERROR(46, cudaErrorDevicesUnavailable, "CUDA-capable device(s) is/are busy or unavailable")
__GPU_ERROR(52, cudaErrorMissingConfiguration, hipErrorMissingConfiguration,
            "__global__ function call is not configured")
__GPU_ERROR(53, cudaErrorPriorLaunchFailure, hipErrorPriorLaunchFailure, "unspecified launch failure in prior launch")
__GPU_ERROR(98, cudaErrorInvalidDeviceFunction, hipErrorInvalidDeviceFunction, "invalid device function")
__GPU_ERROR(100, cudaErrorNoDevice, hipErrorNoDevice, "no CUDA-capable device is detected")
__GPU_ERROR(101, cudaErrorInvalidDevice, hipErrorInvalidDevice, "invalid device ordinal")
__GPU_ERROR(200, cudaErrorInvalidKernelImage, hipErrorInvalidImage, "device kernel image is invalid")
__GPU_ERROR(201, cudaErrorDeviceUninitialized, hipErrorInvalidContext, "invalid device context")
__GPU_ERROR(205, cudaErrorMapBufferObjectFailed, hipErrorMapFailed, "mapping of buffer object failed")
__GPU_ERROR(206, cudaErrorUnmapBufferObjectFailed, hipErrorUnmapFailed, "unmapping of buffer object failed")
__GPU_ERROR(207, cudaErrorArrayIsMapped, hipErrorArrayIsMapped, "array is mapped")
__GPU_ERROR(208, cudaErrorAlreadyMapped, hipErrorAlreadyMapped, "resource already mapped")
__GPU_ERROR(209, cudaErrorNoKernelImageForDevice, hipErrorNoBinaryForGpu,
            "no kernel image is available for execution on the device")
__GPU_ERROR(210, cudaErrorAlreadyAcquired, hipErrorAlreadyAcquired, "resource already acquired")
__GPU_ERROR(211, cudaErrorNotMapped, hipErrorNotMapped, "resource not mapped")
__GPU_ERROR(214, cudaErrorECCUncorrectable, hipErrorECCNotCorrectable, "uncorrectable ECC error encountered")
__GPU_ERROR(215, cudaErrorUnsupportedLimit, hipErrorUnsupportedLimit, "limit is not supported on this architecture")
__GPU_ERROR(216, cudaErrorDeviceAlreadyInUse, hipErrorContextAlreadyInUse,
            "exclusive-thread device already in use by a different thread")
__GPU_ERROR(217, cudaErrorPeerAccessUnsupported, hipErrorPeerAccessUnsupported,
            "peer access is not supported between these two devices")
__GPU_ERROR(218, cudaErrorInvalidPtx, hipErrorInvalidKernelFile, "a PTX JIT compilation failed")
__GPU_CUDA_ERROR(222, cudaErrorUnsupportedPtxVersion, "the provided PTX was compiled with an unsupported toolchain.")
__GPU_ERROR(300, cudaErrorInvalidSource, hipErrorInvalidSource, "device kernel image is invalid")
__GPU_ERROR(301, cudaErrorFileNotFound, hipErrorFileNotFound, "file not found")
__GPU_ERROR(302, cudaErrorSharedObjectSymbolNotFound, hipErrorSharedObjectSymbolNotFound,
            "shared object symbol not found")
__GPU_ERROR(303, cudaErrorSharedObjectInitFailed, hipErrorSharedObjectInitFailed, "shared object initialization failed")
__GPU_ERROR(304, cudaErrorOperatingSystem, hipErrorOperatingSystem,
            "OS call failed or operation not supported on this OS")
__GPU_ERROR(400, cudaErrorInvalidResourceHandle, hipErrorInvalidHandle, "invalid resource handle")
__GPU_ERROR(401, cudaErrorIllegalState, hipErrorIllegalState, "the operation cannot be performed in the present state")
__GPU_ERROR(500, cudaErrorSymbolNotFound, hipErrorNotFound, "named symbol not found")
__GPU_ERROR(600, cudaErrorNotReady, hipErrorNotReady, "device not ready")
__GPU_ERROR(700, cudaErrorIllegalAddress, hipErrorIllegalAddress, "an illegal memory access was encountered")
__GPU_ERROR(701, cudaErrorLaunchOutOfResources, hipErrorLaunchOutOfResources, "too many resources requested for launch")
__GPU_ERROR(702, cudaErrorLaunchTimeout, hipErrorLaunchTimeOut, "the launch timed out and was terminated")
__GPU_ERROR(704, cudaErrorPeerAccessAlreadyEnabled, hipErrorPeerAccessAlreadyEnabled, "peer access is already enabled")
__GPU_ERROR(705, cudaErrorPeerAccessNotEnabled, hipErrorPeerAccessNotEnabled, "peer access has not been enabled")
__GPU_ERROR(708, cudaErrorSetOnActiveProcess, hipErrorSetOnActiveProcess,
            "cannot set while device is active in this process")
__GPU_ERROR(709, cudaErrorContextIsDestroyed, hipErrorContextIsDestroyed, "context is destroyed")
__GPU_ERROR(710, cudaErrorAssert, hipErrorAssert, "device-side assert triggered")
__GPU_CUDA_ERROR(711, cudaErrorTooManyPeers, "peer mapping resources exhausted")
__GPU_ERROR(712, cudaErrorHostMemoryAlreadyRegistered, hipErrorHostMemoryAlreadyRegistered,
            "part or all of the requested memory range is already mapped")
__GPU_ERROR(713, cudaErrorHostMemoryNotRegistered, hipErrorHostMemoryNotRegistered,
            "pointer does not correspond to a registered memory region")
__GPU_CUDA_ERROR(714, cudaErrorHardwareStackError, "hardware stack error")
__GPU_CUDA_ERROR(715, cudaErrorIllegalInstruction, "an illegal instruction was encountered")
__GPU_CUDA_ERROR(716, cudaErrorMisalignedAddress, "misaligned address")
__GPU_CUDA_ERROR(717, cudaErrorInvalidAddressSpace, "operation not supported on global/shared address space")
__GPU_CUDA_ERROR(718, cudaErrorInvalidPc, "invalid program counter")
__GPU_ERROR(719, cudaErrorLaunchFailure, hipErrorLaunchFailure, "unspecified launch failure")
__GPU_ERROR(720, cudaErrorCooperativeLaunchTooLarge, hipErrorCooperativeLaunchTooLarge,
            "too many blocks in cooperative launch")
__GPU_CUDA_ERROR(800, cudaErrorNotPermitted, "operation not permitted")
__GPU_ERROR(801, cudaErrorNotSupported, hipErrorNotSupported, "operation not supported")
__GPU_CUDA_ERROR(802, cudaErrorSystemNotReady, "system not yet initialized")
__GPU_CUDA_ERROR(803, cudaErrorSystemDriverMismatch, "system has unsupported display driver / cuda driver combination")
__GPU_ERROR(900, cudaErrorStreamCaptureUnsupported, hipErrorStreamCaptureUnsupported,
            "operation not permitted when stream is capturing")
__GPU_ERROR(901, cudaErrorStreamCaptureInvalidated, hipErrorStreamCaptureInvalidated,
            "operation failed due to a previous error during capture")
__GPU_ERROR(902, cudaErrorStreamCaptureMerge, hipErrorStreamCaptureMerge,
            "operation would result in a merge of separate capture sequences")
__GPU_ERROR(903, cudaErrorStreamCaptureUnmatched, hipErrorStreamCaptureUnmatched,
            "capture was not ended in the same stream as it began")
__GPU_ERROR(904, cudaErrorStreamCaptureUnjoined, hipErrorStreamCaptureUnjoined, "capturing stream has unjoined work")
__GPU_ERROR(905, cudaErrorStreamCaptureIsolation, hipErrorStreamCaptureIsolation,
            "dependency created on uncaptured work in another stream")
__GPU_ERROR(906, cudaErrorStreamCaptureImplicit, hipErrorStreamCaptureImplicit,
            "operation would make the legacy stream depend on a capturing blocking stream")
__GPU_ERROR(907, cudaErrorCapturedEvent, hipErrorCapturedEvent,
            "operation not permitted on an event last recorded in a capturing stream")
__GPU_ERROR(908, cudaErrorStreamCaptureWrongThread, hipErrorStreamCaptureWrongThread,
            "attempt to terminate a thread-local capture sequence from another thread")
__GPU_CUDA_ERROR(909, cudaErrorTimeout, "wait operation timed out")
__GPU_ERROR(910, cudaErrorGraphExecUpdateFailure, hipErrorGraphExecUpdateFailure,
            "the graph update was not performed because it included changes which violated constraints specific to instantiated graph update")
__GPU_ERROR(999, cudaErrorUnknown, hipErrorUnknown, "unknown error")
