// From a file's bytes to rows of cells. csv_numbers.c reads the numbers in them.
#include "formats/csv.h"

#include <string.h>

static bool starts_with(const char *data, size_t bytes, const char *prefix) {
  return bytes >= strlen(prefix) && memcmp(data, prefix, strlen(prefix)) == 0;
}

static const char *encoding_of(const char *data, size_t bytes) {
  if (bytes >= 4 && (memcmp(data, "\xff\xfe\0\0", 4) == 0 || memcmp(data, "\0\0\xfe\xff", 4) == 0)) return "UTF-32";
  if (starts_with(data, bytes, "\xff\xfe") || starts_with(data, bytes, "\xfe\xff")) return "UTF-16";
  size_t zeros[2] = {0, 0};
  for (size_t i = 0; i < bytes; i++) zeros[i % 2] += data[i] == '\0';
  if (zeros[1] > bytes / 4 && zeros[0] < zeros[1] / 4) return "UTF-16LE";
  if (zeros[0] > bytes / 4 && zeros[1] < zeros[0] / 4) return "UTF-16BE";
  return g_utf8_validate_len(data, bytes, NULL) ? "UTF-8" : "WINDOWS-1252";
}

static char *decode(GBytes *contents, const char *origin, GError **error) {
  size_t bytes = 0;
  const char *data = g_bytes_get_data(contents, &bytes);
  if (starts_with(data, bytes, "PK\3\4") || starts_with(data, bytes, "\xd0\xcf\x11\xe0")) {
    error_set(error, ERROR_INPUT, "%s is a workbook or an archive, not CSV; save the sheet as CSV", origin);
    return NULL;
  }
  if (bytes == 0) return g_strdup("");
  const char *encoding = encoding_of(data, bytes);
  size_t length = 0;
  g_autofree char *text = g_convert(data, (gssize)bytes, "UTF-8", encoding, NULL, &length, NULL);
  // Other 8-bit code pages use bytes that Windows-1252 leaves out, and agree with it on digits and delimiters.
  if (!text && encoding[0] == 'W') text = g_convert(data, (gssize)bytes, "UTF-8", "ISO-8859-1", NULL, &length, NULL);
  while (text && length > 0 && (text[length - 1] == '\0' || text[length - 1] == '\x1a')) text[--length] = '\0';
  if (!text || strlen(text) != length) {
    error_set(error, ERROR_INPUT, "%s is not text in UTF-8, UTF-16 or a Windows code page", origin);
    return NULL;
  }
  const char *start = text;
  while (g_str_has_prefix(start, "\xef\xbb\xbf")) start += 3;
  return g_strdup(start);
}

static void row_free(void *pointer) {
  CsvRow *row = pointer;
  if (row) g_strfreev(row->cells);
  g_free(row);
}

typedef struct Scanner {
  const char *at;
  char delimiter; // a space stands for any run of blanks
  unsigned line;
  bool unclosed_quote;
} Scanner;

static bool is_padding(gunichar character) {
  return g_unichar_isspace(character) || character == 0x200b || character == 0xfeff;
}

static char *trimmed(const char *text) {
  while (is_padding(g_utf8_get_char(text))) text = g_utf8_next_char(text);
  const char *end = text + strlen(text);
  while (end > text && is_padding(g_utf8_get_char(g_utf8_prev_char(end)))) end = g_utf8_prev_char(end);
  return g_strndup(text, (size_t)(end - text));
}

