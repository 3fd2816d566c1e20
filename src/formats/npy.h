// NumPy's .npy files of booleans, integers, reals and complex numbers.
#pragma once

#include "base/error.h"
#include "formats/number.h"

enum { NPY_MOST_AXES = 65 };

// In C order and this machine's byte order, whatever the file's. A complex number is a last axis of two reals.
typedef struct NpyArray {
  NumberType type;
  unsigned axes;
  size_t shape[NPY_MOST_AXES];
  void *data;
} NpyArray;

size_t npy_count(const NpyArray *array);

NpyArray *npy_read(const char *path, GError **error);
void npy_free(NpyArray *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NpyArray, npy_free)

// Atomic. bfloat16 is written as float32.
bool npy_write(const NpyArray *array, const char *path, GError **error);
