// A device is a set of figures, each with its source, read from one JSON file (docs/devices.md). The files of devices/
// are built into this library. Any figure may be missing, so a command asks for what it needs with device_require(),
// whose error names what the file lacks.
#pragma once

#include "base/error.h"
#include "device/field.h"

#include <jansson.h>
#include <stdint.h>

enum { DEVICE_SCHEMA = 1 };

typedef enum DeviceVendor { DEVICE_VENDOR_OTHER, DEVICE_NVIDIA, DEVICE_AMD, DEVICE_APPLE } DeviceVendor;

typedef struct DeviceFigure {
  double value; // 0 when missing
  char *source; // a key of Device.sources, or free text; NULL when the figure is missing
  char *note;   // may be NULL
} DeviceFigure;

typedef struct Device {
  char *id;           // "h100"
  char *name;         // "H100 SXM"
  char *driver_name;  // as the properties report it: "NVIDIA H100 80GB HBM3"
  char *architecture; // "sm_90" or "gfx942"; NULL for what runs neither CUDA nor HIP
  char *note;         // may be NULL
  char *path;         // of the file that it was read from; NULL for a built-in or a new one
  char **aliases;     // ends with NULL
  DeviceVendor vendor;
  DeviceFigure figures[DEVICE_FIELD_COUNT];
  GHashTable *sources; // key -> citation
} Device;

// A name from the catalogue (letter case, spaces and a maker's prefix do not matter), or the path of a device file.
// An unknown name gets suggestions; a bad file gets its line and field.
Device *device_find(const char *name_or_path, GError **error);

// Every device of the catalogue, ordered by id. The array owns them.
GPtrArray *device_catalogue(GError **error);

// An empty array that owns its devices.
GPtrArray *device_list_new(void);
// Adds a device as device_find() finds it, several whose names commas separate, or the whole catalogue.
bool device_list_add(GPtrArray *devices, const char *names, GError **error);
#define DEVICE_LIST_ALL "all"

Device *device_read_file(const char *path, GError **error);
// `origin` stands for the text in errors.
Device *device_parse(const char *text, size_t bytes, const char *origin, GError **error);

// A device with no figures; its id is made from the name.
Device *device_new(const char *name, DeviceVendor vendor);
void device_free(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_free)

// `note` may be NULL. What gputwin measured has the source DEVICE_SOURCE_MEASURED.
void device_set(Device *device, DeviceField field, double value, const char *source, const char *note);
void device_cite(Device *device, const char *source, const char *citation);
#define DEVICE_SOURCE_MEASURED "measured"
// No fact about the device: a figure that is only there so that programs can run on it.
#define DEVICE_SOURCE_STAND_IN "stand-in"

// The device as its file holds it.
json_t *device_to_json(const Device *device);
// Atomic. Refuses to write what device_read_file() would refuse to read.
bool device_write_file(const Device *device, const char *path, GError **error);

static inline bool device_has(const Device *device, DeviceField field) {
  return device->figures[field].source != NULL;
}
static inline double device_value(const Device *device, DeviceField field) {
  return device->figures[field].value;
}

// Fails unless the figure is there and above zero. `purpose` completes "..., which %s needs".
bool device_require(const Device *device, DeviceField field, const char *purpose, GError **error);

const char *device_vendor_name(DeviceVendor vendor);

// What the properties, launch checks and occupancy need, in their own units. An SM is a compute unit on AMD.
typedef struct DeviceLimits {
  DeviceVendor vendor; // DEVICE_NVIDIA or DEVICE_AMD
  int major, minor;    // the compute capability; on AMD, 9 and 4 for gfx942
  unsigned lanes;
  bool independent_lanes; // lanes of a warp make progress on their own
  unsigned sm_count;

  unsigned max_threads_per_block, max_block[3], max_grid[3];
  unsigned max_threads_per_sm, max_blocks_per_sm;
  unsigned registers_per_sm, registers_per_block, max_registers_per_thread;
  unsigned register_unit; // a warp's registers are allocated in multiples of this
  unsigned sm_partitions; // schedulers or SIMDs, each with its share of the registers
  size_t shared_bytes_per_sm, shared_bytes_per_block, shared_bytes_per_block_optin;
  size_t shared_bytes_reserved; // what the driver adds to each block
  size_t shared_unit_bytes;
  size_t constant_bytes, max_parameter_bytes;
  size_t memory_bytes;

  // These are 0 where the file lacks them.
  size_t l2_bytes;
  unsigned clock_khz;
  // Their product, at two transfers a cycle, is the device's bandwidth. A file without the bus width is given one.
  unsigned memory_clock_khz, memory_bus_bits;
} DeviceLimits;

// Fails, naming the missing figures, for a device that cannot stand in for a CUDA or HIP one.
bool device_limits(const Device *device, DeviceLimits *limits, GError **error);
