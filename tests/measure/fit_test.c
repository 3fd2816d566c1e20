#include "measure/fit.h"
#include "near.h"

#include <glib.h>

static const FitPoint NOISY[] = {{1024, 431}, {2048, 668}, {4096, 1203}, {8192, 2210}, {16384, 4281}, {32768, 8359}};

// The expected values in the next three tests are SciPy's and NumPy's.
static void student_t_matches_the_tables(void **state) {
  (void)state;
  assert_near(fit_student_t(0.95, 1), 12.7062047, 1e-6);
  assert_near(fit_student_t(0.95, 2), 4.3026527, 1e-6);
  assert_near(fit_student_t(0.95, 3), 3.1824463, 1e-6);
  assert_near(fit_student_t(0.95, 30), 2.0422725, 1e-6);
  assert_near(fit_student_t(0.95, 1000), 1.9623391, 1e-6);
  assert_near(fit_student_t(0.99, 5), 4.0321430, 1e-6);
}

static void equal_weights_are_ordinary_least_squares(void **state) {
  (void)state;
  Fit fit;
  assert_true(fit_line(NOISY, G_N_ELEMENTS(NOISY), FIT_EQUAL, &fit));
  assert_near(fit.slope.value, 0.250070795575693, 1e-12);
  assert_near(fit.slope.high - fit.slope.value, 0.00124533800, 1e-9);
  assert_near(fit.intercept.value, 169.905472637, 1e-7);
  assert_near(fit.intercept.value - fit.intercept.low, 19.234367, 1e-4);
  assert_near(fit.r_squared, 0.99998713159, 1e-10);
  assert_near(fit_residual(&fit, NOISY[0]), 431 - 169.905472637 - 1024 * 0.250070795575693, 1e-7);
}

static void relative_weights_match_a_weighted_fit(void **state) {
  (void)state;
  Fit fit;
  assert_true(fit_line(NOISY, G_N_ELEMENTS(NOISY), FIT_RELATIVE, &fit));
  assert_near(fit.slope.value, 0.2496483944521836, 1e-12);
  assert_near(fit.slope.high - fit.slope.value, 0.00554937663, 1e-8);
  assert_near(fit.intercept.value, 170.758468819, 1e-7);
  assert_near(fit.intercept.high - fit.intercept.value, 15.886770, 1e-4);
}

static void few_points(void **state) {
  (void)state;
  Fit fit;
  assert_false(fit_line(NULL, 0, FIT_EQUAL, &fit));
  assert_false(fit_line((FitPoint[]){{5, 1}, {5, 2}, {5, 3}}, 3, FIT_EQUAL, &fit));
  assert_true(fit_line((FitPoint[]){{0, 0}, {4, 2}}, 2, FIT_RELATIVE, &fit));
  assert_near(fit.slope.value, 0.5, 1e-15);
  assert_true(isnan(fit.slope.low));
}

static double normal(GRand *random) {
  return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static void intervals_hold_the_truth_95_times_in_100(void **state) {
  (void)state;
  enum { TRIALS = 4000, POINTS = 8 };
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (FitWeights weights = FIT_EQUAL; weights <= FIT_RELATIVE; weights++) {
    double slopes = 0, intercepts = 0, bends = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
      FitPoint points[POINTS];
      for (int i = 0; i < POINTS; i++) {
        double x = 1000 << i, y = 500 + x / 4;
        points[i] = (FitPoint){x, y + normal(random) * (weights == FIT_EQUAL ? 10 : y / 100)};
      }
      Fit fit;
      assert_true(fit_line(points, POINTS, weights, &fit));
      slopes += fit.slope.low < 0.25 && 0.25 < fit.slope.high;
      intercepts += fit.intercept.low < 500 && 500 < fit.intercept.high;
      bends += fit_straightness(points, POINTS).bend != 0;
    }
    assert_near(slopes / TRIALS, 0.95, 0.012);
    assert_near(intercepts / TRIALS, 0.95, 0.012);
    assert_true(bends / TRIALS < 0.02);
  }
}

static void a_parabola_bends_and_an_outlier_is_found(void **state) {
  (void)state;
  FitPoint points[9];
  for (int i = 0; i < 9; i++) points[i] = (FitPoint){i, 1e6 + 100 * i + 5 * i * i};
  assert_near(fit_straightness(points, 9).bend, (180.0 - 100) / 140, 1e-3);
  for (int i = 0; i < 9; i++) points[i] = (FitPoint){i, (100 + 100 * i) * (i == 5 ? 2 : 1)};
  Straightness straightness = fit_straightness(points, 9);
  assert_int_equal(straightness.worst_point, 5);
  assert_near(straightness.worst_share, 0.5, 0.05);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(student_t_matches_the_tables),
      cmocka_unit_test(equal_weights_are_ordinary_least_squares),
      cmocka_unit_test(relative_weights_match_a_weighted_fit),
      cmocka_unit_test(few_points),
      cmocka_unit_test(intervals_hold_the_truth_95_times_in_100),
      cmocka_unit_test(a_parabola_bends_and_an_outlier_is_found),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
