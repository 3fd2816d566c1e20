#include "report/table.h"

#include <string.h>

struct Table {
  char *alignments;
  GPtrArray *cells;
};

Table *table_new(const char *alignments) {
  Table *table = g_new(Table, 1);
  *table = (Table){g_strdup(alignments), g_ptr_array_new_with_free_func(g_free)};
  return table;
}

void table_free(Table *table) {
  g_ptr_array_unref(table->cells);
  g_free(table->alignments);
  g_free(table);
}

void table_add(Table *table, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(table->cells, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void table_append_to(const Table *table, const char *indent, GString *text) {
  size_t columns = strlen(table->alignments);
  g_autofree glong *widths = g_new0(glong, columns);
  for (unsigned i = 0; i < table->cells->len; i++)
    widths[i % columns] = MAX(widths[i % columns], g_utf8_strlen(table->cells->pdata[i], -1));
  for (unsigned i = 0; i < table->cells->len; i++) {
    const char *cell = table->cells->pdata[i];
    size_t column = i % columns;
    int padding = (int)(widths[column] - g_utf8_strlen(cell, -1));
    int before = table->alignments[column] == 'r' ? padding : 0;
    g_string_append_printf(text, "%s%*s%s%*s", column == 0 ? indent : "  ", before, "", cell, padding - before, "");
    if (column + 1 < columns) continue;
    while (text->len > 0 && text->str[text->len - 1] == ' ') g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
  }
}
