// Level 1.
#include "libs/blas.h"

#include <cblas.h>
#include <math.h>

// <complex.h> takes this letter, which begins the names of four routines.
#undef I

typedef enum Routine { AXPY, COPY, SWAP, SCAL, ROT, DOT, DOTC, NRM2, ASUM, AMAX, AMIN } Routine;

typedef struct Job {
  Routine routine;
  Operand x, y; // y is empty where the routine has none
  cudaDataType work;
  Scalar first, second;
  void *result;
  cudaDataType result_type;
  bool result_on_device;
} Job;

// What a call passes beside its vectors.
typedef struct Extras {
  cudaDataType type; // of the scalars or the result
  const void *first, *second;
  void *result;
} Extras;

static bool gives_result(Routine routine) {
  return routine >= DOT;
}

#define BY_TYPE(type, single, twice, single_complex, double_complex)                                                   \
  ((type) == CUDA_R_32F   ? (single)                                                                                   \
   : (type) == CUDA_R_64F ? (twice)                                                                                    \
   : (type) == CUDA_C_32F ? (single_complex)                                                                           \
                          : (double_complex))
// The same call of each of the four routines.
#define EACH(type, s, d, c, z, ...) BY_TYPE(type, s(__VA_ARGS__), d(__VA_ARGS__), c(__VA_ARGS__), z(__VA_ARGS__))

// OpenBLAS's scal turns NaN into 0 when the factor is 0, and a GPU does not.
static void scale(const Working *x, int n, double complex factor) {
  const size_t step = (size_t)x->leading;
  for (size_t i = 0; x->type == CUDA_R_32F && i < (size_t)n; i++) ((float *)x->data)[i * step] *= (float)creal(factor);
  for (size_t i = 0; x->type != CUDA_R_32F && i < (size_t)n; i++) {
    char *element = (char *)x->data + i * step * type_bytes(x->type);
    const double complex value = element_load(element, x->type);
    element_store(element, x->type, cimag(factor) == 0 ? value * creal(factor) : value * factor);
  }
}

static void update(const Job *job, int n, const Working *x, const Working *y) {
  const double complex alpha = job->first.value;
  const float complex single = (float complex)alpha;
  const double sine = creal(job->second.value);
#define PAIR x->data, x->leading, y->data, y->leading
  if (job->routine == AXPY)
    BY_TYPE(job->work, cblas_saxpy(n, crealf(single), PAIR), cblas_daxpy(n, creal(alpha), PAIR),
            cblas_caxpy(n, &single, PAIR), cblas_zaxpy(n, &alpha, PAIR));
  if (job->routine == COPY) EACH(job->work, cblas_scopy, cblas_dcopy, cblas_ccopy, cblas_zcopy, n, PAIR);
  if (job->routine == SWAP) EACH(job->work, cblas_sswap, cblas_dswap, cblas_cswap, cblas_zswap, n, PAIR);
  if (job->routine == SCAL) scale(x, n, alpha);
  if (job->routine == ROT && job->work == CUDA_R_32F) cblas_srot(n, PAIR, crealf(single), (float)sine);
  if (job->routine == ROT && job->work == CUDA_R_64F) cblas_drot(n, PAIR, creal(alpha), sine);
}

static double complex dot(const Job *job, int n, const Working *x, const Working *y) {
  float complex single = 0;
  double complex twice = 0;
  if (job->work == CUDA_R_32F) return cblas_dsdot(n, PAIR); // a GPU's tree of sums is about as accurate as this
  if (job->work == CUDA_R_64F) return cblas_ddot(n, PAIR);
  if (job->work == CUDA_C_32F) (job->routine == DOTC ? cblas_cdotc_sub : cblas_cdotu_sub)(n, PAIR, &single);
  if (job->work == CUDA_C_64F) (job->routine == DOTC ? cblas_zdotc_sub : cblas_zdotu_sub)(n, PAIR, &twice);
  return job->work == CUDA_C_32F ? single : twice;
}

static double magnitude(const Working *x, size_t index) {
  const double complex value = element_load((char *)x->data + index * x->leading * type_bytes(x->type), x->type);
  return fabs(creal(value)) + fabs(cimag(value));
}

// Counts from 1, and takes the first of equals.
static size_t find_extreme(const Working *x, size_t n, double sign) {
  size_t best = 0;
  double extreme = -INFINITY;
  for (size_t i = 0; i < n; i++) {
    const double value = sign * magnitude(x, i);
    if (value > extreme) best = i, extreme = value;
  }
  return best + 1;
}

