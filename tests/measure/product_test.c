#include "measure/product.h"
#include "near.h"

static void known_encodings(void **state) {
  (void)state;
  const NumberFormat *fp16 = product_format("fp16"), *bf16 = product_format("bf16");
  assert_int_equal(product_encode(fp16, 1), 0x3c00);
  assert_int_equal(product_encode(fp16, -0.0), 0x8000);
  assert_int_equal(product_encode(fp16, 0x1p-24), 1);
  assert_int_equal(product_encode(fp16, 65504), 0x7bff);
  assert_int_equal(product_encode(fp16, 65520), 0x7c00);
  assert_int_equal(product_encode(bf16, -2.5), 0xc020);
  assert_int_equal(product_encode(bf16, 1 + 0x1p-8 + 0x1p-40), 0x3f81); // through fp32 it would round twice, to 0x3f80
  assert_true(isnan(product_decode(fp16, 0x7e00)));
  assert_null(product_format("fp8"));
}

static void every_16_bit_number_returns_and_ties_go_to_even(void **state) {
  (void)state;
  const char *names[] = {"fp16", "bf16"};
  for (int i = 0; i < 2; i++) {
    const NumberFormat *format = product_format(names[i]);
    for (uint32_t bits = 0; isfinite(product_decode(format, bits + 1)); bits++) {
      double value = product_decode(format, bits), middle = (value + product_decode(format, bits + 1)) / 2;
      assert_int_equal(product_encode(format, -value), bits | 0x8000);
      assert_int_equal(product_encode(format, middle), bits + bits % 2);
      assert_int_equal(product_encode(format, nextafter(middle, 0)), bits);
    }
  }
}

static void fp32_is_the_compiler_s_float(void **state) {
  (void)state;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < 100000; i++) {
    double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -155, 127));
    float rounded = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    assert_int_equal(product_encode(product_format("fp32"), value), bits);
    assert_true(product_decode(product_format("fp32"), bits) == rounded);
  }
}

static void percentiles_are_by_nearest_rank(void **state) {
  (void)state;
  double values[200], reference[200];
  for (int i = 0; i < 200; i++) {
    reference[i] = -1000;
    values[i] = -1000 + (200 - i);
  }
  ErrorSpread spread = product_error_spread(values, reference, 200);
  assert_near(spread.p50, 0.100, 1e-12);
  assert_near(spread.p99, 0.198, 1e-12);
  assert_near(spread.largest, 0.200, 1e-12);
}

static void the_denominator_has_a_floor(void **state) {
  (void)state;
  assert_near(product_error_spread((double[]){-5000, 1}, (double[]){-5000, 0}, 2).largest, 1 / 5.0, 1e-12);
  assert_near(product_error_spread((double[]){-5000, 11}, (double[]){-5000, 10}, 2).largest, 1 / 10.0, 1e-12);
  assert_true(isinf(product_error_spread((double[]){1, NAN}, (double[]){1, 1}, 2).largest));
}

static void the_reference_is_of_the_unrounded_operands(void **state) {
  (void)state;
  g_autoptr(Product) product = product_new(product_format("bf16"), 2, 3, 64);
  assert_true(g_str_has_prefix(product->request, "matmul bf16 2 3 64 "));
  assert_int_equal(strlen(product->request), strlen("matmul bf16 2 3 64 ") + (size_t)4 * 64 * (2 + 3) + 1);
  g_autoptr(GString) result = g_string_new(NULL);
  for (int i = 0; i < 6; i++)
    g_string_append_printf(result, "%08X", product_encode(product_format("fp32"), product->given_product[i]));
  ProductErrors errors;
  assert_true(product_score(product, result->str, &errors));
  assert_true(errors.arithmetic.largest <= 0x1p-24);
  assert_true(errors.total.p50 > 1e-4 && errors.total.p50 < 1e-2);
  assert_false(product_score(product, result->str + 1, &errors));
  assert_false(product_score(product, g_string_append(result, "00000000")->str, &errors));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(known_encodings),
      cmocka_unit_test(every_16_bit_number_returns_and_ties_go_to_even),
      cmocka_unit_test(fp32_is_the_compiler_s_float),
      cmocka_unit_test(percentiles_are_by_nearest_rank),
      cmocka_unit_test(the_denominator_has_a_floor),
      cmocka_unit_test(the_reference_is_of_the_unrounded_operands),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
