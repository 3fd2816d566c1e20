// cuBLAS: GEMM, GEMV and level 1, over OpenBLAS.
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "cuComplex.h"
#include "cuda_runtime_api.h"

#include <stdint.h>

#ifdef __cplusplus
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#define __BLAS_HALF __half
#else
#define __BLAS_HALF uint16_t
#endif

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 8
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120800

#define __BLAS(name) cublas##name
#define __BLAS_CONSTANT(name) CUBLAS_##name
#define __BLAS_STREAM cudaStream_t
#define __BLAS_TYPE cudaDataType
#include "gputwin/api/blas.h"

typedef cudaDataType cublasDataType_t;

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((visibility("default"))) const char *cublasGetStatusName(cublasStatus_t status);
__attribute__((visibility("default"))) const char *cublasGetStatusString(cublasStatus_t status);
#ifdef __cplusplus
}
#endif

#endif
