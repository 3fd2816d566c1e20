// A buffer of a launch line: its first contents, and what the kernels left in it.
#pragma once

#include "base/error.h"
#include "launch/element.h"

#include <jansson.h>

typedef struct Buffer {
  char *name, *kernel;
  bool kept; // for later launches
  Fill fill;
  char *path; // of a .npy file, in place of the fill
  size_t count;
  // Once it has a type:
  char *type;
  Element element;
  GArray *shape; // size_t: the file's, if it was loaded
  char *before;  // the first contents
  void *device;
} Buffer;

void buffer_free(Buffer *buffer);

static inline size_t buffer_bytes(const Buffer *buffer) {
  return buffer->count * buffer->element.bytes;
}

// Sets `before`, and for a file also the count and the shape.
bool buffer_make_contents(Buffer *buffer, GError **error);

// `after` is what the buffer holds now.
json_t *buffer_summary(const Buffer *buffer, const char *after);
bool buffer_save(const Buffer *buffer, char *after, const char *path, GError **error);
