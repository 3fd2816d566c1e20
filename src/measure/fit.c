#include "measure/fit.h"

#include <glib.h>
#include <math.h>

// P(|T| < t), where angle = atan(t / sqrt(degrees)). For whole degrees of freedom it is a finite series.
static double student_probability(double angle, size_t degrees) {
  bool odd = degrees % 2;
  double term = odd ? cos(angle) : 1, sum = 0;
  for (size_t power = odd; power + 2 <= degrees; power += 2) {
    sum += term;
    term *= cos(angle) * cos(angle) * (double)(power + 1) / (double)(power + 2);
  }
  return odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

double fit_student_t(double confidence, size_t degrees_of_freedom) {
  size_t degrees = MIN(degrees_of_freedom, 10000); // past which t changes by 0.01%
  double low = 0, high = G_PI_2;
  for (int step = 0; step < 52; step++) {
    double middle = (low + high) / 2;
    *(student_probability(middle, degrees) < confidence ? &low : &high) = middle;
  }
  return sqrt((double)degrees) * tan(low);
}

// A y of zero, from a timer too coarse for the size, counts as the smallest other one.
static double *weights_of(const FitPoint *points, size_t count, FitWeights kind) {
  double smallest = INFINITY;
  for (size_t i = 0; i < count; i++)
    if (points[i].y > 0) smallest = fmin(smallest, points[i].y);
  double *weights = g_new(double, count);
  for (size_t i = 0; i < count; i++)
    weights[i] = kind == FIT_EQUAL || isinf(smallest) ? 1 : pow(fmax(points[i].y, smallest), -2);
  return weights;
}

static Estimate around(double value, double margin) {
  return (Estimate){value, value - margin, value + margin};
}

static bool fit_weighted(const FitPoint *points, const double *weights, size_t count, Fit *fit) {
  long double total = 0, mean_x = 0, mean_y = 0;
  bool varied = false;
  for (size_t i = 0; i < count; i++) {
    total += weights[i];
    mean_x += (long double)weights[i] * points[i].x;
    mean_y += (long double)weights[i] * points[i].y;
    varied |= points[i].x != points[0].x;
  }
  if (!varied) return false;
  mean_x /= total;
  mean_y /= total;

  long double xx = 0, xy = 0, yy = 0, unexplained = 0;
  for (size_t i = 0; i < count; i++) {
    xx += weights[i] * (points[i].x - mean_x) * (points[i].x - mean_x);
    xy += weights[i] * (points[i].x - mean_x) * (points[i].y - mean_y);
    yy += weights[i] * (points[i].y - mean_y) * (points[i].y - mean_y);
  }
  long double slope = xy / xx, intercept = mean_y - slope * mean_x;
  if (fabsl(intercept) < 1e-14 * fabsl(mean_y)) intercept = 0; // rounding, from a line through the origin
  for (size_t i = 0; i < count; i++) unexplained += weights[i] * powl(points[i].y - intercept - slope * points[i].x, 2);

  double margin = count > 2 ? fit_student_t(0.95, count - 2) * sqrt((double)(unexplained / (count - 2))) : NAN;
  fit->slope = around((double)slope, margin / sqrt((double)xx));
  fit->intercept = around((double)intercept, margin * sqrt((double)(1 / total + mean_x * mean_x / xx)));
  fit->r_squared = yy > 0 ? (double)(1 - unexplained / yy) : 0;
  return true;
}

bool fit_line(const FitPoint *points, size_t count, FitWeights weights, Fit *fit) {
  g_autofree double *values = weights_of(points, count, weights);
  return fit_weighted(points, values, count, fit);
}

double fit_residual(const Fit *fit, FitPoint point) {
  double residual = point.y - fit->intercept.value - fit->slope.value * point.x;
  return fabs(residual) < 1e-14 * fabs(point.y) ? 0 : residual;
}

// A parabola's x^2 term is the slope of the line's residuals against the part of x^2 that a line cannot explain.
static double bend_of(const FitPoint *points, const double *weights, size_t count, const Fit *line) {
  if (count < 4) return 0;
  double low = INFINITY, high = -INFINITY;
  for (size_t i = 0; i < count; i++) {
    low = fmin(low, points[i].x);
    high = fmax(high, points[i].x);
  }
  g_autofree FitPoint *squares = g_new(FitPoint, count);
  for (size_t i = 0; i < count; i++) squares[i] = (FitPoint){points[i].x, pow((points[i].x - low) / (high - low), 2)};
  Fit explained;
  if (!fit_weighted(squares, weights, count, &explained)) return 0;
  double total = 0, uu = 0, ur = 0, rr = 0;
  for (size_t i = 0; i < count; i++) {
    double u = fit_residual(&explained, squares[i]), r = fit_residual(line, points[i]);
    total += weights[i];
    uu += weights[i] * u * u;
    ur += weights[i] * u * r;
    rr += weights[i] * r * r;
  }
  if (uu < 1e-20 * total) return 0; // only two sizes
  double term = ur / uu, deviation = sqrt(fmax(rr - term * ur, 0) / (double)(count - 3) / uu);
  if (fabs(term) <= fit_student_t(0.99, count - 3) * deviation) return 0;
  return 2 * term / (high - low) / line->slope.value;
}

Straightness fit_straightness(const FitPoint *points, size_t count) {
  Straightness result = {0};
  g_autofree double *weights = weights_of(points, count, FIT_RELATIVE);
  Fit line;
  if (!fit_weighted(points, weights, count, &line)) return result;
  for (size_t i = 0; i < count; i++) {
    double share = fit_residual(&line, points[i]) * sqrt(weights[i]);
    result.rms_share += share * share / (double)count;
    if (fabs(share) <= fabs(result.worst_share)) continue;
    result.worst_share = share;
    result.worst_point = i;
  }
  result.rms_share = sqrt(result.rms_share);
  result.bend = bend_of(points, weights, count, &line);
  return result;
}
