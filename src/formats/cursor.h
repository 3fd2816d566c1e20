// Reads the start of a possibly huge file through a small buffer. Failure is sticky: once a read passes the end of the
// file or the limit, it and all later ones give zeros, so a parser checks once for each record.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Cursor {
  const char *path;
  int descriptor;
  uint64_t file_bytes, limit_bytes, position;
  bool failed;
  int cause; // the errno of a failed read
  uint64_t buffer_start, buffer_end;
  unsigned char buffer[1 << 16];
} Cursor;

// Refuses anything but a regular file, since a pipe or a device could block for ever. `path` must outlive the cursor.
Cursor *cursor_open(const char *path, uint64_t limit_bytes, GError **error);
void cursor_close(Cursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_close)

bool cursor_skip(Cursor *cursor, uint64_t bytes);
void cursor_read(Cursor *cursor, void *into, size_t bytes);
// Little-endian, of 1 to 8 bytes.
uint64_t cursor_unsigned(Cursor *cursor, size_t bytes);
// The next bytes, which the caller frees; NULL on failure, before anything is allocated.
char *cursor_take(Cursor *cursor, uint64_t bytes);

// Whether all reads succeeded. `what` names the part being read, such as "GGUF header".
bool cursor_check(const Cursor *cursor, const char *what, GError **error);
