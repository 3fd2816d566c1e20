// The last error, and the names and texts of the codes.
#include "runtime/api.h"

typedef struct ErrorWords {
  int value;
  const char *cuda_name, *hip_name, *text;
} ErrorWords;

#define __GPU_ERROR(value, cuda, hip, text) {value, #cuda, #hip, text},
#define __GPU_CUDA_ERROR(value, cuda, text) {value, #cuda, "hipErrorUnknown", text},
static const ErrorWords ERRORS[] = {
#include <gputwin/api/error_list.h>
};

static const ErrorWords *find_words(cudaError_t error) {
  static const ErrorWords UNKNOWN = {-1, "unrecognized error code", "hipErrorUnknown", "unrecognized error code"};
  for (size_t i = 0; i < G_N_ELEMENTS(ERRORS); i++)
    if (ERRORS[i].value == (int)error) return &ERRORS[i];
  return &UNKNOWN;
}

const char *api_error_name(cudaError_t error, bool hip) {
  return hip ? find_words(error)->hip_name : find_words(error)->cuda_name;
}

const char *api_error_text(cudaError_t error) {
  return find_words(error)->text;
}

static cudaError_t notice(cudaError_t error) {
  if (error) checking_error_noticed(runtime_get()->checking, error);
  return error;
}

const char *cudaGetErrorName(cudaError_t error) {
  return api_error_name(notice(error), false);
}

EXPORT const char *hipGetErrorName(cudaError_t error);
const char *hipGetErrorName(cudaError_t error) {
  return api_error_name(notice(error), true);
}

ALIAS(hipGetErrorString, cudaGetErrorString);
const char *cudaGetErrorString(cudaError_t error) {
  return api_error_text(notice(error));
}

API(PeekAtLastError)(void) {
  const cudaError_t sticky_error = runtime_gpu()->sticky_error;
  return notice(sticky_error ? sticky_error : runtime_thread()->last_error);
}

ALIAS(hipExtGetLastError, cudaGetLastError);
API(GetLastError)(void) {
  const cudaError_t error = cudaPeekAtLastError();
  runtime_thread()->last_error = cudaSuccess;
  return error;
}

// What the headers make of a function that we lack.
void __gputwin_refuse_call(const char *feature, const char *file, int line) {
  runtime_get(); // which opens the record
  runtime_refuse(NULL, file ? g_strdup_printf("%s:%d", file, line) : NULL, feature);
}
