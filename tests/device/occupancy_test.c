#include "../unit.h"

#include "device/occupancy.h"

static DeviceLimits limits_of(const char *name) {
  g_autoptr(Device) device = device_find(name, NULL);
  DeviceLimits limits;
  assert_true(device_limits(device, &limits, NULL));
  return limits;
}

static void each_resource_can_be_the_limit(void **state) {
  (void)state;
  static const struct {
    const char *device;
    OccupancyQuery query;
    unsigned blocks;
    OccupancyLimit limit;
  } cases[] = {
      {"h100", {256, 32, 0}, 8, OCCUPANCY_WARPS},          {"h100", {32, 0, 0}, 32, OCCUPANCY_BLOCKS},
      {"h100", {256, 33, 0}, 6, OCCUPANCY_REGISTERS},      {"h100", {1024, 65, 0}, 0, OCCUPANCY_REGISTERS},
      {"h100", {128, 0, 48 << 10}, 4, OCCUPANCY_SHARED},   {"h100", {128, 0, 227 << 10}, 1, OCCUPANCY_SHARED},
      {"h100", {128, 0, SIZE_MAX}, 0, OCCUPANCY_SHARED},   {"h100", {1025, 0, 0}, 0, OCCUPANCY_WARPS},
      {"rtx3090", {1024, 0, 0}, 1, OCCUPANCY_WARPS},       {"rtx3090", {33, 0, 0}, 16, OCCUPANCY_BLOCKS},
      {"mi300x", {256, 0, 32 << 10}, 2, OCCUPANCY_SHARED},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    DeviceLimits limits = limits_of(cases[i].device);
    Occupancy occupancy = occupancy_compute(&limits, &cases[i].query);
    assert_int_equal(occupancy.blocks_per_sm, cases[i].blocks);
    assert_int_equal(occupancy.limit, cases[i].limit);
  }
}

// The waves a SIMD that clang reports for a kernel with so many vector registers.
static void amd_agrees_with_the_compiler(void **state) {
  (void)state;
  static const unsigned registers[] = {1, 25, 33, 65, 73, 97, 129, 145, 255};
  static const struct {
    const char *device;
    unsigned waves[G_N_ELEMENTS(registers)];
  } cases[] = {
      {"mi100", {10, 9, 7, 3, 3, 2, 1, 1, 1}},
      {"mi300x", {8, 8, 8, 7, 6, 4, 3, 3, 2}},
      {"w6600", {16, 16, 16, 12, 12, 9, 7, 6, 4}},
      {"rx7900xtx", {16, 16, 16, 16, 16, 12, 10, 9, 5}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    DeviceLimits limits = limits_of(cases[i].device);
    for (size_t j = 0; j < G_N_ELEMENTS(registers); j++) {
      OccupancyQuery wave_a_simd = {limits.lanes * limits.sm_partitions, registers[j], 0};
      assert_int_equal(occupancy_compute(&limits, &wave_a_simd).blocks_per_sm, cases[i].waves[j]);
    }
  }
}

static void the_best_block_size_fills_the_sm(void **state) {
  (void)state;
  DeviceLimits h100 = limits_of("h100"), rtx3090 = limits_of("rtx3090");
  assert_int_equal(occupancy_best_block_size(&h100, &(OccupancyQuery){0}), 1024);
  assert_int_equal(occupancy_best_block_size(&rtx3090, &(OccupancyQuery){0}), 768);
  assert_int_equal(occupancy_best_block_size(&h100, &(OccupancyQuery){.threads_per_block = 300}), 256);
  assert_int_equal(occupancy_best_block_size(&h100, &(OccupancyQuery){.shared_bytes = 1 << 20}), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_resource_can_be_the_limit),
      cmocka_unit_test(amd_agrees_with_the_compiler),
      cmocka_unit_test(the_best_block_size_fills_the_sm),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
