// hipBLAS: GEMM, GEMV and level 1, over OpenBLAS.
#ifndef HIPBLAS_H
#define HIPBLAS_H

#include "../hip/hip_complex.h"
#include "../hip/hip_runtime_api.h"

#define hipblasVersionMajor 3
#define hipblasVersionMinor 0

typedef uint16_t hipblasHalf;

#define __BLAS(name) hipblas##name
#define __BLAS_CONSTANT(name) HIPBLAS_##name
#define __BLAS_STREAM hipStream_t
#define __BLAS_TYPE hipDataType
#define __BLAS_HALF hipblasHalf
#include "../gputwin/api/blas.h"

// The names of hipBLAS 2.
typedef hipDataType hipblasDatatype_t;
typedef hipFloatComplex hipblasComplex;
typedef hipDoubleComplex hipblasDoubleComplex;
#define HIPBLAS_R_16F HIP_R_16F
#define HIPBLAS_R_16B HIP_R_16BF
#define HIPBLAS_R_32F HIP_R_32F
#define HIPBLAS_R_64F HIP_R_64F
#define HIPBLAS_C_32F HIP_C_32F
#define HIPBLAS_C_64F HIP_C_64F
#define HIPBLAS_R_8I HIP_R_8I
#define HIPBLAS_R_32I HIP_R_32I

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) const char *hipblasStatusToString(hipblasStatus_t status);

#endif
