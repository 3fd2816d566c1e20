// Tables of samples, in the forms that spreadsheets save. Unless a case says otherwise, cycles = 1000 + bytes / 4.
#include "base/files.h"
#include "measure/measure.h"
#include "near.h"

static Measurement *measure_bytes(const char *data, size_t bytes, MeasureOptions options, GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *path = g_build_filename(scratch, "s.csv", NULL);
  assert_true(file_write(path, data, bytes, 0600, NULL));
  return measure_file(path, &options, error);
}

static Measurement *measure_text(const char *text, MeasureOptions options) {
  g_autoptr(GError) error = NULL;
  Measurement *measurement = measure_bytes(text, strlen(text), options, &error);
  if (!measurement) fail_msg("%s\n%s", text, error->message);
  return measurement;
}

static const SeriesFigures *figures_of(const Measurement *measurement) {
  return &measurement_bandwidth(measurement)->figures;
}

static void assert_usual_line(const Measurement *measurement, const char *text) {
  const SeriesFigures *figures = figures_of(measurement);
  if (!(fabs(figures->bytes_per_cycle.value - 4) < 1e-9 && fabs(figures->fixed_cycles.value - 1000) < 1e-6))
    fail_msg("%s\ngave %g and %g", text, figures->bytes_per_cycle.value, figures->fixed_cycles.value);
  assert_int_equal(measurement_bandwidth(measurement)->points->len, 3);
}

static void every_spelling_gives_the_same_line(void **state) {
  (void)state;
  static const char *const TABLES[] = {
      "bytes,cycles\n512,1128\n2048,1512\n1048576,263144",
      "\xef\xbb\xbf"
      "bytes,cycles\r\n512,1128\r\n2048,1512\r\n1048576,263144\r\n\x1a",
      "bytes,cycles\r512,1128\r2048,1512\r1048576,263144\r",
      "sep=;\nCycles ; Bytes\n1128 ; 512\n1512;2048\n263144;1048576\n",
      "bytes,cycles\n[B],-\n512,1128\n2048,1512\n1048576,263144",
      "bytes\tcycles\n512\t1128\n\n\t\n2048\t1512\n1048576\t263144\n",
      "bytes   cycles\n512     1128 \n 2048    1512\n1048576 263144\n",
      "Run of the 5\" board, in bytes,,\n\"unclosed,,\n,,\n,Size (B),Busy "
      "cycles\n,512,1128\n,2048,1512\n,1048576,263144\n",
      "note,bytes,cycles\n\"a, \"\"b\"\"\nc\",512,1128\ncaf\xe9,2048,1512\n# "
      "comment\nnote,bytes,cycles\n,1048576,263144\n",
      "bytes,cycles\n512,\"1,128\"\n\"2,048\",\"1,512\"\n\"1,048,576\",\"263,144\"\n",
      "bytes,cycles\n512,\"1,128\"\n2048,\"1,512\"\n1048576,\"263,144\"\n",
      "bytes,cycles\n512,\"1,128\"\n\"2,048\",\"1,512\"\n\"10,48,576\",\"2,63,144\"\n",
      "bytes;cycles\n512;1.128\n2.048;1.512\n4.096;2.024\n",
      "bytes;cycles\n514;1128,5\n2.048;1.512,00\n1.048.576;263.144\n",
      "bytes;cycles\n512;1\xa0"
      "128\n2\xa0"
      "048;1 512\n1'048'576;263144\n",
      "bytes,cycles\n5.12E+02,+1128.000\n=\"2048\",'1512\n1048576.0,2.63144e5\n",
      "Size (KiB),totalCycles,cycles per byte,time_ms\n0.5,1128,9,1\n2,1512,9,1\n1024,263144,9,1\n",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++) {
    g_autoptr(Measurement) measurement = measure_text(TABLES[i], (MeasureOptions){0});
    assert_usual_line(measurement, TABLES[i]);
    assert_int_equal(measurement->warnings->len, 0);
  }
  static const char *const ENCODINGS[] = {"UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32"};
  for (size_t i = 0; i < G_N_ELEMENTS(ENCODINGS); i++) {
    size_t bytes = 0;
    g_autofree char *data = g_convert(TABLES[4], -1, ENCODINGS[i], "UTF-8", NULL, &bytes, NULL);
    g_autoptr(Measurement) measurement = measure_bytes(data, bytes, (MeasureOptions){0}, NULL);
    assert_non_null(measurement);
    assert_usual_line(measurement, ENCODINGS[i]);
  }
}

static void totals_and_remarks_are_left_out_aloud(void **state) {
  (void)state;
  const char *text =
      "run,bytes,cycles\na,512,1128\nwarm\nb,2048,1512\nc,4096,2024\nTotal:,6656,4664\nExported on,Monday\n";
  g_autoptr(Measurement) measurement = measure_text(text, (MeasureOptions){0});
  assert_usual_line(measurement, text);
  assert_contains(measurement->warnings->pdata[0], "lines 3, 6, 7");
}

