// A measurement as text: a table for each kind of test, the errors of the matrix products, and then the warnings.
#include "report/measure_report.h"
#include "report/report.h"
#include "report/table.h"

#include <math.h>

// Takes the cell over. NULL stands for a figure that there is none of.
static void add_cell(Table *table, char *cell) {
  g_autofree char *shown = report_printable(cell ? cell : "-");
  table_add(table, "%s", shown);
  g_free(cell);
}

// A table whose first row is `headings`, which ends with NULL.
static Table *table_with(const char *const *headings) {
  g_autofree char *alignments = g_strnfill(g_strv_length((char **)headings), 'l');
  Table *table = table_new(alignments);
  for (; *headings; headings++) table_add(table, "%s", *headings);
  return table;
}

static void append_table(GString *text, const Table *table) {
  g_string_append_c(text, '\n');
  table_append_to(table, "", text);
}

// Enough decimals for four digits of the larger of the two.
static int decimals_for(double value, double margin) {
  double size = fmax(fabs(value), margin);
  return size > 0 ? CLAMP(3 - (int)floor(log10(size)), 0, 12) : 0;
}

static char *estimate_text(Estimate estimate, double factor) {
  if (isnan(estimate.value)) return NULL;
  double value = estimate.value * factor, below = value - estimate.low * factor, above = estimate.high * factor - value;
  int decimals = decimals_for(value, below);
  if (isnan(below)) return g_strdup_printf("%.*f", decimals, value);
  if (above > 1.2 * below && above > pow(10, -decimals))
    return g_strdup_printf("%.*f (%.*f to %.*f)", decimals, value, decimals, value - below, decimals, value + above);
  return g_strdup_printf("%.*f ±%.*f", decimals, value, decimals, fmax(above, below));
}

static char *series_name(const Series *series) {
  g_autofree char *name = g_strdup_printf("%s %s", measure_test_info(series->test)->verb, series->subject);
  if (series->instruction) return g_strdup_printf("%s (%s)", name, series->instruction);
  if (series->test == MEASURE_MATMUL) return g_strdup_printf("%s, %u x %u x K", name, series->m, series->n);
  if (series->working_set_bytes <= 0) return g_steal_pointer(&name);
  g_autofree char *size = g_format_size_full((guint64)series->working_set_bytes, G_FORMAT_SIZE_IEC_UNITS);
  return g_strdup_printf("%s (%s)", name, size);
}

static char *largest_residual(const Series *series) {
  double largest = 0;
  for (unsigned i = 0; i < series->points->len; i++) {
    FitPoint point = g_array_index(series->points, FitPoint, i);
    if (point.y > 0) largest = fmax(largest, fabs(fit_residual(&series->fit, point)) / point.y);
  }
  return isnan(series->fit.slope.value) ? NULL : g_strdup_printf("%.1f%%%s", 100 * largest, series->linear ? "" : " !");
}

typedef struct Section {
  const char *title, *timed_unit, *counted_unit;
  unsigned tests;
  size_t timed, counted; // offsets in SeriesFigures
  double timed_factor;
} Section;

#define FIGURES(timed, counted) offsetof(SeriesFigures, timed), offsetof(SeriesFigures, counted)
static const Section SECTIONS[] = {
    {"Bandwidth", "GB/s", "bytes/cycle", 1 << MEASURE_READ | 1 << MEASURE_COPY, FIGURES(gb_s, bytes_per_cycle), 1},
    {"Latency", "ns", "cycles", 1 << MEASURE_CHASE, FIGURES(each_ns, each_cycles), 1},
    {"Peak arithmetic", "GFLOP/s", "FLOPs/cycle", 1 << MEASURE_FLOPS, FIGURES(gflops, flops_per_cycle), 1},
    {"Launch cost", "us", "cycles", 1 << MEASURE_LAUNCH, FIGURES(each_ns, each_cycles), 1e-3},
    {"Matrix products", "GFLOP/s", "FLOPs/cycle", 1 << MEASURE_MATMUL, FIGURES(gflops, flops_per_cycle), 1},
    {"Their operands", "GB/s", "bytes/cycle", 1 << MEASURE_MATMUL, FIGURES(gb_s, bytes_per_cycle), 1},
};

static Estimate figure_at(const Series *series, size_t offset) {
  return *(const Estimate *)((const char *)&series->figures + offset);
}

