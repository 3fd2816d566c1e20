// Building a Measurement: its sources add series of points, and measurement_analyse() does the rest.
#pragma once

#include "measure/measure.h"

Measurement *measurement_new(const char *name, const char *backend);
Series *measurement_add_series(Measurement *measurement, MeasureTest test, const char *subject);
void measurement_add_level(Measurement *measurement, const char *name, double capacity_bytes);

// `series` may be NULL for a warning about the whole.
void measurement_warn(Measurement *measurement, const Series *series, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Fits every series, derives its figures and warns about what should not be trusted. A `clock_hz` above 0 replaces
// the measurement's own.
void measurement_analyse(Measurement *measurement, double clock_hz);
