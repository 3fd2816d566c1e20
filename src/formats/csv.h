// Tables as spreadsheets save them: UTF-8, UTF-16 or Windows-1252; commas, semicolons, tabs or bars; any line ending;
// titles and empty rows above the header; numbers in any locale's spelling. Where a number could be read two ways and
// nothing else in the file settles it, that is an error, never a guess.
#pragma once

#include "base/error.h"

typedef struct CsvRow {
  unsigned line; // where the row starts in the file, from 1
  char **cells;  // trimmed UTF-8, ended by NULL
  unsigned cell_count;
} CsvRow;

typedef struct CsvTable {
  char *origin; // stands for the file in errors
  char delimiter;
  CsvRow *header;
  GPtrArray *rows; // of CsvRow: those below the header, without empty rows, # comments and repeats of the header
} CsvTable;

// Whether a row holds the column names that the caller wants. It finds both the header and the delimiter.
typedef bool CsvHeaderTest(const CsvRow *row);

// `wanted` completes "no row names ..." when no row passes the test.
CsvTable *csv_parse(GBytes *contents, const char *origin, CsvHeaderTest *is_header, const char *wanted, GError **error);
void csv_free(CsvTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvTable, csv_free)

// "" past the row's end.
const char *csv_cell(const CsvRow *row, unsigned column);

typedef enum CsvQuantity {
  CSV_ANY,
  CSV_COUNT, // whole, unless it is a mean
  CSV_WHOLE,
} CsvQuantity;

typedef struct CsvColumn {
  unsigned index;
  CsvQuantity quantity;
} CsvColumn;

// Whether the text is a number in some locale's spelling.
bool csv_is_number(const char *text);

// The columns' values as [row][column]; the caller frees them. `decimal_mark` is '.', ',' or 0 to tell from the cells.
double *csv_numbers(const CsvTable *table, const CsvColumn *columns, unsigned column_count, char decimal_mark,
                    GError **error);
