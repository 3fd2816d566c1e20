#include "base/words.h"

#include <string.h>

GPtrArray *words_new(void) {
  // With no room reserved, an empty array's pdata would be NULL.
  return g_ptr_array_new_null_terminated(8, g_free, TRUE);
}

void words_add_all(GPtrArray *words, const char *const *more) {
  for (; more && *more; more++) g_ptr_array_add(words, g_strdup(*more));
}

void words_add_format(GPtrArray *words, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

char *words_quote(const GPtrArray *words) {
  GString *line = g_string_new(NULL);
  for (const char *const *word = words_of(words); *word; word++) {
    gboolean plain = **word && !(*word)[strspn(*word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./:=@_")];
    g_autofree char *quoted = plain ? g_strdup(*word) : g_shell_quote(*word);
    g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
  }
  return g_string_free(line, FALSE);
}

bool words_split(const char *text, const char *origin, char ***words, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (g_shell_parse_argv(text, NULL, words, &cause)) return true;
  *words = g_new0(char *, 1);
  return cause->code == G_SHELL_ERROR_EMPTY_STRING ||
         error_set(error, ERROR_INPUT, "%s: a quote is not closed", origin);
}
