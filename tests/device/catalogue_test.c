#include "../unit.h"

#include "device/device.h"

#include <math.h>
#include <string.h>

static void assert_finds(const char *name, const char *id) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Device) device = device_find(name, &error);
  assert_string_equal(device ? device->id : error->message, id);
}

static void names_are_forgiving(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"H100", "h100"},
      {"NVIDIA H100 SXM", "h100"},
      {"nvidia-h100-nvl", "h100-nvl"},
      {"H100 PCIe", "h100-pcie"},
      {"A100 SXM4 80GB", "a100"},
      {"NVIDIA GeForce RTX 3090", "rtx3090"},
      {"RTX A6000", "a6000"},
      {"AMD Instinct MI300X", "mi300x"},
      {"AMD Radeon RX 7900 XTX", "rx7900xtx"},
      {"apple-m", "apple-m"},
      {"M2 Ultra", "apple-m2-ultra"},
      {"L40S", "l40s"},
      {"h200", "h200"},
      {" b200 ", "b200"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) assert_finds(cases[i][0], cases[i][1]);
}

static void unknown_names_get_suggestions(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"h10", "mean h100"},
                                         {"mi300", "mi300x"},
                                         {"rtx3009", "mean rtx3090"},
                                         {"toaster", "'toaster'. `gputwin"},
                                         {"", "unknown"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    assert_null(device_find(cases[i][0], &error));
    assert_int_equal(error->code, ERROR_INPUT);
    if (!strstr(error->message, cases[i][1])) fail_msg("%s", error->message);
  }
}

static void check_figures(const Device *device) {
  for (DeviceField field = 0; field < DEVICE_FIELD_COUNT; field++)
    if (device_has(device, field) && !g_hash_table_contains(device->sources, device->figures[field].source))
      fail_msg("%s: %s has no citation", device->id, device_field_info(field)->key);
  assert_true(device_require(device, DEVICE_MEMORY_GB_S, "this", NULL));
  assert_true(device_require(device, DEVICE_FP32_TFLOPS, "this", NULL));
  // A sparse peak would be twice the dense one.
  assert_true(device_value(device, DEVICE_FP8_TFLOPS) <= 2.05 * device_value(device, DEVICE_FP16_TFLOPS));
  DeviceLimits limits;
  assert_int_equal(device_limits(device, &limits, NULL), device->vendor != DEVICE_APPLE);
  if (device->vendor == DEVICE_APPLE) return;
  double gb_s = 2e3 * limits.memory_clock_khz * limits.memory_bus_bits / 8 / 1e9;
  assert_true(fabs(gb_s / device_value(device, DEVICE_MEMORY_GB_S) - 1) < 1e-5);
  // The FP32 peak is a power of two of multiply-adds for each SM and cycle.
  double lanes = log2(device_value(device, DEVICE_FP32_TFLOPS) * 1e9 / 2 / limits.sm_count / limits.clock_khz);
  if (fabs(lanes - round(lanes)) > 0.12) fail_msg("%s: the FP32 peak, SMs and clock disagree", device->id);
}

static void every_device_is_sourced_consistent_and_unambiguous(void **state) {
  (void)state;
  g_autoptr(GPtrArray) devices = device_catalogue(NULL);
  assert_true(devices->len >= 50);
  for (unsigned i = 0; i < devices->len; i++) {
    const Device *device = devices->pdata[i];
    check_figures(device);
    assert_finds(device->id, device->id);
    assert_finds(device->name, device->id);
    assert_finds(device->driver_name, device->id);
    for (char **alias = device->aliases; *alias; alias++) assert_finds(*alias, device->id);
  }
}

static void figures_are_dense_and_for_one_card(void **state) {
  (void)state;
  g_autoptr(Device) nvl = device_find("h100-nvl", NULL);
  g_autoptr(Device) h100 = device_find("h100", NULL);
  g_autoptr(Device) a100 = device_find("a100", NULL);
  assert_int_equal(device_value(nvl, DEVICE_MEMORY_GIB), 94);
  assert_int_equal(device_value(nvl, DEVICE_MEMORY_GB_S), 3938);
  assert_int_equal(device_value(h100, DEVICE_FP8_TFLOPS), 1979);
  assert_true(device_has(a100, DEVICE_FP8_TFLOPS));
  assert_false(device_require(a100, DEVICE_FP8_TFLOPS, "this", NULL));
}

static void limits_come_in_the_properties_units(void **state) {
  (void)state;
  g_autoptr(Device) h100 = device_find("h100", NULL);
  g_autoptr(Device) mi210 = device_find("mi210", NULL);
  DeviceLimits limits;
  assert_true(device_limits(h100, &limits, NULL));
  assert_true(limits.major == 9 && limits.minor == 0 && limits.lanes == 32 && limits.independent_lanes);
  assert_int_equal(limits.shared_bytes_per_block_optin, 232448);
  assert_int_equal(limits.memory_bytes, 80ULL << 30);
  assert_int_equal(limits.clock_khz, 1980000);
  assert_true(device_limits(mi210, &limits, NULL));
  assert_true(limits.major == 9 && limits.minor == 0 && limits.lanes == 64 && !limits.independent_lanes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_are_forgiving),
      cmocka_unit_test(unknown_names_get_suggestions),
      cmocka_unit_test(every_device_is_sourced_consistent_and_unambiguous),
      cmocka_unit_test(figures_are_dense_and_for_one_card),
      cmocka_unit_test(limits_come_in_the_properties_units),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
