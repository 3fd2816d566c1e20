// Text in aligned columns.
#pragma once

#include <glib.h>

typedef struct Table Table;

// One letter a column: 'l' aligns it left and 'r' right.
Table *table_new(const char *alignments);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// Adds the next cell; a row ends when it is full.
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

void table_append_to(const Table *table, const char *indent, GString *text);
