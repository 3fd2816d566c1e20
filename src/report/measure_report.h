// The reports of `gputwin measure`. The caller frees them.
#pragma once

#include "measure/measure.h"

// `with_points` adds every point and its residual.
char *report_measure_text(const Measurement *measurement, bool with_points);
json_t *report_measure_json(const Measurement *measurement);
