// cuBLAS and hipBLAS. The includer defines __BLAS(Name) and __BLAS_CONSTANT(NAME) to paste its prefixes, and
// __BLAS_STREAM, __BLAS_TYPE and __BLAS_HALF as its types for streams, data types and halves.
// clang-format off

typedef enum {
  __BLAS_CONSTANT(STATUS_SUCCESS) = 0, __BLAS_CONSTANT(STATUS_NOT_INITIALIZED) = 1,
  __BLAS_CONSTANT(STATUS_ALLOC_FAILED) = 3, __BLAS_CONSTANT(STATUS_INVALID_VALUE) = 7,
  __BLAS_CONSTANT(STATUS_ARCH_MISMATCH) = 8, __BLAS_CONSTANT(STATUS_MAPPING_ERROR) = 11,
  __BLAS_CONSTANT(STATUS_EXECUTION_FAILED) = 13, __BLAS_CONSTANT(STATUS_INTERNAL_ERROR) = 14,
  __BLAS_CONSTANT(STATUS_NOT_SUPPORTED) = 15, __BLAS_CONSTANT(STATUS_LICENSE_ERROR) = 16,
} __BLAS(Status_t);

typedef enum {
  __BLAS_CONSTANT(OP_N), __BLAS_CONSTANT(OP_T), __BLAS_CONSTANT(OP_C),
} __BLAS(Operation_t);

typedef enum {
  __BLAS_CONSTANT(POINTER_MODE_HOST), __BLAS_CONSTANT(POINTER_MODE_DEVICE),
} __BLAS(PointerMode_t);

typedef enum {
  __BLAS_CONSTANT(ATOMICS_NOT_ALLOWED), __BLAS_CONSTANT(ATOMICS_ALLOWED),
} __BLAS(AtomicsMode_t);

typedef enum {
  __BLAS_CONSTANT(FILL_MODE_LOWER), __BLAS_CONSTANT(FILL_MODE_UPPER), __BLAS_CONSTANT(FILL_MODE_FULL),
} __BLAS(FillMode_t);

typedef enum {
  __BLAS_CONSTANT(DIAG_NON_UNIT), __BLAS_CONSTANT(DIAG_UNIT),
} __BLAS(DiagType_t);

typedef enum {
  __BLAS_CONSTANT(SIDE_LEFT), __BLAS_CONSTANT(SIDE_RIGHT),
} __BLAS(SideMode_t);

typedef enum {
  __BLAS_CONSTANT(DEFAULT_MATH) = 0, __BLAS_CONSTANT(TENSOR_OP_MATH) = 1, __BLAS_CONSTANT(PEDANTIC_MATH) = 2,
  __BLAS_CONSTANT(TF32_TENSOR_OP_MATH) = 3, __BLAS_CONSTANT(MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) = 16,
} __BLAS(Math_t);

typedef enum {
  __BLAS_CONSTANT(COMPUTE_16F) = 64, __BLAS_CONSTANT(COMPUTE_16F_PEDANTIC) = 65, __BLAS_CONSTANT(COMPUTE_32F) = 68,
  __BLAS_CONSTANT(COMPUTE_32F_PEDANTIC) = 69, __BLAS_CONSTANT(COMPUTE_64F) = 70,
  __BLAS_CONSTANT(COMPUTE_64F_PEDANTIC) = 71, __BLAS_CONSTANT(COMPUTE_32I) = 72,
  __BLAS_CONSTANT(COMPUTE_32I_PEDANTIC) = 73, __BLAS_CONSTANT(COMPUTE_32F_FAST_16F) = 74,
  __BLAS_CONSTANT(COMPUTE_32F_FAST_16BF) = 75, __BLAS_CONSTANT(COMPUTE_32F_FAST_TF32) = 77,
} __BLAS(ComputeType_t);