static double complex reduce(const Job *job, int n, const Working *x, const Working *y) {
  double sum = 0;
  switch (job->routine) {
  case NRM2: return EACH(job->work, cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2, n, x->data, x->leading);
  case ASUM:
    for (size_t i = 0; i < (size_t)n; i++) sum += magnitude(x, i);
    return sum;
  case AMAX: return (double)find_extreme(x, (size_t)n, 1);
  case AMIN: return (double)find_extreme(x, (size_t)n, -1);
  default: return dot(job, n, x, y);
  }
}

static void run_job(void *data) {
  Job *job = data;
  const Routine routine = job->routine;
  const int n = job->x.columns;
  if (!scalar_resolve(&job->first, "alpha") || !scalar_resolve(&job->second, "s") || !operand_check(&job->x) ||
      !operand_check(&job->y) ||
      (job->result_on_device && !__gputwin_check_argument("result", job->result, type_bytes(job->result_type))))
    return;
  operand_note(&job->x, routine == SCAL || routine == SWAP || routine == ROT);
  operand_note(&job->y, !gives_result(routine));
  if (job->result_on_device) __gputwin_note_access(job->result, type_bytes(job->result_type), 1, 0, true);
  const Working x = operand_open(&job->x, job->work, true), y = operand_open(&job->y, job->work, true);
  if (gives_result(routine))
    element_store(job->result, job->result_type, n ? reduce(job, n, &x, &y) : 0);
  else if (n)
    update(job, n, &x, &y);
  operand_close(&x, routine == SCAL);
  operand_close(&y, routine == AXPY);
}

static bool is_floating(cudaDataType type) {
  return type_bytes(type) && type != CUDA_R_8I && type != CUDA_R_32I;
}

static cublasStatus_t submit(Call call, Routine routine, Operand x, Operand y, Extras extras) {
  if (!call_is_ready(call)) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!is_floating(x.type) || y.type != x.type || (routine < AMAX && !is_floating(extras.type)))
    return call_unsupported_types(call);
  // As in the reference BLAS, a lone vector with an increment below 1 is empty.
  if (!y.name && x.leading <= 0) x.columns = 0;
  Job job = {.routine = routine, .x = x, .y = y, .work = type_for_work(x.type), .result = extras.result};
  job.result_type = extras.type;
  job.result_on_device = gives_result(routine) && call.handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  const bool scaled = routine == AXPY || routine == SCAL || routine == ROT;
  if ((scaled && !scalar_take(call, extras.first, extras.type, &job.first)) ||
      (routine == ROT && !scalar_take(call, extras.second, extras.type, &job.second)) ||
      (gives_result(routine) && !extras.result))
    return call_invalid(call, "a scalar is null, or is on the device while the pointer mode is the host's");
  const cublasStatus_t status = call_enqueue(call, run_job, &job, sizeof job);
  if (status || !gives_result(routine) || job.result_on_device) return status;
  return cudaStreamSynchronize(call.handle->stream) ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

#define X(type) vector_of("x", x, type, n, incx)
#define Y(type) vector_of("y", y, type, n, incy)
#define NO_Y(type) vector_of(NULL, NULL, type, 0, 1)
#define UNUSED_COMPUTE G_GNUC_UNUSED cudaDataType compute

BLAS(AxpyEx)(cublasHandle_t handle, int n, const void *alpha, cudaDataType alphaType, const void *x, cudaDataType xType,
             int incx, void *y, cudaDataType yType, int incy, UNUSED_COMPUTE) {
  return submit(THIS_CALL, AXPY, X(xType), Y(yType), (Extras){alphaType, .first = alpha});
}

BLAS(ScalEx)(cublasHandle_t handle, int n, const void *alpha, cudaDataType alphaType, void *x, cudaDataType xType,
             int incx, UNUSED_COMPUTE) {
  return submit(THIS_CALL, SCAL, X(xType), NO_Y(xType), (Extras){alphaType, .first = alpha});
}

BLAS(Nrm2Ex)(cublasHandle_t handle, int n, const void *x, cudaDataType xType, int incx, void *result,
             cudaDataType resultType, UNUSED_COMPUTE) {
  return submit(THIS_CALL, NRM2, X(xType), NO_Y(xType), (Extras){resultType, .result = result});
}

BLAS(DotEx)(cublasHandle_t handle, int n, const void *x, cudaDataType xType, int incx, const void *y,
            cudaDataType yType, int incy, void *result, cudaDataType resultType, UNUSED_COMPUTE) {
  return submit(THIS_CALL, DOT, X(xType), Y(yType), (Extras){resultType, .result = result});
}

