#include "report/devices.h"

#include "report/report.h"
#include "report/table.h"

enum { DEVICES_REPORT_SCHEMA = 1 };

static char *figure_text(const Device *device, DeviceField field) {
  double value = device_value(device, field);
  if (!device_has(device, field)) return g_strdup("-");
  if (field == DEVICE_INDEPENDENT_LANES) return g_strdup(value != 0 ? "yes" : "no");
  if (value == 0 && field >= DEVICE_FP64_TFLOPS && field <= DEVICE_INT8_TOPS) return g_strdup("none");
  return g_strdup_printf(device_field_info(field)->whole ? "%.0f" : "%.6g", value);
}

static void add_figure(Table *table, const Device *device, DeviceField field) {
  g_autofree char *text = figure_text(device, field);
  table_add(table, "%s", text);
}

static const char *architecture_text(const Device *device) {
  return device->architecture ? device->architecture : "-";
}

char *report_device_list_text(const GPtrArray *devices) {
  static const char *const headings[] = {"Name", "Device", "Arch", "SMs", "GiB", "GB/s", "FP32", "FP16", "FP8", "W"};
  static const DeviceField fields[] = {DEVICE_SM_COUNT,    DEVICE_MEMORY_GIB, DEVICE_MEMORY_GB_S, DEVICE_FP32_TFLOPS,
                                       DEVICE_FP16_TFLOPS, DEVICE_FP8_TFLOPS, DEVICE_TDP_W};
  g_autoptr(Table) table = table_new("lllrrrrrrr");
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) table_add(table, "%s", headings[i]);
  for (unsigned i = 0; i < devices->len; i++) {
    const Device *device = devices->pdata[i];
    table_add(table, "%s", device->id);
    table_add(table, "%s", device->name);
    table_add(table, "%s", architecture_text(device));
    for (size_t j = 0; j < G_N_ELEMENTS(fields); j++) add_figure(table, device, fields[j]);
  }
  GString *text = g_string_new(NULL);
  table_append_to(table, "", text);
  g_string_append(text, "\nPublished figures for one card; peaks are dense TFLOPS, and - is unknown.\n"
                        "`gputwin devices NAME` gives every figure's source; more names compare devices.\n");
  return g_string_free(text, FALSE);
}

static void append_sources(const Device *device, GString *text) {
  g_autoptr(Table) table = table_new("ll");
  g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
  for (DeviceField field = 0; field < DEVICE_FIELD_COUNT; field++) {
    char *source = device->figures[field].source;
    const char *citation = source ? g_hash_table_lookup(device->sources, source) : NULL;
    if (!citation || !g_hash_table_add(listed, source)) continue;
    table_add(table, "%s", source);
    table_add(table, "%s", citation);
  }
  if (g_hash_table_size(listed) > 0) g_string_append(text, "\nSources\n");
  table_append_to(table, "  ", text);
}

char *report_device_text(const Device *device) {
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "%s (%s), %s", device->name, device->id, device_vendor_name(device->vendor));
  if (device->architecture) g_string_append_printf(text, ", %s", device->architecture);
  if (device->note) g_string_append_printf(text, "\n%s", device->note);
  g_string_append(text, "\n\n");
  g_autoptr(Table) table = table_new("lrll");
  for (DeviceField field = 0; field < DEVICE_FIELD_COUNT; field++) {
    const DeviceFigure *figure = &device->figures[field];
    if (!figure->source) continue;
    table_add(table, "%s", device_field_info(field)->label);
    add_figure(table, device, field);
    table_add(table, "%s", device_field_info(field)->unit);
    table_add(table, "%s%s%s", figure->source, figure->note ? ": " : "", figure->note ? figure->note : "");
  }
  table_append_to(table, "  ", text);
  append_sources(device, text);
  return g_string_free(text, FALSE);
}

static void add_comparison_row(Table *table, const GPtrArray *devices, DeviceField field) {
  bool known = false;
  for (unsigned i = 0; i < devices->len; i++) known |= device_has(devices->pdata[i], field);
  if (!known) return;
  table_add(table, "%s", device_field_info(field)->label);
  table_add(table, "%s", device_field_info(field)->unit);
  double first = device_value(devices->pdata[0], field);
  for (unsigned i = 0; i < devices->len; i++) {
    double value = device_value(devices->pdata[i], field);
    add_figure(table, devices->pdata[i], field);
    // Ratios of launch limits would say nothing.
    if (i > 0 && first > 0 && value > 0 && field < DEVICE_LANES)
      table_add(table, "%.2fx", value / first);
    else
      table_add(table, "%s", "");
  }
}

char *report_device_comparison_text(const GPtrArray *devices) {
  g_autoptr(GString) alignments = g_string_new("ll");
  for (unsigned i = 0; i < devices->len; i++) g_string_append(alignments, "rr");
  g_autoptr(Table) table = table_new(alignments->str);
  for (int row = 0; row < 2; row++) {
    table_add(table, "%s", row == 0 ? "" : "Architecture");
    table_add(table, "%s", "");
    for (unsigned i = 0; i < devices->len; i++) {
      const Device *device = devices->pdata[i];
      table_add(table, "%s", row == 0 ? device->name : architecture_text(device));
      table_add(table, "%s", "");
    }
  }
  for (DeviceField field = 0; field < DEVICE_FIELD_COUNT; field++) add_comparison_row(table, devices, field);
  GString *text = g_string_new(NULL);
  table_append_to(table, "", text);
  return g_string_free(text, FALSE);
}

json_t *report_devices_json(const GPtrArray *devices) {
  json_t *report = report_json_new(DEVICES_REPORT_SCHEMA), *list = json_array();
  for (unsigned i = 0; i < devices->len; i++) json_array_append_new(list, device_to_json(devices->pdata[i]));
  json_object_set_new(report, "devices", list);
  return report;
}
