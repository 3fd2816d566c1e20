// cuBLASLt's orders, batches and epilogues.
// test-once
// test-case: tiled => 3 cublasLtMatmul with a tiled order
#include "../device/expect.h"

#include <cublasLt.h>

enum { M = 3, N = 2, K = 4, BATCHES = 2 };

template <class Value> void set(cublasLtMatmulDesc_t description, cublasLtMatmulDescAttributes_t name, Value value) {
  CHECK_OK(cublasLtMatmulDescSetAttribute(description, name, &value, sizeof value));
}

cublasLtMatrixLayout_t layout(int rows, int columns, cublasLtOrder_t order) {
  cublasLtMatrixLayout_t made;
  const int batches = BATCHES;
  const int64_t stride = rows * columns;
  CHECK_OK(cublasLtMatrixLayoutCreate(&made, CUDA_R_32F, rows, columns, order ? columns : rows));
  CHECK_OK(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order));
  CHECK_OK(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batches, sizeof batches));
  CHECK_OK(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
  return made;
}

float *numbers(int count) {
  float *values = shared_array<float>(count);
  for (int i = 0; i < count; i++) values[i] = (i * 5 % 7 - 3) / 2.f;
  return values;
}

double gelu(double x) {
  return x * (1 + erf(x / sqrt(2))) / 2;
}

int main(int count, char **) {
  float *a = numbers(BATCHES * M * K), *b = numbers(BATCHES * K * N), *c = numbers(BATCHES * M * N);
  float *d = numbers(BATCHES * M * N), *before = numbers(BATCHES * M * N), *bias = numbers(M), alpha = 0.5, beta = 2;
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t description;
  CHECK_OK(cublasLtCreate(&handle));
  CHECK_OK(cublasLtMatmulDescCreate(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  set(description, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  set(description, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  set(description, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, before);
  set(description, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(M));
  set(description, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, int64_t(M * N));
  auto left = layout(K, M, CUBLASLT_ORDER_COL), out = layout(M, N, CUBLASLT_ORDER_COL);
  auto right = layout(K, N, count > 1 ? CUBLASLT_ORDER_COL32 : CUBLASLT_ORDER_ROW);

  // `expected` takes the plain result and the bias.
  auto check = [&](cublasLtEpilogue_t epilogue, auto expected) {
    set(description, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    CHECK_OK(cublasLtMatmul(handle, description, &alpha, a, left, b, right, &beta, c, out, d, out, NULL, NULL, 0, 0));
    CHECK_OK(cudaDeviceSynchronize());
    for (int i = 0; i < BATCHES * M * N; i++) {
      const int row = i % M, column = i / M % N, batch = i / (M * N);
      double plain = beta * c[i];
      for (int k = 0; k < K; k++) plain += alpha * a[(batch * M + row) * K + k] * b[(batch * K + k) * N + column];
      CHECK_NEAR(d[i], expected(plain, bias[row]), 5e-3);
    }
  };
  check(CUBLASLT_EPILOGUE_DEFAULT, [](double x, double) { return x; });
  check(CUBLASLT_EPILOGUE_RELU_BIAS, [](double x, double y) { return fmax(x + y, 0); });
  check(CUBLASLT_EPILOGUE_GELU_AUX_BIAS, [](double x, double y) { return gelu(x + y); });
  check(CUBLASLT_EPILOGUE_DGELU, [](double x, double y) { return x * (gelu(x + y + 1e-6) - gelu(x + y)) * 1e6; });
  check(CUBLASLT_EPILOGUE_BGRADB, [](double x, double) { return x; });
  CHECK_EQ(bias[1], b[9] + b[11] + b[13] + b[15]);

  cublasLtMatmulHeuristicResult_t result;
  int found = -1;
  CHECK_OK(cublasLtMatmulAlgoGetHeuristic(handle, description, left, right, out, out, NULL, 1, &result, &found));
  CHECK_EQ(found, 1);
  CHECK_EQ(cublasLtMatmulAlgoGetHeuristic(handle, description, right, left, out, out, NULL, 1, &result, &found),
           CUBLAS_STATUS_INVALID_VALUE);
  CHECK_OK(cublasLtMatmulDescDestroy(description));
  CHECK_OK(cublasLtDestroy(handle));
  return check_result();
}
