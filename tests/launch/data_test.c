// Numbers, seeded contents and .npy files.
#include "../unit.h"

#include "base/files.h"
#include "formats/npy.h"
#include "launch/element.h"

#include <math.h>
#include <string.h>

static const NumberType HALF = {NUMBER_FLOAT, 2}, BFLOAT = {NUMBER_BFLOAT, 2}, INT16 = {NUMBER_SIGNED, 2};

static unsigned bits_of(NumberType type, long double value) {
  uint16_t bits = 0;
  number_write(type, &bits, value);
  return bits;
}

static void narrow_reals_round_to_even(G_GNUC_UNUSED void **state) {
  assert_int_equal(bits_of(HALF, -1.5), 0xbe00);
  assert_int_equal(bits_of(HALF, 0x1p-24), 1);
  assert_int_equal(bits_of(BFLOAT, 1), 0x3f80);
  assert_true(number_fits(HALF, 65519));
  assert_false(number_fits(HALF, 65520));
  for (int kind = 0; kind < 2; kind++) {
    const NumberType type = kind ? BFLOAT : HALF;
    for (uint16_t bits = 0, next = 1; isfinite(number_read(type, &next)); bits++, next++) {
      assert_int_equal(bits_of(type, number_read(type, &bits)), bits);
      assert_int_equal(bits_of(type, (number_read(type, &bits) + number_read(type, &next)) / 2), next & ~1);
    }
  }
}

static void integers_must_be_exact(G_GNUC_UNUSED void **state) {
  assert_true(number_fits(INT16, -32768));
  assert_false(number_fits(INT16, 32768));
  assert_false(number_fits(INT16, 0.5));
  assert_false(number_fits(INT16, NAN));
  assert_true(number_fits((NumberType){NUMBER_UNSIGNED, 8}, UINT64_MAX));
  assert_false(number_fits((NumberType){NUMBER_UNSIGNED, 8}, -1));
}

static void random_values_keep_to_their_range_and_place(G_GNUC_UNUSED void **state) {
  enum { COUNT = 4000 };
  Element element = element_new(4);
  element_add_field(&element, 0, BFLOAT);
  element_add_field(&element, 2, INT16);
  int16_t whole[COUNT][2], parts[COUNT][2];
  Fill fill = {FILL_RANDOM_BETWEEN, -2, 3, .seed = 5};
  element_fill(&element, &fill, (char *)whole, 0, COUNT);
  element_fill(&element, &fill, (char *)parts, 7, COUNT);
  element_fill(&element, &fill, (char *)parts, 0, 7);
  assert_memory_equal(whole, parts, sizeof whole);
  int counts[5] = {0};
  for (size_t i = 0; i < COUNT; i++) {
    assert_true(number_read(BFLOAT, whole[i]) >= -2 && number_read(BFLOAT, whole[i]) < 3);
    assert_in_range(whole[i][1] + 2, 0, 4);
    counts[whole[i][1] + 2]++;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) assert_in_range(counts[i], 700, 900);
  fill.stream++;
  element_fill(&element, &fill, (char *)parts, 0, COUNT);
  assert_memory_not_equal(whole, parts, sizeof whole);
  element_clear(&element);
}

static NpyArray *read_made(const char *header, const char *data, size_t bytes, GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *path = g_build_filename(scratch, "a.npy", NULL);
  g_autoptr(GString) file = g_string_new_len("\x93NUMPY\2\0\0\0\0\0", 12);
  file->str[8] = (char)strlen(header);
  g_string_append_len(g_string_append(file, header), data, (gssize)bytes);
  assert_true(file_write(path, file->str, file->len, 0600, NULL));
  return npy_read(path, error);
}

static void other_orders_are_converted(G_GNUC_UNUSED void **state) {
  g_autoptr(NpyArray) array =
      read_made("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n", "\0\1\0\4\0\2\0\5\0\3\0\6", 12, NULL);
  assert_memory_equal(array->data, ((int16_t[]){1, 2, 3, 4, 5, 6}), 12);
  g_autoptr(NpyArray) pair =
      read_made("{'shape':(),'fortran_order':False,'descr':'<c8'}", (char *)(float[]){1, 2}, 8, NULL);
  assert_int_equal(npy_count(pair), 2);
  assert_int_equal(pair->type.bytes, 4);
}

static void damage_is_named(G_GNUC_UNUSED void **state) {
  static const char *const CASES[][3] = {
      {"'<i2'", "(3,)", "less data"},        {"'<i2'", "(1,)", "more data"},
      {"'<i2'", "(-2,)", "damaged"},         {"'<i2'", "(4611686018427387904, 4)", "less data"},
      {"'|O'", "(2,)", "of type |O"},        {"'<f16'", "(2,)", "of type <f16"},
      {"[('a', '<i2')]", "(2,)", "records"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *header =
        g_strdup_printf("{'descr': %s, 'fortran_order': False, 'shape': %s}", CASES[i][0], CASES[i][1]);
    g_autoptr(GError) error = NULL;
    assert_null(read_made(header, "abcd", 4, &error));
    assert_non_null(strstr(error->message, CASES[i][2]));
  }
}

static void files_are_written_as_numpy_does(G_GNUC_UNUSED void **state) {
  static const char START[] = "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2,), } ";
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *path = g_build_filename(scratch, "a.npy", NULL);
  assert_true(npy_write(&(NpyArray){BFLOAT, 1, {2}, (uint16_t[]){0x3f80, 0xc000}}, path, NULL));
  g_autoptr(GBytes) file = file_read(path, NULL);
  assert_int_equal(g_bytes_get_size(file), 128 + 8);
  assert_memory_equal(g_bytes_get_data(file, NULL), START, sizeof START - 1);
  g_autoptr(NpyArray) array = npy_read(path, NULL);
  assert_memory_equal(array->data, ((float[]){1, -2}), 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(narrow_reals_round_to_even),
      cmocka_unit_test(integers_must_be_exact),
      cmocka_unit_test(random_values_keep_to_their_range_and_place),
      cmocka_unit_test(other_orders_are_converted),
      cmocka_unit_test(damage_is_named),
      cmocka_unit_test(files_are_written_as_numpy_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
