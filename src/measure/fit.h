// Straight lines through timings. One timing carries the fixed cost of its dispatch and so reads low; the slope over
// several sizes does not, and the intercept is that cost.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A value with its 95% confidence interval. An unknown part is NAN, and an open end is infinite.
typedef struct Estimate {
  double value, low, high;
} Estimate;

typedef struct FitPoint {
  double x, y;
} FitPoint;

typedef enum FitWeights {
  FIT_EQUAL,    // ordinary least squares, as a spreadsheet's LINEST
  FIT_RELATIVE, // for noise that grows with y: each residual counts as a share of its y
} FitWeights;

typedef struct Fit {
  Estimate slope, intercept; // two points give no intervals
  double r_squared;
} Fit;

// False when the points have fewer than two values of x.
bool fit_line(const FitPoint *points, size_t count, FitWeights weights, Fit *fit);

// y less the line's value.
double fit_residual(const Fit *fit, FitPoint point);

// How points stray from the line that fits them with relative weights, where small sizes count as much as large ones.
typedef struct Straightness {
  double rms_share;   // of the residuals, each as a share of its y
  double worst_share; // signed
  size_t worst_point;
  double bend; // how much the slope changes over the range, as a share of it; 0 unless that is significant at 99%
} Straightness;

Straightness fit_straightness(const FitPoint *points, size_t count);

// The t with P(|T| < t) = confidence under Student's distribution.
double fit_student_t(double confidence, size_t degrees_of_freedom);
