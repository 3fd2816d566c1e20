// A measurement as JSON. Each figure NAME has its 95% interval beside it as NAME_ci95. docs/measure.md lists the
// fields.
#include "report/measure_report.h"
#include "report/report.h"

#include <math.h>

enum { MEASURE_SCHEMA = 1 };

static void put(json_t *object, const char *key, json_t *value) {
  json_object_set_new(object, key, value);
}

static json_t *whole_or_real(double value) {
  return value == floor(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value) : report_json_number(value);
}

static void put_estimate(json_t *object, const char *key, Estimate estimate) {
  g_autofree char *interval_key = g_strconcat(key, "_ci95", NULL);
  put(object, key, report_json_number(estimate.value));
  put(object, interval_key,
      isnan(estimate.low) ? json_null()
                          : json_pack("[o, o]", report_json_number(estimate.low), report_json_number(estimate.high)));
}

static void put_figures(json_t *object, const Series *series) {
  const SeriesFigures *figures = &series->figures;
  if (series->test == MEASURE_FLOPS || series->test == MEASURE_MATMUL) {
    put_estimate(object, "flops_per_cycle", figures->flops_per_cycle);
    put_estimate(object, "gflops", figures->gflops);
  }
  if (series->test == MEASURE_READ || series->test == MEASURE_COPY || series->test == MEASURE_MATMUL) {
    put_estimate(object, "bytes_per_cycle", figures->bytes_per_cycle);
    put_estimate(object, "gb_s", figures->gb_s);
  }
  if (series->test == MEASURE_CHASE || series->test == MEASURE_LAUNCH) {
    bool chase = series->test == MEASURE_CHASE;
    put_estimate(object, chase ? "latency_cycles" : "launch_cycles", figures->each_cycles);
    put_estimate(object, chase ? "latency_ns" : "launch_ns", figures->each_ns);
  }
  put_estimate(object, "fixed_cycles", figures->fixed_cycles);
  put_estimate(object, "fixed_ns", figures->fixed_ns);
  put(object, "r_squared", report_json_number(series->fit.r_squared));
  put(object, "linear", json_boolean(series->linear));
}

static json_t *spread_json(ErrorSpread spread) {
  return json_pack("{s:o, s:o, s:o}", "p50", report_json_number(spread.p50), "p99", report_json_number(spread.p99),
                   "max", report_json_number(spread.largest));
}

static json_t *points_json(const Measurement *measurement, const Series *series) {
  json_t *points = json_array();
  for (unsigned i = 0; i < series->points->len; i++) {
    FitPoint point = g_array_index(series->points, FitPoint, i);
    json_t *object = json_object();
    put(object, measure_test_info(series->test)->work_unit, whole_or_real(point.x));
    put(object, measurement->counts_cycles ? "cycles" : "ns", whole_or_real(point.y));
    put(object, measurement->counts_cycles ? "residual_cycles" : "residual_ns",
        report_json_number(fit_residual(&series->fit, point)));
    if (i < series->errors->len) {
      const ProductErrors *errors = &g_array_index(series->errors, ProductErrors, i);
      put(object, "k", json_integer(errors->k));
      put(object, "error", spread_json(errors->total));
      put(object, "arithmetic_error", spread_json(errors->arithmetic));
    }
    json_array_append_new(points, object);
  }
  return points;
}

static json_t *series_json(const Measurement *measurement, const Series *series) {
  const MeasureTestInfo *info = measure_test_info(series->test);
  json_t *object = json_pack("{s:s, s:o}", "test", info->verb, "subject", report_json_string(series->subject));
  if (series->instruction) put(object, "instruction", report_json_string(series->instruction));
  if (series->working_set_bytes > 0) put(object, "working_set_bytes", whole_or_real(series->working_set_bytes));
  if (series->test == MEASURE_MATMUL) {
    put(object, "m", json_integer(series->m));
    put(object, "n", json_integer(series->n));
  }
  put_figures(object, series);
  put_estimate(object, "slope", series->fit.slope);
  put(object, "slope_unit", json_sprintf("%s/%s", measurement->counts_cycles ? "cycles" : "ns", info->work_unit));
  put(object, "points", points_json(measurement, series));
  return object;
}

json_t *report_measure_json(const Measurement *measurement) {
  static const char *const CLOCK_SOURCES[] = {
      [CLOCK_NONE] = NULL, [CLOCK_GIVEN] = "given", [CLOCK_MEASURED] = "measured", [CLOCK_NOMINAL] = "nominal"};
  json_t *report = report_json_new(MEASURE_SCHEMA);
  put(report, "basis", json_string("measured"));
  put(report, "name", report_json_string(measurement->name));
  put(report, "backend", report_json_string(measurement->backend));
  put(report, "variant", report_json_string(measurement->variant));
  put(report, "units", measurement->units ? json_integer(measurement->units) : json_null());
  put(report, "counter", json_string(measurement->counts_cycles ? "cycles" : "ns"));
  put(report, "clock_hz", measurement->clock_hz > 0 ? whole_or_real(measurement->clock_hz) : json_null());
  put(report, "clock_source", report_json_string(CLOCK_SOURCES[measurement->clock_source]));
  put(report, "weights", json_string(measurement->weights == FIT_EQUAL ? "equal" : "relative"));

  const Series *headline = measurement_bandwidth(measurement);
  if (!headline && measurement->series->len == 1) headline = measurement->series->pdata[0];
  if (headline) put_figures(report, headline);

  json_t *warnings = json_array(), *levels = json_array(), *series = json_array();
  for (unsigned i = 0; i < measurement->warnings->len; i++)
    json_array_append_new(warnings, report_json_string(measurement->warnings->pdata[i]));
  for (unsigned i = 0; i < measurement->levels->len; i++) {
    const MeasureLevel *level = measurement->levels->pdata[i];
    json_array_append_new(levels, json_pack("{s:o, s:o}", "name", report_json_string(level->name), "capacity_bytes",
                                            whole_or_real(level->capacity_bytes)));
  }
  for (unsigned i = 0; i < measurement->series->len; i++)
    json_array_append_new(series, series_json(measurement, measurement->series->pdata[i]));
  put(report, "warnings", warnings);
  put(report, "levels", levels);
  put(report, "series", series);
  return report;
}
