#pragma once

#include "samples.h"

// The constants that best fit the family's samples, less those of `left_out`, which may be NULL.
LlmCalibration fit_family(const Samples *samples, LlmFamily family, const Device *left_out);
