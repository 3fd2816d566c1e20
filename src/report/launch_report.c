#include "report/launch_report.h"

#include "report/table.h"

static json_t *texts_json(const GPtrArray *texts) {
  json_t *array = json_array();
  for (guint i = 0; i < texts->len; i++) json_array_append_new(array, report_json_string(texts->pdata[i]));
  return array;
}

json_t *launch_report_json(const LaunchPlan *plan) {
  if (!plan) return json_null();
  return json_pack("{s:b, s:o, s:I, s:o, s:o, s:o}", "inferred", plan->inferred, "lines", texts_json(plan->lines),
                   "seed", (json_int_t)plan->seed, "notes", texts_json(plan->notes), "skipped",
                   texts_json(plan->skipped), "buffers", plan->buffers ? json_incref(plan->buffers) : json_array());
}

static void append_each(GString *text, const char *lead, const GPtrArray *lines) {
  for (guint i = 0; i < lines->len; i++) {
    g_autofree char *line = report_printable(lines->pdata[i]);
    g_string_append_printf(text, "%s%s\n", lead, line);
  }
}

char *launch_report_inference(const LaunchPlan *plan) {
  GString *text = g_string_new(NULL);
  if (plan && plan->inferred) {
    const bool one = plan->lines->len == 1;
    g_string_printf(text, "gputwin: %s inferred. To change %s, paste %s into the file or give %s to --launch:\n",
                    one ? "this launch was" : "these launches were", one ? "it" : "them", one ? "it" : "them",
                    one ? "it" : "them");
    append_each(text, "// launch: ", plan->lines);
    append_each(text, "gputwin: note: ", plan->notes);
  }
  return g_string_free(text, FALSE);
}

static char *number_text(const json_t *number, const char *missing) {
  if (json_is_integer(number)) return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(number));
  return json_is_real(number) ? g_strdup_printf("%.6g", json_real_value(number)) : g_strdup(missing);
}

static void add_text(Table *table, const json_t *buffer, const char *key) {
  const char *value = json_string_value(json_object_get(buffer, key));
  g_autofree char *text = report_printable(value ? value : "");
  table_add(table, "%s", text);
}

static void add_buffer(Table *table, const json_t *buffer, bool with_kernel) {
  static const char *const FIGURES[] = {"elements", "changed", "min", "max", "mean"};
  if (with_kernel) add_text(table, buffer, "kernel");
  add_text(table, buffer, "name");
  add_text(table, buffer, "type");
  for (size_t i = 0; i < G_N_ELEMENTS(FIGURES); i++) {
    g_autofree char *text = number_text(json_object_get(buffer, FIGURES[i]), "-");
    table_add(table, "%s", text);
  }
  g_autoptr(GString) values = g_string_new(NULL);
  const json_t *first = json_object_get(buffer, "first");
  for (size_t i = 0; i < json_array_size(first); i++) {
    g_autofree char *text = number_text(json_array_get(first, i), "-");
    g_string_append_printf(values, "%s%s", i ? " " : "", text);
  }
  const json_int_t not_finite = json_integer_value(json_object_get(buffer, "not_finite"));
  if (not_finite) g_string_append_printf(values, " (%" JSON_INTEGER_FORMAT " NaN or infinite)", not_finite);
  table_add(table, "%s", values->str);
}

char *launch_report_buffers(const LaunchPlan *plan) {
  static const char *const HEADINGS[] = {"buffer", "type", "elements", "changed", "min", "max", "mean", "first values"};
  GString *text = g_string_new(NULL);
  const bool several = plan && plan->lines->len > 1;
  g_autoptr(Table) table = table_new(several ? "lllrrrrrl" : "llrrrrrl");
  if (several) table_add(table, "kernel");
  for (size_t i = 0; i < G_N_ELEMENTS(HEADINGS); i++) table_add(table, "%s", HEADINGS[i]);
  const size_t count = plan ? json_array_size(plan->buffers) : 0;
  for (size_t i = 0; i < count; i++) add_buffer(table, json_array_get(plan->buffers, i), several);
  if (count) table_append_to(table, "", text);
  return g_string_free(text, FALSE);
}
