#include "device/json_line.h"

#include <stdbool.h>
#include <string.h>

static size_t closing_quote(const char *text, size_t bytes, size_t opening) {
  size_t at = opening + 1;
  while (at < bytes && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

static bool colon_follows(const char *text, size_t bytes, size_t at) {
  while (at < bytes && strchr(" \t\r\n", text[at])) at++;
  return at < bytes && text[at] == ':';
}

unsigned json_member_line(const char *text, size_t bytes, const char *const *path) {
  unsigned line = 1, found = 1, depth = 0, matched = 0;
  for (size_t at = 0; at < bytes && path[matched]; at++) {
    char c = text[at];
    if (c == '\n') line++;
    if (c == '{' || c == '[') depth++;
    if ((c == '}' || c == ']') && --depth <= matched) break;
    if (c == ',' && depth <= matched) break;
    if (c != '"') continue;
    size_t start = at + 1;
    at = closing_quote(text, bytes, at);
    if (depth == matched + 1 && colon_follows(text, bytes, at + 1) && at - start == strlen(path[matched]) &&
        memcmp(text + start, path[matched], at - start) == 0) {
      found = line;
      matched++;
    }
  }
  return found;
}
