// The JSON header of one safetensors file, which lists each tensor's type, shape and place.
#pragma once

#include "base/error.h"

typedef struct SafeTensor {
  const char *name; // lives as long as the call that is given it
  double elements, rows, columns;
  double bytes, end; // `end` counts from the start of the file's data
} SafeTensor;

typedef void SafeTensorVisitor(const SafeTensor *tensor, void *context);

// Checks each entry and hands it to `visit`. `text` ends with a zero byte; `path` is for errors.
bool safetensors_visit(const char *text, size_t bytes, const char *path, SafeTensorVisitor *visit, void *context,
                       GError **error);