typedef enum {
  __BLAS_CONSTANT(GEMM_DEFAULT) = -1, __BLAS_CONSTANT(GEMM_DFALT) = -1, __BLAS_CONSTANT(GEMM_ALGO0) = 0,
  __BLAS_CONSTANT(GEMM_ALGO1) = 1, __BLAS_CONSTANT(GEMM_ALGO23) = 23, __BLAS_CONSTANT(GEMM_DEFAULT_TENSOR_OP) = 99,
  __BLAS_CONSTANT(GEMM_DFALT_TENSOR_OP) = 99, __BLAS_CONSTANT(GEMM_ALGO0_TENSOR_OP) = 100,
  __BLAS_CONSTANT(GEMM_ALGO15_TENSOR_OP) = 115,
} __BLAS(GemmAlgo_t);

typedef struct __BLAS(Context) *__BLAS(Handle_t);

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
#define __BLAS_API(name) __BLAS(Status_t) __BLAS(name)

__BLAS_API(Create)(__BLAS(Handle_t) *handle);
__BLAS_API(Destroy)(__BLAS(Handle_t) handle);
__BLAS_API(GetVersion)(__BLAS(Handle_t) handle, int *version);
__BLAS_API(SetStream)(__BLAS(Handle_t) handle, __BLAS_STREAM stream);
__BLAS_API(GetStream)(__BLAS(Handle_t) handle, __BLAS_STREAM *stream);
__BLAS_API(SetPointerMode)(__BLAS(Handle_t) handle, __BLAS(PointerMode_t) mode);
__BLAS_API(GetPointerMode)(__BLAS(Handle_t) handle, __BLAS(PointerMode_t) *mode);
__BLAS_API(SetMathMode)(__BLAS(Handle_t) handle, __BLAS(Math_t) mode);
__BLAS_API(GetMathMode)(__BLAS(Handle_t) handle, __BLAS(Math_t) *mode);
__BLAS_API(SetAtomicsMode)(__BLAS(Handle_t) handle, __BLAS(AtomicsMode_t) mode);
__BLAS_API(GetAtomicsMode)(__BLAS(Handle_t) handle, __BLAS(AtomicsMode_t) *mode);
__BLAS_API(SetWorkspace)(__BLAS(Handle_t) handle, void *workspace, size_t bytes);

__BLAS_API(SetVector)(int n, int elementBytes, const void *x, int incx, void *y, int incy);
__BLAS_API(SetMatrix)(int rows, int columns, int elementBytes, const void *a, int lda, void *b, int ldb);
__BLAS_API(GetVector)(int n, int elementBytes, const void *x, int incx, void *y, int incy);
__BLAS_API(GetMatrix)(int rows, int columns, int elementBytes, const void *a, int lda, void *b, int ldb);
__BLAS_API(SetVectorAsync)(int n, int elementBytes, const void *x, int incx, void *y, int incy, __BLAS_STREAM stream);
__BLAS_API(SetMatrixAsync)(int rows, int columns, int elementBytes, const void *a, int lda, void *b, int ldb,
    __BLAS_STREAM stream);
__BLAS_API(GetVectorAsync)(int n, int elementBytes, const void *x, int incx, void *y, int incy, __BLAS_STREAM stream);
__BLAS_API(GetMatrixAsync)(int rows, int columns, int elementBytes, const void *a, int lda, void *b, int ldb,
    __BLAS_STREAM stream);

// The routines of one element type T, whose letter is X or x. R is T's real type.
#define __BLAS_GEMM(X, T)                                                                                              \
  __BLAS_API(X##gemm)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb, int m, int n,   \
      int k, const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc);                  \
  __BLAS_API(X##gemmBatched)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb, int m,   \
      int n, int k, const T *alpha, const T *const a[], int lda, const T *const b[], int ldb, const T *beta,           \
      T *const c[], int ldc, int batches);                                                                             \
  __BLAS_API(X##gemmStridedBatched)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb,   \
      int m, int n, int k, const T *alpha, const T *a, int lda, long long strideA, const T *b, int ldb,                \
      long long strideB, const T *beta, T *c, int ldc, long long strideC, int batches);
