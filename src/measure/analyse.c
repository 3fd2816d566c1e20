// From points to figures, and to warnings where the figures should not be trusted.
#include "measure/product.h"
#include "measure/series.h"

#include <math.h>

// Past any of these the points are not on a line. docs/measure.md lists them.
static const double MAX_RMS_SHARE = 0.05, MAX_WORST_SHARE = 0.15, MAX_BEND = 0.15, MIN_R_SQUARED = 0.98;

// Far beyond the rounding of any accumulator, even one of 16 bits.
static const double MAX_MEDIAN_ARITHMETIC_ERROR = 0.25;

static const Estimate UNKNOWN = {NAN, NAN, NAN};

static Estimate scaled(Estimate estimate, double factor) {
  return (Estimate){estimate.value * factor, estimate.low * factor, estimate.high * factor};
}

// A slope that may be zero leaves the rate with no upper bound.
static Estimate inverse(Estimate slope) {
  return (Estimate){1 / slope.value, 1 / slope.high, slope.low <= 0 ? INFINITY : 1 / slope.low};
}

static SeriesFigures derive(const Measurement *measurement, const Series *series) {
  double ghz = measurement->clock_hz > 0 ? measurement->clock_hz / 1e9 : NAN;
  double ns_per_tick = measurement->counts_cycles ? 1 / ghz : 1, cycles_per_tick = measurement->counts_cycles ? 1 : ghz;
  SeriesFigures figures = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
  if (!(series->fit.slope.value > 0)) return figures;
  Estimate ns = scaled(series->fit.slope, ns_per_tick), cycles = scaled(series->fit.slope, cycles_per_tick);
  figures.fixed_ns = scaled(series->fit.intercept, ns_per_tick);
  figures.fixed_cycles = scaled(series->fit.intercept, cycles_per_tick);
  if (series->test == MEASURE_CHASE || series->test == MEASURE_LAUNCH) {
    figures.each_ns = ns;
    figures.each_cycles = cycles;
  } else if (series->test == MEASURE_READ || series->test == MEASURE_COPY) {
    figures.gb_s = inverse(ns);
    figures.bytes_per_cycle = inverse(cycles);
  } else {
    figures.gflops = inverse(ns);
    figures.flops_per_cycle = inverse(cycles);
  }
  if (series->test == MEASURE_MATMUL) {
    double m = series->m, n = series->n,
           bytes_per_flop = (m + n) * product_format(series->subject)->bytes / (2 * m * n);
    figures.gb_s = scaled(figures.gflops, bytes_per_flop);
    figures.bytes_per_cycle = scaled(figures.flops_per_cycle, bytes_per_flop);
  }
  return figures;
}

// Why the points are not on a line, or NULL.
static char *describe_straying(const Series *series) {
  const FitPoint *points = (const FitPoint *)series->points->data;
  Straightness straightness = fit_straightness(points, series->points->len);
  if (fabs(straightness.bend) > MAX_BEND)
    return g_strdup_printf("they curve, and larger sizes run %s", straightness.bend > 0 ? "slower" : "faster");
  if (fabs(straightness.worst_share) > MAX_WORST_SHARE || straightness.rms_share > MAX_RMS_SHARE)
    return g_strdup_printf("they stray from it by %.0f%% (root mean square), and by %+.0f%% at %.15g %s",
                           100 * straightness.rms_share, 100 * straightness.worst_share,
                           points[straightness.worst_point].x, measure_test_info(series->test)->work_unit);
  if (series->fit.r_squared < MIN_R_SQUARED)
    return g_strdup_printf("it explains only %.0f%% of their variance; try larger sizes", 100 * series->fit.r_squared);
  return NULL;
}

static void judge_line(Measurement *measurement, Series *series) {
  if (!(series->fit.slope.value > 0)) {
    measurement_warn(measurement, series, "the timings do not grow with the size, so there is no rate");
    return;
  }
  g_autofree char *straying = describe_straying(series);
  series->linear = !straying;
  if (straying) measurement_warn(measurement, series, "the points are not on a line: %s", straying);
  if (series->points->len == 2)
    measurement_warn(measurement, series,
                     "two points always lie on a line, so there are no intervals; take more sizes");
}

static void judge_errors(Measurement *measurement, const Series *series) {
  for (unsigned i = 0; i < series->errors->len; i++) {
    const ProductErrors *errors = &g_array_index(series->errors, ProductErrors, i);
    if (isinf(errors->arithmetic.largest))
      measurement_warn(measurement, series, "the result at K = %u holds a NaN or an infinity", errors->k);
    else if (errors->arithmetic.p50 > MAX_MEDIAN_ARITHMETIC_ERROR)
      measurement_warn(measurement, series,
                       "the result at K = %u is wrong, not just rounded; check the operands' layout", errors->k);
    else
      continue;
    return;
  }
}

void measurement_analyse(Measurement *measurement, double clock_hz) {
  if (clock_hz > 0) {
    measurement->clock_hz = clock_hz;
    measurement->clock_source = CLOCK_GIVEN;
  }
  for (unsigned i = 0; i < measurement->series->len; i++) {
    Series *series = measurement->series->pdata[i];
    if (fit_line((const FitPoint *)series->points->data, series->points->len, measurement->weights, &series->fit)) {
      judge_line(measurement, series);
    } else {
      series->fit = (Fit){UNKNOWN, UNKNOWN, NAN};
      measurement_warn(measurement, series, "there is only one size, and a line needs two");
    }
    series->figures = derive(measurement, series);
    judge_errors(measurement, series);
  }
}
