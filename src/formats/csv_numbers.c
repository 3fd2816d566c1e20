// Numbers in a table. Each cell is read twice, once with each decimal mark and strict rules for grouping. Most cells
// make sense only one way, or mean the same both ways; those that make sense only one way settle the rest, like 1,024.
#include "formats/csv.h"

#include <math.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 128, MAX_SHOWN_CHARACTERS = 40 };

static bool is_group_mark(gunichar character, char decimal_mark) {
  if (character == '.' || character == ',') return character != (gunichar)decimal_mark;
  return character == '\'' || character == 0x2019 || character == '_' ||
         g_unichar_type(character) == G_UNICODE_SPACE_SEPARATOR;
}

// Appends the digits before the decimal mark. Groups have three digits, or two before the last, as in India.
static const char *take_whole_part(const char *at, char decimal_mark, GString *plain) {
  size_t digits = strspn(at, "0123456789");
  bool may_group = digits >= 1 && digits <= 3 && *at != '0';
  g_string_append_len(plain, at, (gssize)digits);
  at += digits;
  gunichar mark = g_utf8_get_char(at);
  if (!may_group || !is_group_mark(mark, decimal_mark)) return at;
  while (g_utf8_get_char(at) == mark) {
    at = g_utf8_next_char(at);
    digits = strspn(at, "0123456789");
    g_string_append_len(plain, at, (gssize)digits);
    at += digits;
    if (digits != 3 && !(digits == 2 && mark == ',' && *at == ',')) return NULL;
  }
  return at;
}

// NAN when the text is no number with this decimal mark.
static double read_number(const char *text, char decimal_mark) {
  if (strlen(text) > MAX_NUMBER_BYTES) return NAN;
  g_autoptr(GString) plain = g_string_new(NULL);
  if (*text == '\'') text++; // a spreadsheet's mark for a number kept as text
  gunichar sign = g_utf8_get_char(text);
  if (sign == '-' || sign == 0x2212) g_string_append_c(plain, '-');
  if (sign == '+' || plain->len) text = g_utf8_next_char(text);
  const char *rest = take_whole_part(text, decimal_mark, plain);
  if (!rest) return NAN;
  if (*rest == decimal_mark) {
    g_string_append_c(plain, '.');
    rest++;
  }
  if (rest[strspn(rest, "0123456789eE+-")]) return NAN;
  g_string_append(plain, rest);
  char *end = NULL;
  double value = g_ascii_strtod(plain->str, &end);
  return end > plain->str && !*end && isfinite(value) ? value : NAN;
}

bool csv_is_number(const char *text) {
  return !isnan(read_number(text, '.')) || !isnan(read_number(text, ','));
}

typedef struct Place {
  const CsvRow *row; // NULL: nowhere
  const CsvColumn *column;
} Place;

// Completes a message that starts with the cell's place, column and text.
static bool cell_error(const CsvTable *table, Place place, const char *problem, GError **error) {
  const char *text = csv_cell(place.row, place.column->index);
  g_autofree char *shown = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), MAX_SHOWN_CHARACTERS));
  for (char *at = shown; *at; at++)
    if (g_ascii_iscntrl(*at)) *at = ' ';
  return error_set(error, ERROR_INPUT, "%s:%u: '%s' in the column '%s' %s", table->origin, place.row->line, shown,
                   csv_cell(table->header, place.column->index), problem);
}

// The first cells that need a decimal point, that need a decimal comma, and that differ with the choice.
typedef struct Evidence {
  Place point, comma, ambiguous;
  char whole_only_with;     // the mark that makes an ambiguous cell of a whole column whole
  bool commas_in_fractions; // an ambiguous comma is in a column that need not be whole
} Evidence;

static void weigh(Evidence *evidence, Place place) {
  const char *text = csv_cell(place.row, place.column->index);
  double with_point = read_number(text, '.'), with_comma = read_number(text, ',');
  if (with_point == with_comma || (isnan(with_point) && isnan(with_comma))) return;
  Place *first = &evidence->ambiguous;
  if (isnan(with_comma)) first = &evidence->point;
  if (isnan(with_point)) first = &evidence->comma;
  if (!first->row) *first = place;
  if (first != &evidence->ambiguous) return;
  if (place.column->quantity == CSV_ANY && strchr(text, ',')) evidence->commas_in_fractions = true;
  if (place.column->quantity != CSV_WHOLE) return;
  if (with_point != floor(with_point)) evidence->whole_only_with = ',';
  if (with_comma != floor(with_comma)) evidence->whole_only_with = '.';
}

static char infer_decimal_mark(const CsvTable *table, const CsvColumn *columns, unsigned column_count, GError **error) {
  Evidence evidence = {0};
  for (unsigned row = 0; row < table->rows->len; row++)
    for (unsigned i = 0; i < column_count; i++) weigh(&evidence, (Place){table->rows->pdata[row], &columns[i]});
  if (evidence.point.row && evidence.comma.row) {
    g_autofree char *problem =
        g_strdup_printf("is spelled for a decimal comma, but line %u for a decimal point", evidence.point.row->line);
    cell_error(table, evidence.comma, problem, error);
    return 0;
  }
  if (evidence.comma.row) return ',';
  if (evidence.point.row || !evidence.ambiguous.row) return '.';
  if (evidence.whole_only_with) return evidence.whole_only_with;
  if (table->delimiter == ',' && !evidence.commas_in_fractions) return '.';
  cell_error(table, evidence.ambiguous,
             "may have decimals or thousands; say which with --decimal point or --decimal comma", error);
  return 0;
}

// Commas in numbers that are not quoted split them, and shift every cell after.
static bool check_width(const CsvTable *table, const CsvRow *row, GError **error) {
  unsigned named = g_strv_length(table->header->cells);
  if (row->cell_count <= named || !csv_is_number(row->cells[named])) return true;
  return error_set(error, ERROR_INPUT,
                   "%s:%u: the row has %u cells but the header has %u; quote numbers that hold a '%c'", table->origin,
                   row->line, row->cell_count, named, table->delimiter);
}

static bool read_cell(const CsvTable *table, Place place, char decimal_mark, double *value, GError **error) {
  const char *text = csv_cell(place.row, place.column->index);
  *value = read_number(text, decimal_mark);
  if (!isnan(*value)) return true;
  if (!*text)
    return error_set(error, ERROR_INPUT, "%s:%u: the column '%s' is empty", table->origin, place.row->line,
                     csv_cell(table->header, place.column->index));
  return cell_error(table, place, csv_is_number(text) ? "does not agree with --decimal" : "is not a number", error);
}

double *csv_numbers(const CsvTable *table, const CsvColumn *columns, unsigned column_count, char decimal_mark,
                    GError **error) {
  if (!decimal_mark && !(decimal_mark = infer_decimal_mark(table, columns, column_count, error))) return NULL;
  g_autofree double *values = g_new(double, (size_t)table->rows->len *column_count + 1);
  double *next = values;
  for (unsigned row = 0; row < table->rows->len; row++) {
    if (!check_width(table, table->rows->pdata[row], error)) return NULL;
    for (unsigned i = 0; i < column_count; i++)
      if (!read_cell(table, (Place){table->rows->pdata[row], &columns[i]}, decimal_mark, next++, error)) return NULL;
  }
  return g_steal_pointer(&values);
}
