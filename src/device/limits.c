#include "device/architecture.h"
#include "device/device.h"

#include <math.h>

enum { KIB = 1024, MIB = 1024 * KIB, GIB = 1024 * MIB };

static bool require_launch_figures(const Device *device, GError **error) {
  g_autoptr(GString) missing = g_string_new(device->architecture ? "" : ", architecture");
  unsigned count = 0;
  for (int i = 0; i < DEVICE_FIELD_COUNT; i++) {
    bool needed = i >= DEVICE_LANES || i == DEVICE_MEMORY_GIB || i == DEVICE_SM_COUNT;
    if (needed && !device_has(device, (DeviceField)i) && count++ < 4)
      g_string_append_printf(missing, ", %s", device_field_info((DeviceField)i)->key);
  }
  if (missing->len == 0) return true;
  if (count > 4) g_string_append_printf(missing, " and %u more", count - 4);
  return error_set(error, ERROR_INPUT,
                   "%s cannot stand in for a CUDA or HIP device: its file lacks %s (\"base\": \"h100\" in a device "
                   "file takes what is missing from that device)",
                   device->name, missing->str + 2);
}

static unsigned whole(const Device *device, DeviceField field) {
  return (unsigned)device_value(device, field);
}

static size_t bytes(const Device *device, DeviceField field, double unit) {
  return (size_t)(device_value(device, field) * unit);
}

// Programs work out the peak bandwidth from these two, so they must agree with it.
static void set_memory_interface(const Device *device, DeviceLimits *limits) {
  double gb_s = device_value(device, DEVICE_MEMORY_GB_S);
  if (gb_s <= 0) return;
  unsigned bits = whole(device, DEVICE_MEMORY_BUS_BITS);
  if (bits == 0) bits = 4096;
  limits->memory_bus_bits = bits;
  limits->memory_clock_khz = (unsigned)fmin(round(gb_s * 1e6 * 8 / 2 / bits), G_MAXINT);
}

bool device_limits(const Device *device, DeviceLimits *limits, GError **error) {
  if (!require_launch_figures(device, error)) return false;
  unsigned threads = whole(device, DEVICE_MAX_THREADS_PER_BLOCK), grid_yz = whole(device, DEVICE_MAX_GRID_YZ);
  *limits = (DeviceLimits){
      .lanes = whole(device, DEVICE_LANES),
      .independent_lanes = whole(device, DEVICE_INDEPENDENT_LANES) != 0,
      .sm_count = whole(device, DEVICE_SM_COUNT),
      .max_threads_per_block = threads,
      .max_block = {threads, threads, whole(device, DEVICE_MAX_BLOCK_Z)},
      .max_grid = {whole(device, DEVICE_MAX_GRID_X), grid_yz, grid_yz},
      .max_threads_per_sm = whole(device, DEVICE_MAX_THREADS_PER_SM),
      .max_blocks_per_sm = whole(device, DEVICE_MAX_BLOCKS_PER_SM),
      .registers_per_sm = whole(device, DEVICE_REGISTERS_PER_SM),
      .registers_per_block = whole(device, DEVICE_REGISTERS_PER_BLOCK),
      .max_registers_per_thread = whole(device, DEVICE_MAX_REGISTERS_PER_THREAD),
      .register_unit = whole(device, DEVICE_REGISTER_UNIT),
      .sm_partitions = whole(device, DEVICE_SM_PARTITIONS),
      .shared_bytes_per_sm = bytes(device, DEVICE_SHARED_KIB_PER_SM, KIB),
      .shared_bytes_per_block = bytes(device, DEVICE_SHARED_KIB_PER_BLOCK, KIB),
      .shared_bytes_per_block_optin = bytes(device, DEVICE_SHARED_KIB_PER_BLOCK_OPTIN, KIB),
      .shared_bytes_reserved = whole(device, DEVICE_SHARED_RESERVED_BYTES),
      .shared_unit_bytes = whole(device, DEVICE_SHARED_UNIT_BYTES),
      .constant_bytes = bytes(device, DEVICE_CONSTANT_KIB, KIB),
      .max_parameter_bytes = whole(device, DEVICE_MAX_PARAMETER_BYTES),
      .memory_bytes = bytes(device, DEVICE_MEMORY_GIB, GIB),
      .l2_bytes = bytes(device, DEVICE_L2_MIB, MIB),
      .clock_khz = (unsigned)round(device_value(device, DEVICE_BOOST_MHZ) * 1000),
  };
  set_memory_interface(device, limits);
  if (!architecture_parse(device->architecture, &limits->vendor, &limits->major, &limits->minor))
    return error_set(error, ERROR_INPUT, "%s: architecture must be like sm_90 or gfx942, not '%s'", device->name,
                     device->architecture);
  if (limits->lanes != 32 && limits->lanes != 64)
    return error_set(error, ERROR_UNSUPPORTED, "%s: lanes is %u, but only warps of 32 or 64 lanes can run",
                     device->name, limits->lanes);
  return true;
}
