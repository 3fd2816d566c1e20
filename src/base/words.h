// A list of strings that it owns, for command lines. Its `pdata` always ends with NULL.
#pragma once

#include "base/error.h"

GPtrArray *words_new(void);

// Adds copies of the arguments.
#define words_add(words, ...) words_add_all(words, (const char *const[]){__VA_ARGS__, NULL})
// `more` ends with NULL, or is NULL.
void words_add_all(GPtrArray *words, const char *const *more);
void words_add_format(GPtrArray *words, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const char *const *words_of(const GPtrArray *words) {
  return (const char *const *)words->pdata;
}

// The words as a shell would need them written. The caller frees it.
char *words_quote(const GPtrArray *words);

// Splits as a shell does, without its expansions. `origin` names the text in an error. Free `*words` with g_strfreev().
bool words_split(const char *text, const char *origin, char ***words, GError **error);
