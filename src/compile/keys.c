#include "compile/internal.h"

#include <string.h>
#include <sys/stat.h>

void key_add_text(GChecksum *key, const char *text) {
  g_checksum_update(key, (const guchar *)text, (gssize)strlen(text) + 1);
}

void key_add_words(GChecksum *key, const GPtrArray *words) {
  g_checksum_update(key, (const guchar *)&words->len, sizeof words->len);
  for (const char *const *word = words_of(words); *word; word++) key_add_text(key, *word);
}

void key_add_bytes(GChecksum *key, GBytes *bytes) {
  gsize size = 0;
  const guchar *data = g_bytes_get_data(bytes, &size);
  g_checksum_update(key, (const guchar *)&size, sizeof size);
  g_checksum_update(key, data, (gssize)size);
}

void key_add_file_status(GChecksum *key, const char *path) {
  struct stat status = {0};
  const gint64 facts[] = {stat(path, &status), status.st_size, file_time_ns(status.st_mtim)};
  key_add_text(key, path);
  g_checksum_update(key, (const guchar *)facts, sizeof facts);
}

GChecksum *key_new(const char *kind) {
  static const char *const variables[] = {"CPATH",        "C_INCLUDE_PATH",    "CPLUS_INCLUDE_PATH",
                                          "LIBRARY_PATH", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS"};
  GChecksum *key = g_checksum_new(G_CHECKSUM_SHA256);
  key_add_text(key, kind);
  key_add_file_status(key, "/proc/self/exe");
  key_add_file_status(key, CLANG);
  key_add_file_status(key, "/usr/include/c++"); // changes when another GCC, whose library clang may prefer, arrives
  for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
    const char *value = g_getenv(variables[i]);
    key_add_text(key, value ? value : "");
  }
  return key;
}
