#include "device/names.h"

#include <string.h>

enum { LONGEST_COMPARED = 64 };

char *name_normalise(const char *name) {
  static const char *const prefixes[] = {"nvidia", "geforce", "tesla", "amd", "instinct", "radeon", "pro", "apple"};
  GString *plain = g_string_new(NULL);
  for (const char *c = name; *c; c++)
    if (g_ascii_isalnum(*c) || (unsigned char)*c >= 0x80) g_string_append_c(plain, g_ascii_tolower(*c));
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
    size_t length = strlen(prefixes[i]);
    if (plain->len > length && g_str_has_prefix(plain->str, prefixes[i])) g_string_erase(plain, 0, (gssize)length);
  }
  return g_string_free(plain, FALSE);
}

// Insertions, deletions, substitutions and swaps of neighbours.
static unsigned edit_distance(const char *a, const char *b) {
  size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
  unsigned cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
  for (size_t i = 0; i <= rows; i++) {
    for (size_t j = 0; j <= columns; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = (unsigned)(i + j);
        continue;
      }
      unsigned best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
      best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  }
  return cost[rows][columns];
}

unsigned name_distance(const char *typed, const char *known) {
  if (strcmp(typed, known) == 0) return 0;
  unsigned distance = 2 * edit_distance(typed, known);
  // A part of a name is as good a clue as one slip of the finger.
  if (strlen(typed) >= 3 && strstr(known, typed)) distance = MIN(distance, 2);
  if (strlen(known) >= 4 && strstr(typed, known)) distance = MIN(distance, 3);
  return distance;
}

gboolean name_is_near(const char *typed, unsigned distance) {
  return distance <= 2 * (1 + strlen(typed) / 4);
}
