#include "../unit.h"

#include "base/files.h"
#include "device/device.h"

#include <math.h>
#include <string.h>

// The text has ' for ".
static Device *parse(const char *text, GError **error) {
  g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
  return device_parse(json, strlen(json), "d.json", error);
}

#define START "{'schema': 1, 'name': 'D',\n"

static void a_bad_file_gets_its_line_and_field(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "d.json:1: not a valid JSON"},
      {"[]", "d.json:1: a device file is a JSON object"},
      {START "'figures': {\n'sm_count': 1,\n}}", "d.json:4: not a valid JSON"},
      {START "'figures': {'sm_count': 1,\n'sm_count': 2}}", "d.json:3: not a valid JSON device file: duplicate"},
      {"{'name': 'D'}", "d.json:1: schema: is missing"},
      {"{\n'schema': 2}", "d.json:2: schema: is 2, but this gputwin reads up to 1"},
      {"{'schema': 1}", "d.json:1: name: is missing"},
      {"{'schema': 1, 'name': 'a\\u001b[0m'}", "d.json:1: name: must not hold control characters"},
      {START "'note': 'figures'}", "d.json:1: figures: is missing"},
      {START "'memory_gb_s': 5}", "d.json:2: memory_gb_s: belongs inside"},
      {START "'figures': {\n'memory_gb': 5}}", "d.json:3: figures.memory_gb: unknown field; did you mean memory_gib?"},
      {START "'sources': {'tdp_w': 'x'},\n'figures': {\r\n'tdp_w': -1}}",
       "d.json:4: figures.tdp_w: must be above zero"},
      {START "'figures': {'memory_gb_s': 3.35e12}}", "d.json:2: figures.memory_gb_s: must be from"},
      {START "'figures': {'memory_gb_s': '3350'}}", "d.json:2: figures.memory_gb_s: must be a number"},
      {START "'figures': {'sm_count': 1.5}}", "d.json:2: figures.sm_count: must be a whole number"},
      {START "'figures': {'tdp_w': {'source': 's'},\n'lanes': {'value': 1}}}",
       "d.json:2: figures.tdp_w.value: is missing"},
      {START "'figures': {'tdp_w': {\n'valeu': 1}}}",
       "d.json:3: figures.tdp_w.valeu: unknown field; did you mean value?"},
      {START "'architecture': 'gfx', 'figures': {}}", "d.json:2: architecture: must be like sm_90"},
      {START "'architecture': 'sm_90',\n'vendor': 'amd', 'figures': {}}", "d.json:3: vendor: does not go with"},
      {START "'base': 'h10', 'figures': {}}", "d.json:2: base: unknown device"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    assert_null(parse(cases[i][0], &error));
    if (!g_str_has_prefix(error->message, cases[i][1])) fail_msg("%s, not %s", error->message, cases[i][1]);
  }
}

static void a_base_fills_in_what_is_missing(void **state) {
  (void)state;
  g_autoptr(Device) device = parse("\xef\xbb\xbf" START "'base': 'mi300x', 'figures': {'sm_count': 8}}", NULL);
  DeviceLimits limits;
  assert_true(device_limits(device, &limits, NULL));
  assert_true(limits.sm_count == 8 && limits.lanes == 64 && limits.vendor == DEVICE_AMD);
  assert_string_equal(device->figures[DEVICE_SM_COUNT].source, "unstated");
  assert_string_equal(device->figures[DEVICE_LANES].note, "as mi300x");
}

static void a_missing_figure_is_named(void **state) {
  (void)state;
  g_autoptr(Device) device = device_new("Board", DEVICE_VENDOR_OTHER);
  g_autoptr(GError) error = NULL;
  assert_false(device_require(device, DEVICE_FP16_TFLOPS, "a test", &error));
  assert_string_equal(error->message, "the device file of Board lacks fp16_tflops, which a test needs");
  g_clear_error(&error);
  assert_false(device_limits(device, &(DeviceLimits){0}, &error));
  assert_non_null(strstr(error->message, "lacks architecture, memory_gib"));
}

static void what_is_written_reads_back(void **state) {
  (void)state;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *path = g_build_filename(scratch, "my board, v2.json", NULL);
  g_autoptr(GPtrArray) devices = device_catalogue(NULL);
  Device *board = device_new("My \"board\" \xff", DEVICE_VENDOR_OTHER);
  device_set(board, DEVICE_MEMORY_GB_S, 0.3947, DEVICE_SOURCE_MEASURED, "at 50 MHz");
  g_ptr_array_add(devices, board);
  for (unsigned i = 0; i < devices->len; i++) {
    assert_true(device_write_file(devices->pdata[i], path, NULL));
    g_autoptr(GPtrArray) read = device_list_new();
    assert_true(device_list_add(read, path, NULL));
    json_t *before = device_to_json(devices->pdata[i]), *after = device_to_json(read->pdata[0]);
    assert_true(json_equal(before, after));
    json_decref(before);
    json_decref(after);
  }
  device_set(board, DEVICE_FP32_TFLOPS, NAN, DEVICE_SOURCE_MEASURED, NULL);
  assert_false(device_write_file(board, path, NULL));
  g_autoptr(Device) kept = device_find(path, NULL);
  assert_string_equal(kept->id, "my-board");
  assert_false(device_has(kept, DEVICE_FP32_TFLOPS));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_bad_file_gets_its_line_and_field),
      cmocka_unit_test(a_base_fills_in_what_is_missing),
      cmocka_unit_test(a_missing_figure_is_named),
      cmocka_unit_test(what_is_written_reads_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
