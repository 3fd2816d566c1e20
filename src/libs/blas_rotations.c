// Level 1's Givens rotations, but for the real rot, which is in blas_vectors.c.
#include "libs/blas.h"

#include <cblas.h>

enum { MOST_OPERANDS = 5, PARAMETERS = 5 };

typedef struct Rotation Rotation;
struct Rotation {
  void (*run)(const Rotation *rotation);
  Operand operands[MOST_OPERANDS]; // vectors first, then scalars; the unused ones are empty
  unsigned vectors;
  unsigned written; // a bit for each operand
  bool scalars_on_device;
};

#define DATA(index) (rotation->operands[index].data)
#define VECTORS                                                                                                        \
  rotation->operands[0].columns, DATA(0), rotation->operands[0].leading, DATA(1), rotation->operands[1].leading

static void construct(const Rotation *rotation) {
  switch (rotation->operands[0].type) {
  case CUDA_R_32F: cblas_srotg(DATA(0), DATA(1), DATA(2), DATA(3)); break;
  case CUDA_R_64F: cblas_drotg(DATA(0), DATA(1), DATA(2), DATA(3)); break;
  case CUDA_C_32F: cblas_crotg(DATA(0), DATA(1), DATA(2), DATA(3)); break;
  default: cblas_zrotg(DATA(0), DATA(1), DATA(2), DATA(3));
  }
}

static void construct_modified(const Rotation *rotation) {
  if (rotation->operands[0].type == CUDA_R_32F)
    cblas_srotmg(DATA(0), DATA(1), DATA(2), *(const float *)DATA(3), DATA(4));
  else
    cblas_drotmg(DATA(0), DATA(1), DATA(2), *(const double *)DATA(3), DATA(4));
}

static void apply_modified(const Rotation *rotation) {
  if (rotation->operands[0].type == CUDA_R_32F)
    cblas_srotm(VECTORS, DATA(2));
  else
    cblas_drotm(VECTORS, DATA(2));
}

// With a negative increment, a vector starts at its far end.
static void *element_of(const Operand *vector, int index) {
  const ptrdiff_t step = vector->leading, position = (step < 0 ? index - (vector->columns - 1) : index) * step;
  return (char *)vector->data + position * (ptrdiff_t)type_bytes(vector->type);
}

// CBLAS has no rotation by a complex sine.
static void apply_complex(const Rotation *rotation) {
  const Operand *x = &rotation->operands[0], *y = &rotation->operands[1];
  const double complex cosine = element_load(DATA(2), rotation->operands[2].type);
  const double complex sine = element_load(DATA(3), rotation->operands[3].type);
  for (int i = 0; i < x->columns; i++) {
    const double complex old_x = element_load(element_of(x, i), x->type),
                         old_y = element_load(element_of(y, i), y->type);
    element_store(element_of(x, i), x->type, cosine * old_x + sine * old_y);
    element_store(element_of(y, i), y->type, cosine * old_y - conj(sine) * old_x);
  }
}

static void run_rotation(void *data) {
  const Rotation *rotation = data;
  for (unsigned i = 0; i < (rotation->scalars_on_device ? MOST_OPERANDS : rotation->vectors); i++) {
    if (!rotation->operands[i].name) continue;
    if (!operand_check(&rotation->operands[i])) return;
    operand_note(&rotation->operands[i], rotation->written >> i & 1);
  }
  rotation->run(rotation);
}

static cublasStatus_t submit(Call call, Rotation rotation) {
  if (!call_is_ready(call)) return CUBLAS_STATUS_NOT_INITIALIZED;
  for (unsigned i = rotation.vectors; i < MOST_OPERANDS; i++)
    if (rotation.operands[i].name && !rotation.operands[i].data) return call_invalid(call, "a scalar is null");
  rotation.scalars_on_device = call.handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  const cublasStatus_t status = call_enqueue(call, run_rotation, &rotation, sizeof rotation);
  if (status || rotation.scalars_on_device) return status;
  // The task uses the host's scalars where they lie.
  return cudaStreamSynchronize(call.handle->stream) ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

#define ONE(name, type) vector_of(#name, name, type, 1, 1)
#define X_AND_Y(type) vector_of("x", x, type, n, incx), vector_of("y", y, type, n, incy)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define CONSTRUCTION(name, T, type, Real, real_type)                                                                   \
  BLAS(name)(cublasHandle_t handle, T * a, T * b, Real * c, T * s) {                                                   \
    return submit(                                                                                                     \
        THIS_CALL,                                                                                                     \
        (Rotation){construct, {ONE(a, type), ONE(b, type), ONE(c, real_type), ONE(s, type)}, .written = 0xf});         \
  }

#define MODIFIED(Letter, T, type)                                                                                      \
  BLAS(Letter##rotmg)(cublasHandle_t handle, T * d1, T * d2, T * x1, const T *y1, T *param) {                          \
    const Operand result = vector_of("param", param, type, PARAMETERS, 1);                                             \
    return submit(THIS_CALL, (Rotation){construct_modified,                                                            \
                                        {ONE(d1, type), ONE(d2, type), ONE(x1, type), ONE(y1, type), result},          \
                                        .written = 0x17});                                                             \
  }                                                                                                                    \
  BLAS(Letter##rotm)(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy, const T *param) {                   \
    const Operand matrix = vector_of("param", param, type, PARAMETERS, 1);                                             \
    return submit(THIS_CALL, (Rotation){apply_modified, {X_AND_Y(type), matrix}, .vectors = 2, .written = 0x3});       \
  }

#define COMPLEX_ROTATION(name, T, type, Real, real_type, Sine, sine_type)                                              \
  BLAS(name)(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy, const Real *c, const Sine *s) {             \
    return submit(THIS_CALL, (Rotation){apply_complex,                                                                 \
                                        {X_AND_Y(type), ONE(c, real_type), ONE(s, sine_type)},                         \
                                        .vectors = 2,                                                                  \
                                        .written = 0x3});                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

CONSTRUCTION(Srotg, float, CUDA_R_32F, float, CUDA_R_32F)
CONSTRUCTION(Drotg, double, CUDA_R_64F, double, CUDA_R_64F)
CONSTRUCTION(Crotg, float2, CUDA_C_32F, float, CUDA_R_32F)
CONSTRUCTION(Zrotg, double2, CUDA_C_64F, double, CUDA_R_64F)
MODIFIED(S, float, CUDA_R_32F)
MODIFIED(D, double, CUDA_R_64F)
COMPLEX_ROTATION(Crot, float2, CUDA_C_32F, float, CUDA_R_32F, float2, CUDA_C_32F)
COMPLEX_ROTATION(Zrot, double2, CUDA_C_64F, double, CUDA_R_64F, double2, CUDA_C_64F)
COMPLEX_ROTATION(Csrot, float2, CUDA_C_32F, float, CUDA_R_32F, float, CUDA_R_32F)
COMPLEX_ROTATION(Zdrot, double2, CUDA_C_64F, double, CUDA_R_64F, double, CUDA_R_64F)
