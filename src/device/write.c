#include "device/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *value_to_json(DeviceField field, double value) {
  if (field == DEVICE_INDEPENDENT_LANES) return json_boolean(value != 0);
  if (!isfinite(value)) return json_null();
  return value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *device_to_json(const Device *device) {
  json_t *aliases = device->aliases[0] ? json_array() : NULL, *figures = json_object(), *sources = json_object();
  for (char **alias = device->aliases; *alias; alias++) json_array_append_new(aliases, json_string(*alias));
  for (int i = 0; i < DEVICE_FIELD_COUNT; i++) {
    const DeviceFigure *figure = &device->figures[i];
    if (!figure->source) continue;
    json_object_set_new(figures, device_field_info((DeviceField)i)->key,
                        json_pack("{s:o, s:s, s:s*}", "value", value_to_json((DeviceField)i, figure->value), "source",
                                  figure->source, "note", figure->note));
    const char *citation = g_hash_table_lookup(device->sources, figure->source);
    if (citation) json_object_set_new(sources, figure->source, json_string(citation));
  }
  return json_pack("{s:i, s:s, s:s, s:s, s:o*, s:s, s:s*, s:s*, s:o, s:o}", "schema", DEVICE_SCHEMA, "id", device->id,
                   "name", device->name, "driver_name", device->driver_name, "aliases", aliases, "vendor",
                   device_vendor_name(device->vendor), "architecture", device->architecture, "note", device->note,
                   "figures", figures, "sources", sources);
}

bool device_write_file(const Device *device, const char *path, GError **error) {
  json_t *root = device_to_json(device);
  char *dump = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
  json_decref(root);
  if (!dump) return error_set(error, ERROR_INPUT, "cannot write %s: the device's text is not UTF-8", path);
  g_autofree char *text = g_strconcat(dump, "\n", NULL);
  free(dump);
  g_autoptr(Device) read_back = device_parse(text, strlen(text), path, error);
  if (!read_back) {
    g_prefix_error(error, "the device file was not written: ");
    return false;
  }
  g_autoptr(GError) cause = NULL;
  if (g_file_set_contents(path, text, -1, &cause)) return true;
  return error_set(error, ERROR_INPUT, "cannot write the device file %s: %s", path, cause->message);
}
