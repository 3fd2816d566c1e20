#include "formats/cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Cursor *cursor_open(const char *path, uint64_t limit_bytes, GError **error) {
  g_autoptr(Cursor) cursor = g_new0(Cursor, 1);
  cursor->path = path;
  cursor->limit_bytes = limit_bytes;
  cursor->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;
  if (cursor->descriptor < 0 || fstat(cursor->descriptor, &status) != 0) {
    error_set(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    return NULL;
  }
  if (!S_ISREG(status.st_mode)) {
    error_set(error, ERROR_INPUT, "cannot read %s: it is not a regular file", path);
    return NULL;
  }
  cursor->file_bytes = (uint64_t)status.st_size;
  return g_steal_pointer(&cursor);
}

void cursor_close(Cursor *cursor) {
  if (cursor->descriptor >= 0) close(cursor->descriptor);
  g_free(cursor);
}

static bool has_room(Cursor *cursor, uint64_t bytes) {
  if (cursor->failed) return false;
  cursor->failed = bytes > MIN(cursor->file_bytes, cursor->limit_bytes) - cursor->position;
  if (cursor->failed && bytes <= cursor->file_bytes - cursor->position) cursor->cause = EFBIG;
  return !cursor->failed;
}

bool cursor_skip(Cursor *cursor, uint64_t bytes) {
  if (!has_room(cursor, bytes)) return false;
  cursor->position += bytes;
  return true;
}

static void refill(Cursor *cursor) {
  ssize_t count = pread(cursor->descriptor, cursor->buffer, sizeof cursor->buffer, (off_t)cursor->position);
  cursor->failed = count <= 0;
  cursor->cause = count < 0 ? errno : 0;
  cursor->buffer_start = cursor->position;
  cursor->buffer_end = cursor->position + (uint64_t)MAX(count, 0);
}

void cursor_read(Cursor *cursor, void *into, size_t bytes) {
  unsigned char *next = into;
  while (bytes > 0 && has_room(cursor, bytes)) {
    if (cursor->position >= cursor->buffer_end) refill(cursor);
    size_t count = MIN(bytes, cursor->buffer_end - cursor->position);
    memcpy(next, cursor->buffer + (cursor->position - cursor->buffer_start), count);
    cursor->position += count;
    next += count;
    bytes -= count;
  }
  memset(next, 0, bytes);
}

uint64_t cursor_unsigned(Cursor *cursor, size_t bytes) {
  uint64_t value = 0;
  // A vocabulary is a few hundred thousand lengths, nearly all of them in the buffer.
  if (bytes == sizeof value && cursor->position + bytes <= cursor->buffer_end && cursor_skip(cursor, bytes))
    memcpy(&value, cursor->buffer + (cursor->position - sizeof value - cursor->buffer_start), sizeof value);
  else
    cursor_read(cursor, &value, bytes);
  return GUINT64_FROM_LE(value);
}

char *cursor_take(Cursor *cursor, uint64_t bytes) {
  if (!has_room(cursor, bytes)) return NULL;
  g_autofree char *text = g_malloc(bytes + 1);
  cursor_read(cursor, text, bytes);
  text[bytes] = '\0';
  return cursor->failed ? NULL : g_steal_pointer(&text);
}

bool cursor_check(const Cursor *cursor, const char *what, GError **error) {
  if (!cursor->failed) return true;
  if (cursor->cause == EFBIG)
    return error_set(error, ERROR_INPUT, "%s: the %s is over %" G_GUINT64_FORMAT " MiB, which no real one is",
                     cursor->path, what, cursor->limit_bytes >> 20);
  if (cursor->cause)
    return error_set(error, ERROR_INPUT, "cannot read %s: %s", cursor->path, g_strerror(cursor->cause));
  return error_set(error, ERROR_INPUT,
                   "%s: the %s is truncated or corrupt: what starts at byte %" G_GUINT64_FORMAT
                   " does not fit in the file's %" G_GUINT64_FORMAT " bytes",
                   cursor->path, what, cursor->position, cursor->file_bytes);
}