static void bad_tables_name_the_place_and_the_cause(void **state) {
  (void)state;
  static const char *const CASES[][2] = {
      {"", "is empty"},
      {"PK\3\4", "save the sheet as CSV"},
      {"512,1128\n2048,1512\n", "no row names the columns 'bytes'"},
      {"bytes,cycles (thousands)\n512,1\n2048,2\n", "no row names"},
      {"bytes,cycles\nKiB,-\n1,2\n2,3\n", "s.csv:2:"},
      {"bytes,cycles\n", "no samples"},
      {"bytes,cycles\n512,1128\n512,1130\n", "only one size"},
      {"bytes,cycles\n512,1128\n2048,1000\n", "do not grow"},
      {"bytes,cycles\n512,1128\n2048,abc\n4096,2024\n", "s.csv:3: 'abc' in the column 'cycles' is not a number"},
      {"bytes,cycles\n512,1128\n#N/A,1512\n4096,2024\n", "s.csv:3: '#N/A'"},
      {"bytes,cycles\n512,1128\n2048,nan\n", "s.csv:3: 'nan'"},
      {"bytes,cycles\n512,1128\n2048,1e999\n", "s.csv:3: '1e999'"},
      {"bytes,cycles\r\n512,1128\r\n2048\r\n", "s.csv:3: the column 'cycles' is empty"},
      {"bytes,cycles\n512,1128\n2048,-1512\n", "s.csv:3: '-1512' in the column 'cycles' is negative"},
      {"bytes,cycles\n512,1,128\n2,048,1,512\n", "s.csv:2: the row has 3 cells"},
      {"bytes,cycles\n512,\"1128\n2048,1512\n", "s.csv:2: a quote opens"},
      {"bytes;cycles\n512;1.128\n2048;1.512\n", "--decimal"},
      {"bytes,ms\n512,\"1,128\"\n2048,\"1,512\"\n", "--decimal"},
      {"bytes;cycles\n512;1128.5\n2048;1512,5\n",
       "s.csv:3: '1512,5' in the column 'cycles' is spelled for a decimal comma"},
      {"bytes,busy cycles,total cycles\n1,2,3\n2,3,4\n", "both 'busy cycles' and 'total cycles'"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(GError) error = NULL;
    assert_null(measure_bytes(CASES[i][0], strlen(CASES[i][0]), (MeasureOptions){0}, &error));
    assert_int_equal(error->code, ERROR_INPUT);
    assert_contains(error->message, CASES[i][1]);
  }
}

static void the_decimal_mark_can_be_given(void **state) {
  (void)state;
  const char *text = "bytes;cycles\n512;1.128\n2048;1.512\n4096;2.024\n";
  g_autoptr(Measurement) comma = measure_text(text, (MeasureOptions){.decimal_mark = ','});
  g_autoptr(Measurement) point = measure_text(text, (MeasureOptions){.decimal_mark = '.'});
  assert_usual_line(comma, text);
  assert_near(figures_of(point)->bytes_per_cycle.value, 4000, 1e-6);
}

static void the_clock_converts_both_ways(void **state) {
  (void)state;
  const char *counted = "bytes,cycles\n400,1100\n800,1200\n1200,1300\n",
             *timed = "bytes,time (µs)\n400,4.4\n800,4.8\n1200,5.2\n";
  for (int i = 0; i < 2; i++) {
    g_autoptr(Measurement) measurement = measure_text(i ? timed : counted, (MeasureOptions){.clock_hz = 250e6});
    assert_usual_line(measurement, "");
    assert_near(figures_of(measurement)->gb_s.value, 1, 1e-12);
    assert_near(figures_of(measurement)->fixed_ns.value, 4000, 1e-6);
    g_autoptr(Measurement) unclocked = measure_text(i ? timed : counted, (MeasureOptions){0});
    assert_true(isnan((i ? figures_of(unclocked)->bytes_per_cycle : figures_of(unclocked)->gb_s).value));
  }
}

static void points_off_a_line_get_a_warning(void **state) {
  (void)state;
  static const char *const CASES[][2] = {
      {"bytes,cycles\n1,110\n2,120\n3,130\n4,140\n5,170\n6,200\n7,230\n8,260\n", "larger sizes run slower"},
      {"bytes,cycles\n1,100\n2,200\n3,300\n4,800\n5,500\n6,600\n7,700\n", "at 4 bytes"},
      {"bytes,cycles\n1,1001\n2,1005\n3,1002\n4,1007\n5,1004\n", "explains only"},
      {"bytes,cycles\n1,100\n2,200\n", "two points"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Measurement) measurement = measure_text(CASES[i][0], (MeasureOptions){0});
    assert_int_equal(measurement->warnings->len, 1);
    assert_contains(measurement->warnings->pdata[0], CASES[i][1]);
  }
}

static void damaged_tables_give_a_result_or_an_error(void **state) {
  (void)state;
  static const char SEED[] = "\"t\";x\r\nbytes;cycles\r\n512;\"1.128,0\"\r\n2 048;1512\r\n4096;2024\r\nSum;1\r\n";
  static const char NOISE[] = "\";,.\r\n\t #=-e09\xc3\xff";
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int trial = 0; trial < 500; trial++) {
    g_autofree char *text = g_strdup(SEED);
    for (int i = 0; i < 3; i++) text[g_rand_int(random) % strlen(SEED)] = NOISE[g_rand_int(random) % sizeof NOISE];
    g_autoptr(GError) error = NULL;
    g_autoptr(Measurement) measurement = measure_bytes(text, strlen(SEED) - trial % 9, (MeasureOptions){0}, &error);
    assert_true(measurement ? figures_of(measurement)->bytes_per_cycle.value > 0 : error->code == ERROR_INPUT);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_spelling_gives_the_same_line),
      cmocka_unit_test(totals_and_remarks_are_left_out_aloud),
      cmocka_unit_test(bad_tables_name_the_place_and_the_cause),
      cmocka_unit_test(the_decimal_mark_can_be_given),
      cmocka_unit_test(the_clock_converts_both_ways),
      cmocka_unit_test(points_off_a_line_get_a_warning),
      cmocka_unit_test(damaged_tables_give_a_result_or_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
