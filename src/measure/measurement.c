// The Measurement type itself.
#include "measure/series.h"

#include <math.h>

static const MeasureTestInfo TESTS[MEASURE_TEST_COUNT] = {
    [MEASURE_READ] = {"read", "bandwidth", "bytes"},     [MEASURE_COPY] = {"copy", "bandwidth", "bytes"},
    [MEASURE_CHASE] = {"chase", "latency", "loads"},     [MEASURE_FLOPS] = {"flops", "flops", "flops"},
    [MEASURE_LAUNCH] = {"launch", "launch", "launches"}, [MEASURE_MATMUL] = {"matmul", "matmul", "flops"},
};

const MeasureTestInfo *measure_test_info(MeasureTest test) {
  return &TESTS[test];
}

static void series_free(void *pointer) {
  Series *series = pointer;
  g_array_unref(series->points);
  g_array_unref(series->errors);
  g_free(series->instruction);
  g_free(series->subject);
  g_free(series);
}

static void level_free(void *pointer) {
  MeasureLevel *level = pointer;
  g_free(level->name);
  g_free(level);
}

Measurement *measurement_new(const char *name, const char *backend) {
  Measurement *measurement = g_new0(Measurement, 1);
  measurement->name = g_strdup(name);
  measurement->backend = g_strdup(backend);
  measurement->levels = g_ptr_array_new_with_free_func(level_free);
  measurement->series = g_ptr_array_new_with_free_func(series_free);
  measurement->warnings = g_ptr_array_new_with_free_func(g_free);
  return measurement;
}

void measurement_free(Measurement *measurement) {
  if (!measurement) return;
  g_ptr_array_unref(measurement->warnings);
  g_ptr_array_unref(measurement->series);
  g_ptr_array_unref(measurement->levels);
  g_free(measurement->architecture);
  g_free(measurement->variant);
  g_free(measurement->backend);
  g_free(measurement->name);
  g_free(measurement);
}

Series *measurement_add_series(Measurement *measurement, MeasureTest test, const char *subject) {
  Series *series = g_new0(Series, 1);
  series->test = test;
  series->subject = g_strdup(subject);
  series->points = g_array_new(FALSE, TRUE, sizeof(FitPoint));
  series->errors = g_array_new(FALSE, TRUE, sizeof(ProductErrors));
  g_ptr_array_add(measurement->series, series);
  return series;
}

void measurement_add_level(Measurement *measurement, const char *name, double capacity_bytes) {
  MeasureLevel *level = g_new(MeasureLevel, 1);
  *level = (MeasureLevel){g_strdup(name), capacity_bytes};
  g_ptr_array_add(measurement->levels, level);
}

void measurement_warn(Measurement *measurement, const Series *series, const char *format, ...) {
  GString *warning = g_string_new(NULL);
  if (series && measurement->series->len > 1)
    g_string_printf(warning, "%s %s: ", TESTS[series->test].verb, series->subject);
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(warning, format, arguments);
  va_end(arguments);
  g_ptr_array_add(measurement->warnings, g_string_free(warning, FALSE));
}

// A cache's bandwidth never stands for the device's.
static int bandwidth_rank(const Series *series) {
  if (series->test == MEASURE_MATMUL) return 1;
  if (series->test != MEASURE_READ && series->test != MEASURE_COPY) return 0;
  if (!g_str_equal(series->subject, "memory")) return 0;
  return series->test == MEASURE_READ ? 3 : 2;
}

bool measurement_times_real_products(const Measurement *measurement) {
  return g_str_equal(measurement->backend, "probe");
}

const Series *measurement_bandwidth(const Measurement *measurement) {
  const Series *best = NULL;
  for (unsigned i = 0; i < measurement->series->len; i++) {
    const Series *series = measurement->series->pdata[i];
    if (series->test == MEASURE_MATMUL && !measurement_times_real_products(measurement)) continue;
    if (bandwidth_rank(series) > (best ? bandwidth_rank(best) : 0)) best = series;
  }
  return best;
}

bool measure_parse_clock(const char *text, double *hz, GError **error) {
  static const struct {
    const char *unit, *prefix;
    double hz;
  } UNITS[] = {{"Hz", "", 1}, {"kHz", "k", 1e3}, {"MHz", "M", 1e6}, {"GHz", "G", 1e9}};
  char *unit = NULL;
  double number = g_ascii_strtod(text, &unit);
  while (*unit == ' ') unit++;
  *hz = NAN;
  for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
    if (!g_ascii_strcasecmp(unit, UNITS[i].unit) || !g_ascii_strcasecmp(unit, UNITS[i].prefix))
      *hz = number * UNITS[i].hz;
  if (!(*hz >= 1 && *hz <= 1e11))
    return error_set(error, ERROR_INPUT, "--clock needs a frequency from 1Hz to 100GHz, such as 250MHz, not '%s'",
                     text);
  if (!*unit && *hz < 1e5) return error_set(error, ERROR_INPUT, "--clock %s needs a unit, such as %sMHz", text, text);
  return true;
}
