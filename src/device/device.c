#include "device/device.h"

#include <string.h>

static char *id_from_name(const char *name) {
  GString *id = g_string_new(NULL);
  for (const char *c = name; *c; c++) {
    if (g_ascii_isalnum(*c))
      g_string_append_c(id, g_ascii_tolower(*c));
    else if (id->len > 0 && id->str[id->len - 1] != '-')
      g_string_append_c(id, '-');
  }
  if (id->len > 0 && id->str[id->len - 1] == '-') g_string_truncate(id, id->len - 1);
  if (id->len == 0) g_string_append(id, "device");
  return g_string_free(id, FALSE);
}

Device *device_new(const char *name, DeviceVendor vendor) {
  Device *device = g_new0(Device, 1);
  device->id = id_from_name(name);
  device->name = g_utf8_make_valid(name, -1);
  device->driver_name = g_strdup(device->name);
  device->aliases = g_new0(char *, 1);
  device->vendor = vendor;
  device->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return device;
}

void device_free(Device *device) {
  if (!device) return;
  for (int i = 0; i < DEVICE_FIELD_COUNT; i++) {
    g_free(device->figures[i].source);
    g_free(device->figures[i].note);
  }
  g_hash_table_unref(device->sources);
  g_strfreev(device->aliases);
  g_free(device->path);
  g_free(device->note);
  g_free(device->architecture);
  g_free(device->driver_name);
  g_free(device->name);
  g_free(device->id);
  g_free(device);
}

void device_set(Device *device, DeviceField field, double value, const char *source, const char *note) {
  DeviceFigure old = device->figures[field];
  device->figures[field] =
      (DeviceFigure){value, g_utf8_make_valid(source, -1), note ? g_utf8_make_valid(note, -1) : NULL};
  g_free(old.source);
  g_free(old.note);
}

void device_cite(Device *device, const char *source, const char *citation) {
  g_hash_table_replace(device->sources, g_utf8_make_valid(source, -1), g_utf8_make_valid(citation, -1));
}

bool device_require(const Device *device, DeviceField field, const char *purpose, GError **error) {
  const char *key = device_field_info(field)->key;
  if (!device_has(device, field))
    return error_set(error, ERROR_INPUT, "the device file of %s lacks %s, which %s needs", device->name, key, purpose);
  if (device_value(device, field) <= 0)
    return error_set(error, ERROR_INPUT, "%s has no hardware for what %s needs: its %s is 0", device->name, purpose,
                     key);
  return true;
}

const char *device_vendor_name(DeviceVendor vendor) {
  static const char *const names[] = {
      [DEVICE_VENDOR_OTHER] = "other", [DEVICE_NVIDIA] = "nvidia", [DEVICE_AMD] = "amd", [DEVICE_APPLE] = "apple"};
  return names[vendor];
}
