// What the files of cuBLAS and hipBLAS share. A call checks its arguments, then queues a task on the handle's stream.
// The task gives OpenBLAS each operand where it lies, or a converted copy if OpenBLAS lacks its type.
#pragma once

#include "runtime/library.h"

#include <complex.h>
#include <cublas_v2.h>
#include <glib.h>

// Begins the definition of cublasNAME and hipblasNAME.
#define BLAS(name)                                                                                                     \
  extern __typeof__(cublas##name) hipblas##name __attribute__((visibility("default"), alias("cublas" #name)));         \
  cublasStatus_t cublas##name

struct cublasContext {
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
  cublasAtomicsMode_t atomics_mode;
};

// A call of the API: its handle, and its name for messages.
typedef struct Call {
  cublasHandle_t handle;
  const char *name;
} Call;
#define THIS_CALL ((Call){handle, __func__})

// A matrix in column-major order. A vector is one row, whose leading dimension is its increment and may be negative.
typedef struct Operand {
  const char *name;
  void *data;
  cudaDataType type;
  int rows, columns, leading;
} Operand;

// Read at the call if it is the host's, and by the task if it is the device's.
typedef struct Scalar {
  const void *on_device;
  cudaDataType type;
  double complex value;
} Scalar;

// An operand in one of OpenBLAS's four types.
typedef struct Working {
  const Operand *operand;
  void *data;
  cudaDataType type;
  int leading;
} Working;

// 0 for a type that we lack.
size_t type_bytes(cudaDataType type);
bool type_is_complex(cudaDataType type);
// The type of OpenBLAS that holds every value of this one.
cudaDataType type_for_work(cudaDataType type);
// Whether a product may have factors, operands and a result of these types.
bool can_multiply(cudaDataType scalar, cudaDataType a, cudaDataType b, cudaDataType c);
double complex element_load(const void *address, cudaDataType type);
void element_store(void *address, cudaDataType type, double complex value);

static inline Operand vector_of(const char *name, const void *data, cudaDataType type, int n, int increment) {
  return (Operand){name, (void *)data, type, 1, MAX(n, 0), increment};
}

// Whether the device may touch all of it. If not, the GPU has failed.
bool operand_check(const Operand *operand);
// Tells `gputwin check` of an operand that has passed operand_check().
void operand_note(const Operand *operand, bool written);
// `read` is false for an operand whose old values do not matter.
Working operand_open(const Operand *operand, cudaDataType type, bool read);
void operand_close(const Working *working, bool written);

bool call_is_ready(Call call);
// These tell the user why.
cublasStatus_t call_invalid(Call call, const char *cause);
cublasStatus_t call_unsupported_types(Call call);

// False if the pointer is null, or is the host's and cannot be.
bool scalar_take(Call call, const void *pointer, cudaDataType type, Scalar *scalar);
// For tasks. False if the GPU has failed.
bool scalar_resolve(Scalar *scalar, const char *name);

cublasStatus_t call_enqueue(Call call, void (*run)(void *data), const void *data, size_t bytes);