static bool ends_line(const char *at) {
  return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

static void scan_quoted(Scanner *scanner, GString *cell) {
  for (scanner->at++; *scanner->at; scanner->at++) {
    if (*scanner->at == '"') {
      scanner->at++;
      if (*scanner->at != '"') return; // or else it was doubled, and stands for one
    }
    scanner->line += ends_line(scanner->at);
    g_string_append_c(cell, *scanner->at);
  }
  scanner->unclosed_quote = true;
}

static char *scan_cell(Scanner *scanner) {
  g_autoptr(GString) cell = g_string_new(NULL);
  while (*scanner->at == ' ') scanner->at++;
  if (g_str_has_prefix(scanner->at, "=\"")) scanner->at++; // how exports keep a spreadsheet from reformatting a value
  if (*scanner->at == '"') scan_quoted(scanner, cell);
  size_t length = strcspn(scanner->at, (char[]){scanner->delimiter, '\r', '\n', '\0'});
  g_string_append_len(cell, scanner->at, (gssize)length);
  scanner->at += length;
  return trimmed(cell->str);
}

static CsvRow *scan_row(Scanner *scanner) {
  CsvRow *row = g_new0(CsvRow, 1);
  row->line = scanner->line;
  GPtrArray *cells = g_ptr_array_new();
  for (;; scanner->at++) {
    char *cell = scan_cell(scanner);
    g_ptr_array_add(cells, cell);
    if (*cell) row->cell_count = cells->len; // empty cells at the end do not count
    if (*scanner->at != scanner->delimiter) break;
  }
  while (scanner->at[0] == '\r' && scanner->at[1] == '\r' && scanner->at[2] == '\n') scanner->at++;
  if (*scanner->at == '\r') scanner->at++;
  if (*scanner->at == '\n') scanner->at++;
  scanner->line++;
  g_ptr_array_add(cells, NULL);
  row->cells = (char **)g_ptr_array_free(cells, FALSE);
  return row;
}

// Leaves the scanner after the header. A stray quote in a title must not swallow it.
static CsvRow *find_header(Scanner *scanner, CsvHeaderTest *is_header) {
  enum { MAX_TITLE_LINES = 1000 };
  while (*scanner->at && scanner->line <= MAX_TITLE_LINES) {
    Scanner before = *scanner;
    CsvRow *row = scan_row(scanner);
    if (!scanner->unclosed_quote && is_header(row)) return row;
    row_free(row);
    *scanner = before;
    scanner->at += strcspn(scanner->at, "\r\n");
    scanner->line += ends_line(scanner->at);
    if (*scanner->at) scanner->at++;
  }
  return NULL;
}

static bool is_data(const CsvTable *table, const CsvRow *row) {
  if (row->cell_count == 0) return false;
  // A spreadsheet's own error values, such as #N/A and #DIV/0!, are data that is wrong.
  if (row->cells[0][0] == '#' && !(g_ascii_isupper(row->cells[0][1]) && row->cell_count > 1)) return false;
  return !g_strv_equal((const char *const *)row->cells, (const char *const *)table->header->cells);
}

static bool scan_body(Scanner *scanner, CsvTable *table, GError **error) {
  while (*scanner->at) {
    CsvRow *row = scan_row(scanner);
    unsigned line = row->line;
    if (is_data(table, row))
      g_ptr_array_add(table->rows, row);
    else
      row_free(row);
    if (scanner->unclosed_quote)
      return error_set(error, ERROR_INPUT, "%s:%u: a quote opens here and never closes", table->origin, line);
  }
  return true;
}

CsvTable *csv_parse(GBytes *contents, const char *origin, CsvHeaderTest *is_header, const char *wanted,
                    GError **error) {
  g_autofree char *text = decode(contents, origin, error);
  if (!text) return NULL;
  g_autoptr(CsvTable) table = g_new0(CsvTable, 1);
  table->origin = g_strdup(origin);
  table->rows = g_ptr_array_new_with_free_func(row_free);
  for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
    Scanner scanner = {.at = text, .delimiter = *delimiter, .line = 1};
    table->header = find_header(&scanner, is_header);
    table->delimiter = *delimiter;
    if (table->header) return scan_body(&scanner, table, error) ? g_steal_pointer(&table) : NULL;
  }
  if (*g_strstrip(text))
    error_set(error, ERROR_INPUT, "%s: no row names %s", origin, wanted);
  else
    error_set(error, ERROR_INPUT, "%s is empty; it needs %s", origin, wanted);
  return NULL;
}

void csv_free(CsvTable *table) {
  if (!table) return;
  g_ptr_array_unref(table->rows);
  row_free(table->header);
  g_free(table->origin);
  g_free(table);
}

const char *csv_cell(const CsvRow *row, unsigned column) {
  return column < row->cell_count ? row->cells[column] : "";
}