BLAS(DotEx_64)(cublasHandle_t handle, int64_t n, const void *x, cudaDataType xType, int64_t incx, const void *y,
               cudaDataType yType, int64_t incy, void *result, cudaDataType resultType, cudaDataType compute) {
  if (n != (int)n || incx != (int)incx || incy != (int)incy)
    __gputwin_refuse_call("a BLAS vector whose length or increment needs more than 32 bits", NULL, 0);
  return cublasDotEx(handle, (int)n, x, xType, (int)incx, y, yType, (int)incy, result, resultType, compute);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define REDUCTION(name, routine, T, type, Result, result_type)                                                         \
  BLAS(name)(cublasHandle_t handle, int n, const T *x, int incx, Result *result) {                                     \
    return submit(THIS_CALL, routine, X(type), NO_Y(type), (Extras){result_type, .result = result});                   \
  }

#define DOT_PRODUCT(name, routine, T, type)                                                                            \
  BLAS(name)(cublasHandle_t handle, int n, const T *x, int incx, const T *y, int incy, T *result) {                    \
    return submit(THIS_CALL, routine, X(type), Y(type), (Extras){type, .result = result});                             \
  }

#define SCALING(name, T, type, Factor, factor_type)                                                                    \
  BLAS(name)(cublasHandle_t handle, int n, const Factor *alpha, T *x, int incx) {                                      \
    return submit(THIS_CALL, SCAL, X(type), NO_Y(type), (Extras){factor_type, .first = alpha});                        \
  }

#define ROTATION(name, T, type)                                                                                        \
  BLAS(name)(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy, const T *c, const T *s) {                   \
    return submit(THIS_CALL, ROT, X(type), Y(type), (Extras){type, c, s, NULL});                                       \
  }

#define VECTOR_ROUTINES(Letter, letter, Norm, T, type, Real, real_type)                                                \
  BLAS(Letter##axpy)(cublasHandle_t handle, int n, const T *alpha, const T *x, int incx, T *y, int incy) {             \
    return submit(THIS_CALL, AXPY, X(type), Y(type), (Extras){type, .first = alpha});                                  \
  }                                                                                                                    \
  BLAS(Letter##copy)(cublasHandle_t handle, int n, const T *x, int incx, T *y, int incy) {                             \
    return submit(THIS_CALL, COPY, X(type), Y(type), (Extras){type, .first = NULL});                                   \
  }                                                                                                                    \
  BLAS(Letter##swap)(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy) {                                   \
    return submit(THIS_CALL, SWAP, X(type), Y(type), (Extras){type, .first = NULL});                                   \
  }                                                                                                                    \
  SCALING(Letter##scal, T, type, T, type)                                                                              \
  REDUCTION(Norm##nrm2, NRM2, T, type, Real, real_type)                                                                \
  REDUCTION(Norm##asum, ASUM, T, type, Real, real_type)                                                                \
  REDUCTION(I##letter##amax, AMAX, T, type, int, CUDA_R_32I)                                                           \
  REDUCTION(I##letter##amin, AMIN, T, type, int, CUDA_R_32I)
// NOLINTEND(bugprone-macro-parentheses)

VECTOR_ROUTINES(S, s, S, float, CUDA_R_32F, float, CUDA_R_32F)
VECTOR_ROUTINES(D, d, D, double, CUDA_R_64F, double, CUDA_R_64F)
VECTOR_ROUTINES(C, c, Sc, float2, CUDA_C_32F, float, CUDA_R_32F)
VECTOR_ROUTINES(Z, z, Dz, double2, CUDA_C_64F, double, CUDA_R_64F)
DOT_PRODUCT(Sdot, DOT, float, CUDA_R_32F)
DOT_PRODUCT(Ddot, DOT, double, CUDA_R_64F)
DOT_PRODUCT(Cdotu, DOT, float2, CUDA_C_32F)
DOT_PRODUCT(Cdotc, DOTC, float2, CUDA_C_32F)
DOT_PRODUCT(Zdotu, DOT, double2, CUDA_C_64F)
DOT_PRODUCT(Zdotc, DOTC, double2, CUDA_C_64F)
SCALING(Csscal, float2, CUDA_C_32F, float, CUDA_R_32F)
SCALING(Zdscal, double2, CUDA_C_64F, double, CUDA_R_64F)
ROTATION(Srot, float, CUDA_R_32F)
ROTATION(Drot, double, CUDA_R_64F)