static void add_section(GString *text, const Measurement *measurement, const Section *section) {
  bool cycles = measurement->counts_cycles, any = false;
  g_autoptr(Table) table = table_with((const char *[]){section->title, section->timed_unit, section->counted_unit,
                                                       cycles ? "fixed cycles" : "fixed us", "worst residual", NULL});
  for (unsigned i = 0; i < measurement->series->len; i++) {
    const Series *series = measurement->series->pdata[i];
    if (!(section->tests >> series->test & 1)) continue;
    bool operands = series->test == MEASURE_MATMUL && section->timed == offsetof(SeriesFigures, gb_s);
    if (operands && !measurement_times_real_products(measurement)) continue;
    any = true;
    add_cell(table, series_name(series));
    add_cell(table, estimate_text(figure_at(series, section->timed), section->timed_factor));
    add_cell(table, estimate_text(figure_at(series, section->counted), 1));
    add_cell(table,
             cycles ? estimate_text(series->figures.fixed_cycles, 1) : estimate_text(series->figures.fixed_ns, 1e-3));
    add_cell(table, largest_residual(series));
  }
  if (any) append_table(text, table);
}

static void add_errors(GString *text, const Measurement *measurement) {
  bool any = false;
  g_autoptr(Table) table =
      table_with((const char *[]){"Relative error", "K", "p50", "p99", "largest", "p99 of the arithmetic alone", NULL});
  for (unsigned i = 0; i < measurement->series->len; i++) {
    const Series *series = measurement->series->pdata[i];
    for (unsigned j = 0; j < series->errors->len; j++) {
      const ProductErrors *errors = &g_array_index(series->errors, ProductErrors, j);
      any = true;
      add_cell(table, j == 0 ? g_strdup_printf("%s against float64", series->subject) : g_strdup(""));
      add_cell(table, g_strdup_printf("%u", errors->k));
      const double cells[] = {errors->total.p50, errors->total.p99, errors->total.largest, errors->arithmetic.p99};
      for (size_t cell = 0; cell < G_N_ELEMENTS(cells); cell++) add_cell(table, g_strdup_printf("%.1e", cells[cell]));
    }
  }
  if (any) append_table(text, table);
}

static void add_points(GString *text, const Measurement *measurement, const Series *series) {
  const char *work = measure_test_info(series->test)->work_unit, *ticks = measurement->counts_cycles ? "cycles" : "ns";
  g_autofree char *name = series_name(series), *shown = report_printable(name);
  g_autofree char *slope = estimate_text(series->fit.slope, 1), *fixed = estimate_text(series->fit.intercept, 1);
  if (slope)
    g_string_append_printf(text, "\n%s: %s = %s + (%s) x %s; R² = %.5f", shown, ticks, fixed, slope, work,
                           series->fit.r_squared);
  g_autoptr(Table) table = table_with((const char *[]){work, ticks, "residual", NULL});
  for (unsigned i = 0; i < series->points->len; i++) {
    FitPoint point = g_array_index(series->points, FitPoint, i);
    add_cell(table, g_strdup_printf("%.15g", point.x));
    add_cell(table, g_strdup_printf("%.12g", point.y));
    add_cell(table, slope ? g_strdup_printf("%+.1f", fit_residual(&series->fit, point)) : NULL);
  }
  append_table(text, table);
}

static void add_heading(GString *text, const Measurement *measurement) {
  static const char *const CLOCK_SOURCES[] = {
      [CLOCK_GIVEN] = "from --clock", [CLOCK_MEASURED] = "measured", [CLOCK_NOMINAL] = "as the device states it"};
  g_autoptr(GString) title = g_string_new(NULL);
  g_string_printf(title, "%s (%s", measurement->name, measurement->backend);
  if (measurement->variant) g_string_append_printf(title, ", %s", measurement->variant);
  if (measurement->units)
    g_string_append_printf(title, ", %u unit%s", measurement->units, measurement->units > 1 ? "s" : "");
  g_autofree char *shown = report_printable(title->str);
  g_string_append_printf(text, "%s)\nMeasured: lines fitted to %s against size, with 95%% confidence intervals.\n",
                         shown, measurement->counts_cycles ? "cycles" : "time");
  const char *converted = measurement->counts_cycles ? "Rates a second" : "Figures in cycles";
  if (measurement->clock_source == CLOCK_NONE)
    g_string_append_printf(text, "%s need --clock.\n", converted);
  else
    g_string_append_printf(text, "%s are at %g MHz, %s.\n", converted, measurement->clock_hz / 1e6,
                           CLOCK_SOURCES[measurement->clock_source]);
}

char *report_measure_text(const Measurement *measurement, bool with_points) {
  GString *text = g_string_new(NULL);
  add_heading(text, measurement);
  for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) add_section(text, measurement, &SECTIONS[i]);
  add_errors(text, measurement);
  for (unsigned i = 0; with_points && i < measurement->series->len; i++)
    add_points(text, measurement, measurement->series->pdata[i]);
  if (measurement->warnings->len) g_string_append_c(text, '\n');
  for (unsigned i = 0; i < measurement->warnings->len; i++) {
    g_autofree char *warning = report_printable(measurement->warnings->pdata[i]);
    g_string_append_printf(text, "warning: %s\n", warning);
  }
  return g_string_free(text, FALSE);
}