#define __BLAS_ROUTINES(X, letter, T, R, Norm)                                                                         \
  __BLAS_GEMM(X, T)                                                                                                    \
  __BLAS_API(X##geam)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb, int m, int n,   \
      const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb, T *c, int ldc);                         \
  __BLAS_API(X##gemv)(__BLAS(Handle_t) handle, __BLAS(Operation_t) trans, int m, int n, const T *alpha, const T *a,    \
      int lda, const T *x, int incx, const T *beta, T *y, int incy);                                                   \
  __BLAS_API(X##axpy)(__BLAS(Handle_t) handle, int n, const T *alpha, const T *x, int incx, T *y, int incy);           \
  __BLAS_API(X##copy)(__BLAS(Handle_t) handle, int n, const T *x, int incx, T *y, int incy);                           \
  __BLAS_API(X##swap)(__BLAS(Handle_t) handle, int n, T *x, int incx, T *y, int incy);                                 \
  __BLAS_API(X##scal)(__BLAS(Handle_t) handle, int n, const T *alpha, T *x, int incx);                                 \
  __BLAS_API(X##rotg)(__BLAS(Handle_t) handle, T *a, T *b, R *c, T *s);                                                \
  __BLAS_API(Norm##nrm2)(__BLAS(Handle_t) handle, int n, const T *x, int incx, R *result);                             \
  __BLAS_API(Norm##asum)(__BLAS(Handle_t) handle, int n, const T *x, int incx, R *result);                             \
  __BLAS_API(I##letter##amax)(__BLAS(Handle_t) handle, int n, const T *x, int incx, int *result);                      \
  __BLAS_API(I##letter##amin)(__BLAS(Handle_t) handle, int n, const T *x, int incx, int *result);
#define __BLAS_REAL_ROUTINES(X, T)                                                                                     \
  __BLAS_API(X##dot)(__BLAS(Handle_t) handle, int n, const T *x, int incx, const T *y, int incy, T *result);           \
  __BLAS_API(X##rot)(__BLAS(Handle_t) handle, int n, T *x, int incx, T *y, int incy, const T *c, const T *s);          \
  __BLAS_API(X##rotm)(__BLAS(Handle_t) handle, int n, T *x, int incx, T *y, int incy, const T *param);                 \
  __BLAS_API(X##rotmg)(__BLAS(Handle_t) handle, T *d1, T *d2, T *x1, const T *y1, T *param);                           \
  __BLAS_API(X##ger)(__BLAS(Handle_t) handle, int m, int n, const T *alpha, const T *x, int incx, const T *y,          \
      int incy, T *a, int lda);
#define __BLAS_COMPLEX_ROUTINES(X, real, T, R)                                                                         \
  __BLAS_API(X##dotu)(__BLAS(Handle_t) handle, int n, const T *x, int incx, const T *y, int incy, T *result);          \
  __BLAS_API(X##dotc)(__BLAS(Handle_t) handle, int n, const T *x, int incx, const T *y, int incy, T *result);          \
  __BLAS_API(X##rot)(__BLAS(Handle_t) handle, int n, T *x, int incx, T *y, int incy, const R *c, const T *s);          \
  __BLAS_API(X##real##rot)(__BLAS(Handle_t) handle, int n, T *x, int incx, T *y, int incy, const R *c, const R *s);    \
  __BLAS_API(X##real##scal)(__BLAS(Handle_t) handle, int n, const R *alpha, T *x, int incx);

__BLAS_GEMM(H, __BLAS_HALF)
__BLAS_ROUTINES(S, s, float, float, S) __BLAS_REAL_ROUTINES(S, float)
__BLAS_ROUTINES(D, d, double, double, D) __BLAS_REAL_ROUTINES(D, double)
__BLAS_ROUTINES(C, c, float2, float, Sc) __BLAS_COMPLEX_ROUTINES(C, s, float2, float)
__BLAS_ROUTINES(Z, z, double2, double, Dz) __BLAS_COMPLEX_ROUTINES(Z, d, double2, double)

__BLAS_API(GemmEx)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb, int m, int n,
    int k, const void *alpha, const void *a, __BLAS_TYPE aType, int lda, const void *b, __BLAS_TYPE bType, int ldb,
    const void *beta, void *c, __BLAS_TYPE cType, int ldc, __BLAS(ComputeType_t) compute, __BLAS(GemmAlgo_t) algorithm);
__BLAS_API(GemmBatchedEx)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb, int m,
    int n, int k, const void *alpha, const void *const a[], __BLAS_TYPE aType, int lda, const void *const b[],
    __BLAS_TYPE bType, int ldb, const void *beta, void *const c[], __BLAS_TYPE cType, int ldc, int batches,
    __BLAS(ComputeType_t) compute, __BLAS(GemmAlgo_t) algorithm);
__BLAS_API(GemmStridedBatchedEx)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb,
    int m, int n, int k, const void *alpha, const void *a, __BLAS_TYPE aType, int lda, long long strideA,
    const void *b, __BLAS_TYPE bType, int ldb, long long strideB, const void *beta, void *c, __BLAS_TYPE cType,
    int ldc, long long strideC, int batches, __BLAS(ComputeType_t) compute, __BLAS(GemmAlgo_t) algorithm);
__BLAS_API(SgemmEx)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb, int m, int n,
    int k, const float *alpha, const void *a, __BLAS_TYPE aType, int lda, const void *b, __BLAS_TYPE bType, int ldb,
    const float *beta, void *c, __BLAS_TYPE cType, int ldc);
__BLAS_API(AxpyEx)(__BLAS(Handle_t) handle, int n, const void *alpha, __BLAS_TYPE alphaType, const void *x,
    __BLAS_TYPE xType, int incx, void *y, __BLAS_TYPE yType, int incy, __BLAS_TYPE compute);
__BLAS_API(ScalEx)(__BLAS(Handle_t) handle, int n, const void *alpha, __BLAS_TYPE alphaType, void *x,
    __BLAS_TYPE xType, int incx, __BLAS_TYPE compute);
__BLAS_API(Nrm2Ex)(__BLAS(Handle_t) handle, int n, const void *x, __BLAS_TYPE xType, int incx, void *result,
    __BLAS_TYPE resultType, __BLAS_TYPE compute);
__BLAS_API(DotEx)(__BLAS(Handle_t) handle, int n, const void *x, __BLAS_TYPE xType, int incx, const void *y,
    __BLAS_TYPE yType, int incy, void *result, __BLAS_TYPE resultType, __BLAS_TYPE compute);
__BLAS_API(DotEx_64)(__BLAS(Handle_t) handle, int64_t n, const void *x, __BLAS_TYPE xType, int64_t incx, const void *y,
    __BLAS_TYPE yType, int64_t incy, void *result, __BLAS_TYPE resultType, __BLAS_TYPE compute);

#pragma GCC visibility pop
#ifdef __cplusplus
}

// Older programs name the precision of the arithmetic by a data type, which the library accepts too.
extern "C++" {
inline __BLAS_API(GemmEx)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb, int m,
    int n, int k, const void *alpha, const void *a, __BLAS_TYPE aType, int lda, const void *b, __BLAS_TYPE bType,
    int ldb, const void *beta, void *c, __BLAS_TYPE cType, int ldc, __BLAS_TYPE compute, __BLAS(GemmAlgo_t) algorithm) {
  return __BLAS(GemmEx)(handle, transa, transb, m, n, k, alpha, a, aType, lda, b, bType, ldb, beta, c, cType, ldc,
    (__BLAS(ComputeType_t))compute, algorithm);
}
inline __BLAS_API(GemmBatchedEx)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa, __BLAS(Operation_t) transb,
    int m, int n, int k, const void *alpha, const void *const a[], __BLAS_TYPE aType, int lda, const void *const b[],
    __BLAS_TYPE bType, int ldb, const void *beta, void *const c[], __BLAS_TYPE cType, int ldc, int batches,
    __BLAS_TYPE compute, __BLAS(GemmAlgo_t) algorithm) {
  return __BLAS(GemmBatchedEx)(handle, transa, transb, m, n, k, alpha, a, aType, lda, b, bType, ldb, beta, c, cType,
    ldc, batches, (__BLAS(ComputeType_t))compute, algorithm);
}
inline __BLAS_API(GemmStridedBatchedEx)(__BLAS(Handle_t) handle, __BLAS(Operation_t) transa,
    __BLAS(Operation_t) transb, int m, int n, int k, const void *alpha, const void *a, __BLAS_TYPE aType, int lda,
    long long strideA, const void *b, __BLAS_TYPE bType, int ldb, long long strideB, const void *beta, void *c,
    __BLAS_TYPE cType, int ldc, long long strideC, int batches, __BLAS_TYPE compute, __BLAS(GemmAlgo_t) algorithm) {
  return __BLAS(GemmStridedBatchedEx)(handle, transa, transb, m, n, k, alpha, a, aType, lda, strideA, b, bType, ldb,
    strideB, beta, c, cType, ldc, strideC, batches, (__BLAS(ComputeType_t))compute, algorithm);
}
}
#endif

#define __LACKS(name) __GPUTWIN_REFUSED(__BLAS(Status_t), __BLAS(name), "")
#define __LACKS_REAL(name) __LACKS(S##name) __LACKS(D##name)
#define __LACKS_COMPLEX(name) __LACKS(C##name) __LACKS(Z##name)
#define __LACKS_ALL(name) __LACKS_REAL(name) __LACKS_COMPLEX(name)
__LACKS_ALL(gbmv) __LACKS_ALL(trmv) __LACKS_ALL(tbmv) __LACKS_ALL(tpmv) __LACKS_ALL(trsv)
__LACKS_ALL(tbsv) __LACKS_ALL(tpsv) __LACKS_ALL(symv) __LACKS_ALL(syr) __LACKS_ALL(syr2) __LACKS_ALL(symm)
__LACKS_ALL(syrk) __LACKS_ALL(syr2k) __LACKS_ALL(syrkx) __LACKS_ALL(trmm) __LACKS_ALL(trsm) __LACKS_ALL(trsmBatched)
__LACKS_ALL(dgmm) __LACKS_ALL(gemvBatched) __LACKS_ALL(gemvStridedBatched) __LACKS_ALL(getrfBatched)
__LACKS_ALL(getriBatched) __LACKS_ALL(getrsBatched) __LACKS_ALL(geqrfBatched) __LACKS_ALL(gelsBatched)
__LACKS_ALL(matinvBatched)
__LACKS_REAL(sbmv) __LACKS_REAL(spmv) __LACKS_REAL(spr) __LACKS_REAL(spr2)
__LACKS_COMPLEX(geru) __LACKS_COMPLEX(gerc) __LACKS_COMPLEX(hemv) __LACKS_COMPLEX(hbmv)
__LACKS_COMPLEX(hpmv) __LACKS_COMPLEX(her) __LACKS_COMPLEX(her2) __LACKS_COMPLEX(hpr) __LACKS_COMPLEX(hpr2)
__LACKS_COMPLEX(hemm) __LACKS_COMPLEX(herk) __LACKS_COMPLEX(her2k) __LACKS_COMPLEX(gemm3m)
__LACKS(DotcEx) __LACKS(RotEx) __LACKS(GemmGroupedBatchedEx)

#undef __LACKS
#undef __LACKS_REAL
#undef __LACKS_COMPLEX
#undef __LACKS_ALL
#undef __BLAS_API
#undef __BLAS_GEMM
#undef __BLAS_ROUTINES
#undef __BLAS_REAL_ROUTINES
#undef __BLAS_COMPLEX_ROUTINES
#undef __BLAS
#undef __BLAS_CONSTANT
#undef __BLAS_STREAM
#undef __BLAS_TYPE
#undef __BLAS_HALF
