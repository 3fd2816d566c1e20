// Probes written in the shell, good and bad.
#include "measure/measure.h"
#include "near.h"
#include "report/measure_report.h"
#include "report/report.h"

// `greeting` is printf's format; `answer` runs with $amount set, and `ok` follows both.
static Measurement *measure_script(const char *greeting, const char *answer, double timeout_s, GError **error) {
  g_autofree char *script = g_strdup_printf("read hello; printf '%sok\\n'; while read verb subject amount rest; do "
                                            "[ $verb != bye ] || exit 0; %s; echo ok; done",
                                            greeting, answer);
  return measure_probe((const char *[]){"/bin/sh", "-c", script, NULL}, &(MeasureOptions){.timeout_s = timeout_s},
                       error);
}

static const char GREETING[] = "protocol 1\\ncounter cycles 32\\noffer read memory\\n";

static void assert_line(const char *greeting, const char *answer, double bytes_per_cycle, double fixed_cycles) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Measurement) measurement = measure_script(greeting, answer, 0, &error);
  if (!measurement) fail_msg("%s", error->message);
  const Series *series = measurement_bandwidth(measurement);
  assert_near(series->figures.bytes_per_cycle.value, bytes_per_cycle, 1e-9);
  assert_near(series->figures.fixed_cycles.value, fixed_cycles, 1e-6);
  assert_int_equal(series->points->len, 8);
  assert_int_equal(measurement->warnings->len, 0);
}

static void a_counter_may_wrap(void **state) {
  (void)state;
  assert_line(GREETING, "echo busy 4294967290 $(((4294967290 + 70 + amount / 8) % 4294967296))", 8, 70);
}

static void a_narrow_counter_is_never_lapped(void **state) {
  (void)state;
  assert_line("protocol 1\\ncounter cycles 12\\noffer read memory\\n", "echo busy 4000 $(((4070 + amount / 8) % 4096))",
              8, 70);
}

static void banners_crlf_and_hexadecimal_are_taken(void **state) {
  (void)state;
  assert_line("JTAG tool \\377 v1\\r\\nprotocol 1\\r\\nlater_fact 3\\r\\ncounter  cycles\\t32\\r\\noffer read memory "
              "max=4096 later=1\\r\\n",
              "[ $amount -le 4096 ] || exit; printf 'Info: x\\r\\nwork %d\\r\\nbusy 0x0 0x%x\\r\\n' $((2 * amount)) "
              "$((9 + amount))",
              2, 9);
}

static void a_wrong_product_and_a_flat_line_get_warnings(void **state) {
  (void)state;
  g_autoptr(Measurement) measurement = measure_script(
      "protocol 1\\nname \\033[31mred\\ncounter cycles 32\\noffer matmul fp32 m=1 n=2 max=4\\noffer sort x\\n",
      "echo busy 0 5; echo result 42000000 42000000", 0, NULL);
  g_autofree char *text = report_measure_text(measurement, true);
  assert_contains(text, "'sort x', which is unknown");
  assert_contains(text, "do not grow");
  assert_contains(text, "is wrong, not just rounded");
  assert_null(strchr(text, '\033'));
  g_autoptr(json_t) report = report_measure_json(measurement);
  assert_true(json_is_null(json_object_get(report, "bytes_per_cycle")));
}

static void bad_probes_get_named_errors(void **state) {
  (void)state;
  static const char PRODUCTS[] = "protocol 1\\ncounter cycles 32\\noffer matmul fp16 m=1 n=1 max=4\\n";
  static const struct {
    const char *greeting, *answer, *message;
    ErrorKind kind;
  } CASES[] = {
      {"", ":", "no line 'protocol 1'", ERROR_INPUT},
      {"protocol 2\\n", ":", "speaks protocol 2", ERROR_UNSUPPORTED},
      {"protocol 1\\ncounter ticks 32\\n", ":", "'counter ticks 32'", ERROR_INPUT},
      {"protocol 1\\ncounter ns 64\\nclock_hz 100 MHz\\n", ":", "'clock_hz 100 MHz'", ERROR_INPUT},
      {"protocol 1\\ncounter ns 64\\noffer matmul fp32 m=0\\n", ":", "'offer matmul fp32 m=0'", ERROR_INPUT},
      {"protocol 1\\ncounter ns 64\\n", ":", "offers no known test", ERROR_UNSUPPORTED},
      {"unsupported no cable\\n", ":", "no cable", ERROR_UNSUPPORTED},
      {GREETING, "echo error the board is off", "failed at 'read memory 64': the board is off", ERROR_INPUT},
      {GREETING, ":", "no line 'busy START STOP'", ERROR_INPUT},
      {GREETING, "echo busy 0 -5", "'busy 0 -5'", ERROR_INPUT},
      {GREETING, "echo busy 0 4294967296", "has 32 bits", ERROR_INPUT},
      {GREETING, "echo work 0", "'work 0'", ERROR_INPUT},
      {GREETING, "exit 7", "exited with status 7", ERROR_INPUT},
      {GREETING, "printf half; kill -9 $$", "it last said 'half'", ERROR_INPUT},
      {GREETING, "exec yes", "does not end", ERROR_INPUT},
      {"protocol 1\\ncounter ns 64\\noffer read memory\\n", "echo busy 9 5", "ran backwards", ERROR_INPUT},
      {PRODUCTS, "echo busy 0 5; echo result 3c00", "no line 'result' with 1 x 1", ERROR_INPUT},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(GError) error = NULL;
    assert_null(measure_script(CASES[i].greeting, CASES[i].answer, 0, &error));
    assert_contains(error->message, CASES[i].message);
    assert_int_equal(error->code, CASES[i].kind);
  }
}

static void a_silent_probe_times_out(void **state) {
  (void)state;
  g_autoptr(GError) error = NULL;
  assert_null(measure_script(GREETING, "sleep 600", 0.3, &error));
  assert_contains(error->message, "within 0.3 s");
  assert_int_equal(error->code, ERROR_UNSUPPORTED);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_counter_may_wrap),
      cmocka_unit_test(a_narrow_counter_is_never_lapped),
      cmocka_unit_test(banners_crlf_and_hexadecimal_are_taken),
      cmocka_unit_test(a_wrong_product_and_a_flat_line_get_warnings),
      cmocka_unit_test(bad_probes_get_named_errors),
      cmocka_unit_test(a_silent_probe_times_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
