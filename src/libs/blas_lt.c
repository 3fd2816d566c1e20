// cuBLASLt. OpenBLAS makes the bare product, and one pass over it applies the factors and the epilogue.
#include "libs/blas.h"

#include <cblas.h>
#include <cublasLt.h>
#include <math.h>
#include <string.h>

typedef struct cublasLtMatrixLayoutOpaque {
  int32_t type, order, batches;
  int64_t rows, columns, leading, stride;
} Layout;

typedef struct cublasLtMatmulDescOpaque {
  int32_t compute, scale_type, pointer_mode, transa, transb, epilogue, bias_type, ignored;
  void *bias, *auxiliary;
  int64_t bias_stride, auxiliary_leading, auxiliary_stride;
} Description;

// The bits of an epilogue.
enum { RELU = 2, BIAS = 4, SUMS_RESULT = 16, GELU = 32, GELU_SLOPE = 64, AUXILIARY = 128, SUMS_A = 256, SUMS_B = 512 };

// A cuBLAS handle is also a cuBLASLt handle.
cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
  return cublasCreate((cublasHandle_t *)handle);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublasDestroy((cublasHandle_t)handle);
}

static cublasStatus_t create(void *result, const void *contents, size_t bytes) {
  if (!result) return CUBLAS_STATUS_INVALID_VALUE;
  *(void **)result = g_memdup2(contents, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t destroy(void *object) {
  g_free(object);
  return CUBLAS_STATUS_SUCCESS;
}

typedef struct Field {
  size_t offset, bytes;
} Field;
#define FIELD(Type, name) {offsetof(Type, name), sizeof(((Type *)0)->name)}

static cublasStatus_t set(const char *name, void *object, Field field, int attribute, const void *value, size_t bytes) {
  if (!field.bytes) __gputwin_refuse_call(g_strdup_printf("%s with attribute %d", name, attribute), NULL, 0);
  if (!object || !value || bytes != field.bytes)
    return call_invalid((Call){NULL, name}, "a pointer is null, or the size is not that of the attribute");
  memcpy((char *)object + field.offset, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  const Layout contents = {type, CUBLASLT_ORDER_COL, 1, (int64_t)rows, (int64_t)columns, leading, 0};
  return create(layout, &contents, sizeof contents);
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy(layout);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute, const void *value,
                                                size_t bytes) {
  static const Field fields[] = {FIELD(Layout, type),    FIELD(Layout, order),   FIELD(Layout, rows),
                                 FIELD(Layout, columns), FIELD(Layout, leading), FIELD(Layout, batches),
                                 FIELD(Layout, stride)};
  return set(__func__, layout, attribute < G_N_ELEMENTS(fields) ? fields[attribute] : (Field){0}, attribute, value,
             bytes);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *description, cublasComputeType_t compute,
                                        cudaDataType scaleType) {
  const Description contents = {
      .compute = compute, .scale_type = scaleType, .epilogue = CUBLASLT_EPILOGUE_DEFAULT, .bias_type = -1};
  return create(description, &contents, sizeof contents);
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t description) {
  return destroy(description);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t description,
                                              cublasLtMatmulDescAttributes_t attribute, const void *value,
                                              size_t bytes) {
  static const Field fields[] = {
      [CUBLASLT_MATMUL_DESC_COMPUTE_TYPE] = FIELD(Description, compute),
      [CUBLASLT_MATMUL_DESC_SCALE_TYPE] = FIELD(Description, scale_type),
      [CUBLASLT_MATMUL_DESC_POINTER_MODE] = FIELD(Description, pointer_mode),
      [CUBLASLT_MATMUL_DESC_TRANSA] = FIELD(Description, transa),
      [CUBLASLT_MATMUL_DESC_TRANSB] = FIELD(Description, transb),
      [CUBLASLT_MATMUL_DESC_EPILOGUE] = FIELD(Description, epilogue),
      [CUBLASLT_MATMUL_DESC_BIAS_POINTER] = FIELD(Description, bias),
      [CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE] = FIELD(Description, bias_stride),
      [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER] = FIELD(Description, auxiliary),
      [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD] = FIELD(Description, auxiliary_leading),
      [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE] = FIELD(Description, auxiliary_stride),
      [CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET] = FIELD(Description, ignored),
      [CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE] = FIELD(Description, bias_type),
  };
  return set(__func__, description, attribute < G_N_ELEMENTS(fields) ? fields[attribute] : (Field){0}, attribute, value,
             bytes);
}

// There is one algorithm, so preferences change nothing.
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference) {
  return create(preference, "", 1);
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy(preference);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    G_GNUC_UNUSED cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void *value, size_t bytes) {
  return preference && value && bytes ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

// One batch of matrices, as they lie in memory read column by column.
typedef struct Matrix {
  Operand stored;
  bool transposed;
  int64_t stride;
} Matrix;

typedef struct Task {
  Matrix a, b, c, d, bias, auxiliary;
  Scalar alpha, beta;
  int batches, epilogue;
} Task;

static int rows_of(const Matrix *matrix) {
  return matrix->transposed ? matrix->stored.columns : matrix->stored.rows;
}

static int columns_of(const Matrix *matrix) {
  return matrix->transposed ? matrix->stored.rows : matrix->stored.columns;
}

static void *address_of(const Matrix *matrix, size_t row, size_t column) {
  const size_t leading = (size_t)matrix->stored.leading;
  const size_t index = matrix->transposed ? row * leading + column : column * leading + row;
  return (char *)matrix->stored.data + index * type_bytes(matrix->stored.type);
}

static double get(const Matrix *matrix, size_t row, size_t column) {
  return creal(element_load(address_of(matrix, row, column), matrix->stored.type));
}

static void put(const Matrix *matrix, size_t row, size_t column, double value) {
  element_store(address_of(matrix, row, column), matrix->stored.type, value);
}

static void multiply(const Task *task, const Operand *product) {
  const Working a = operand_open(&task->a.stored, product->type, true);
  const Working b = operand_open(&task->b.stored, product->type, true);
#define GEMM(routine)                                                                                                  \
  routine(CblasColMajor, task->a.transposed ? CblasTrans : CblasNoTrans,                                               \
          task->b.transposed ? CblasTrans : CblasNoTrans, product->rows, product->columns, columns_of(&task->a), 1,    \
          a.data, a.leading, b.data, b.leading, 0, product->data, product->leading)
  if (product->type == CUDA_R_32F)
    GEMM(cblas_sgemm);
  else
    GEMM(cblas_dgemm);
  operand_close(&a, false);
  operand_close(&b, false);
}

// The approximation by tanh, or its derivative.
static double gelu(double x, bool slope) {
  const double scale = sqrt(M_2_PI), cubic = 0.044715, curve = tanh(scale * (x + cubic * x * x * x));
  return slope ? (1 + curve + x * (1 - curve * curve) * scale * (1 + 3 * cubic * x * x)) / 2 : x * (1 + curve) / 2;
}

static double finish_element(const Task *task, double product, size_t row, size_t column) {
  double value = creal(task->alpha.value) * product;
  if (task->beta.value != 0) value += creal(task->beta.value) * get(&task->c, row, column);
  if (task->epilogue & BIAS) value += get(&task->bias, row, 0);
  if (task->epilogue & GELU_SLOPE) return value * gelu(get(&task->auxiliary, row, column), true);
  if (task->epilogue & AUXILIARY) put(&task->auxiliary, row, column, value);
  if (task->epilogue & GELU) return gelu(value, false);
  return task->epilogue & RELU && value < 0 ? 0 : value;
}

static void sum_rows(const Task *task) {
  Matrix summed = task->epilogue & SUMS_A ? task->a : task->epilogue & SUMS_B ? task->b : task->d;
  if (task->epilogue & SUMS_B) summed.transposed = !summed.transposed;
  for (int row = 0; row < rows_of(&summed); row++) {
    double sum = 0;
    for (int column = 0; column < columns_of(&summed); column++) sum += get(&summed, row, column);
    put(&task->bias, row, 0, sum);
  }
}

static bool is_output(const Task *task, const Matrix *matrix) {
  if (matrix == &task->bias) return task->epilogue & (SUMS_A | SUMS_B | SUMS_RESULT);
  return matrix == &task->auxiliary ? !(task->epilogue & GELU_SLOPE) : matrix == &task->d;
}

static void run_matmul(void *data) {
  Task *task = data;
  if (!scalar_resolve(&task->alpha, "alpha") || !scalar_resolve(&task->beta, "beta")) return;
  if (task->beta.value == 0) task->c.stored.rows = 0;
  const int m = rows_of(&task->d), n = columns_of(&task->d);
  const cudaDataType work = type_for_work(task->alpha.type);
  g_autofree void *sums = g_malloc0_n((size_t)m * n, type_bytes(work));
  const Matrix product = {.stored = {"the product", sums, work, m, n, m}};
  Matrix *all[] = {&task->a, &task->b, &task->c, &task->d, &task->bias, &task->auxiliary};
  for (int batch = 0; batch < task->batches; batch++) {
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
      Operand *stored = &all[i]->stored;
      if (batch)
        stored->data = (void *)((uintptr_t)stored->data + (uintptr_t)all[i]->stride * type_bytes(stored->type));
      if (!operand_check(stored)) return;
      operand_note(stored, is_output(task, all[i]));
    }
    if (task->alpha.value != 0) multiply(task, &product.stored);
    for (int column = 0; column < n; column++)
      for (int row = 0; row < m; row++)
        put(&task->d, row, column, finish_element(task, get(&product, row, column), row, column));
    if (task->epilogue & (SUMS_A | SUMS_B | SUMS_RESULT)) sum_rows(task);
  }
}

static bool read_layout(Call call, const Layout *layout, const char *name, int operation, Matrix *matrix) {
  if (!layout || (unsigned)operation > CUBLAS_OP_C) return false;
  if ((unsigned)layout->order > CUBLASLT_ORDER_ROW)
    __gputwin_refuse_call(g_strconcat(call.name, " with a tiled order", NULL), NULL, 0);
  if (!type_bytes(layout->type) || type_is_complex(layout->type)) call_unsupported_types(call);
  const bool by_rows = layout->order == CUBLASLT_ORDER_ROW;
  const int64_t inner = by_rows ? layout->columns : layout->rows, outer = by_rows ? layout->rows : layout->columns;
  *matrix = (Matrix){{name, NULL, layout->type, (int)inner, (int)outer, (int)layout->leading},
                     by_rows != (operation != CUBLAS_OP_N),
                     layout->stride};
  return inner >= 0 && layout->leading >= MAX(inner, 1) && layout->leading <= INT_MAX && (uint64_t)outer <= INT_MAX;
}

static bool read_epilogue(Call call, const Description *description, Task *task) {
  static const int known[] = {CUBLASLT_EPILOGUE_DEFAULT,
                              RELU,
                              BIAS,
                              RELU | BIAS,
                              GELU,
                              GELU | BIAS,
                              GELU | AUXILIARY,
                              GELU | AUXILIARY | BIAS,
                              GELU_SLOPE | AUXILIARY,
                              GELU_SLOPE | AUXILIARY | SUMS_RESULT,
                              SUMS_A,
                              SUMS_B};
  const int epilogue = task->epilogue = description->epilogue, m = rows_of(&task->d), n = columns_of(&task->d);
  bool is_known = false;
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++) is_known |= known[i] == epilogue;
  if (!is_known) __gputwin_refuse_call(g_strdup_printf("%s with epilogue %d", call.name, epilogue), NULL, 0);
  const cudaDataType type = task->d.stored.type;
  const cudaDataType bias_type = description->bias_type < 0 ? type : (cudaDataType)description->bias_type;
  if (!type_bytes(bias_type) || (epilogue != CUBLASLT_EPILOGUE_DEFAULT && type == CUDA_R_32I))
    call_unsupported_types(call);
  if (epilogue & (BIAS | SUMS_A | SUMS_B | SUMS_RESULT))
    task->bias = (Matrix){
        {"the bias", description->bias, bias_type, epilogue & SUMS_B ? n : m, 1, 1}, false, description->bias_stride};
  if (!(epilogue & AUXILIARY)) return true;
  task->auxiliary =
      (Matrix){{"the auxiliary matrix", description->auxiliary, type, m, n, (int)description->auxiliary_leading},
               false,
               description->auxiliary_stride};
  return description->auxiliary_leading >= m && description->auxiliary_leading <= INT_MAX;
}

// All of the task but its addresses and factors. `layouts` are those of A, B, C and D.
static cublasStatus_t plan(Call call, const Description *description, Layout *const layouts[4], Task *task) {
  if (!call_is_ready(call)) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!description || !read_layout(call, layouts[0], "A", description->transa, &task->a) ||
      !read_layout(call, layouts[1], "B", description->transb, &task->b) ||
      !read_layout(call, layouts[2], "C", CUBLAS_OP_N, &task->c) ||
      !read_layout(call, layouts[3], "D", CUBLAS_OP_N, &task->d) || !read_epilogue(call, description, task))
    return call_invalid(call, "a descriptor is null, or an operation, size or leading dimension is out of range");
  if (!can_multiply(description->scale_type, task->a.stored.type, task->b.stored.type, task->d.stored.type))
    return call_unsupported_types(call);
  if ((unsigned)description->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
    __gputwin_refuse_call(g_strconcat(call.name, " with vectors as factors", NULL), NULL, 0);
  const int m = rows_of(&task->d), n = columns_of(&task->d);
  task->batches = layouts[3]->batches;
  bool fits = rows_of(&task->a) == m && rows_of(&task->c) == m && columns_of(&task->b) == n &&
              columns_of(&task->c) == n && columns_of(&task->a) == rows_of(&task->b);
  for (int i = 0; i < 3; i++) fits &= layouts[i]->batches == task->batches;
  return fits ? CUBLAS_STATUS_SUCCESS : call_invalid(call, "the matrices' sizes or batch counts do not agree");
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              G_GNUC_UNUSED cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int *count) {
  if (wanted < 1 || !results || !count) return CUBLAS_STATUS_INVALID_VALUE;
  const cublasStatus_t status =
      plan((Call){(cublasHandle_t)handle, __func__}, description, (Layout *[]){a, b, c, d}, &(Task){0});
  results[0] = (cublasLtMatmulHeuristicResult_t){.state = status, .wavesCount = 1};
  *count = !status;
  return status;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description, const void *alpha,
                              const void *a, cublasLtMatrixLayout_t aLayout, const void *b,
                              cublasLtMatrixLayout_t bLayout, const void *beta, const void *c,
                              cublasLtMatrixLayout_t cLayout, void *d, cublasLtMatrixLayout_t dLayout,
                              G_GNUC_UNUSED const cublasLtMatmulAlgo_t *algorithm, G_GNUC_UNUSED void *workspace,
                              G_GNUC_UNUSED size_t workspaceBytes, cudaStream_t stream) {
  Task task = {0};
  const cublasStatus_t status = plan((Call){(cublasHandle_t)handle, __func__}, description,
                                     (Layout *[]){aLayout, bLayout, cLayout ? cLayout : dLayout, dLayout}, &task);
  if (status || !task.d.stored.rows || !task.d.stored.columns) return status;
  task.a.stored.data = (void *)a;
  task.b.stored.data = (void *)b;
  task.c.stored.data = (void *)c;
  task.d.stored.data = d;
  // The stream and the pointer mode belong to the call here, not to the handle.
  const Call call = {&(struct cublasContext){.stream = stream, .pointer_mode = description->pointer_mode}, __func__};
  if (!scalar_take(call, alpha, description->scale_type, &task.alpha) ||
      !scalar_take(call, beta, description->scale_type, &task.beta))
    return call_invalid(call, "alpha or beta is null, or is on the device while the pointer mode is the host's");
  return call_enqueue(call, run_matmul, &task, sizeof task);
}
