#include "report/run_report.h"

#include "report/launch_report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// One entry for each kernel and block shape, in the order of first use, summed over the processes of the run.
static GArray *summarise_kernels(const Record *record) {
  GArray *summary = g_array_new(FALSE, FALSE, sizeof(RecordKernel));
  g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  unsigned count = 0;
  const RecordKernel *kernels = record_kernels(record, &count);
  for (unsigned i = 0; i < count; i++) {
    const RecordKernel *kernel = &kernels[i];
    char *key = g_strdup_printf("%u %u %u %u %u %s %s", kernel->block[0], kernel->block[1], kernel->block[2],
                                kernel->accesses, kernel->gathers, kernel->tier, kernel->name);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, key));
    if (position)
      g_array_index(summary, RecordKernel, position - 1).launches += kernel->launches;
    else
      position = g_array_append_vals(summary, kernel, 1)->len;
    g_hash_table_insert(positions, key, GUINT_TO_POINTER(position));
  }
  return summary;
}

char *run_report_cause(const JobResult *result) {
  if (result->ending == JOB_EXITED) return NULL;
  GString *cause = g_string_new(NULL);
  if (result->ending == JOB_TIMED_OUT) g_string_printf(cause, "timed out after %g s", result->timeout_s);
  if (result->ending == JOB_INTERRUPTED) g_string_assign(cause, "interrupted");
  if (result->ending == JOB_SIGNALLED)
    g_string_printf(cause, "the program was ended by signal %d (%s)", result->signal, g_strsignal(result->signal));
  unsigned count = 0, running = 0;
  const RecordKernel *kernels = record_kernels(result->record, &count);
  for (unsigned i = 0; i < count; i++) {
    if (!kernels[i].running) continue;
    g_autofree char *name = report_printable(kernels[i].name);
    g_string_append_printf(cause, "%s in kernel %s, with %" PRIu64 " of %" PRIu64 " blocks done",
                           running++ ? ", and" : "", name, kernels[i].blocks_done, kernels[i].blocks_total);
  }
  if (!running) g_string_append(cause, " while no kernel was running");
  return g_string_free(cause, FALSE);
}

char *run_report_progress(const RecordKernel *kernel, double seconds) {
  g_autofree char *name = report_printable(kernel->name);
  double share = kernel->blocks_total ? (double)kernel->blocks_done / (double)kernel->blocks_total : 0;
  return g_strdup_printf("gputwin: %d%% of %" PRIu64 " blocks after %.0f s: %s", (int)(100 * share),
                         kernel->blocks_total, seconds, name);
}

static json_t *kernel_json(const RecordKernel *kernel) {
  return json_pack("{s:o, s:[iii], s:o, s:o, s:I, s:i, s:i}", "name", report_json_string(kernel->name), "block",
                   kernel->block[0], kernel->block[1], kernel->block[2], "tier", report_json_string(kernel->tier),
                   "tier_reason", report_json_string(kernel->tier_reason), "launches", (json_int_t)kernel->launches,
                   "accesses", kernel->accesses, "gathers", kernel->gathers);
}

static json_t *event_json(const RecordEvent *event) {
  unsigned line = 0;
  g_autofree char *file = finding_split_site(event->site, &line);
  return json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind", record_event_kind_name(event->kind), "kernel",
                   report_json_string(event->kernel), "file", report_json_string(file ? file : event->site), "line",
                   file ? json_integer(line) : json_null(), "message", report_json_string(event->message));
}

static double to_microsecond(double seconds) {
  return round(seconds * 1e6) / 1e6;
}

json_t *run_report_json(const JobResult *result) {
  static const char *const endings[] = {[JOB_EXITED] = "exited",
                                        [JOB_SIGNALLED] = "signal",
                                        [JOB_TIMED_OUT] = "timeout",
                                        [JOB_INTERRUPTED] = "interrupted"};
  json_t *kernels = json_array(), *events = json_array();
  g_autoptr(GArray) summary = summarise_kernels(result->record);
  for (guint i = 0; i < summary->len; i++)
    json_array_append_new(kernels, kernel_json(&g_array_index(summary, RecordKernel, i)));
  unsigned count = 0;
  const RecordEvent *recorded = record_events(result->record, &count);
  for (unsigned i = 0; i < count; i++) json_array_append_new(events, event_json(&recorded[i]));

  g_autofree char *cause = run_report_cause(result);
  json_t *report = report_json_new(RUN_REPORT_SCHEMA);
  json_object_update_new(report, json_pack("{s:o, s:s, s:i, s:o, s:{s:f, s:f}, s:o, s:o}", "gpu",
                                           report_json_string(result->gpu), "ending", endings[result->ending],
                                           "exit_status", result->exit_status, "cause", report_json_string(cause),
                                           "measured_on_cpu", "build_s", to_microsecond(result->build_s), "run_s",
                                           to_microsecond(result->run_s), "kernels", kernels, "events", events));
  json_object_set_new(report, "launch", launch_report_json(result->plan));
  return report;
}

static void append_kernels(GString *text, const Record *record) {
  g_autoptr(GArray) summary = summarise_kernels(record);
  if (summary->len)
    g_string_append_printf(text, "\n%9s  %-11s %-8s %-9s %s\n", "launches", "block", "tier", "gathers", "kernel");
  for (guint i = 0; i < summary->len; i++) {
    const RecordKernel *kernel = &g_array_index(summary, RecordKernel, i);
    g_autofree char *block = g_strdup_printf("%ux%ux%u", kernel->block[0], kernel->block[1], kernel->block[2]);
    g_autofree char *gathers = g_strdup_printf("%u/%u", kernel->gathers, kernel->accesses);
    g_autofree char *line =
        g_strdup_printf("%9" PRIu64 "  %-11s %-8s %-9s %s%s%s", kernel->launches, block, kernel->tier, gathers,
                        kernel->name, kernel->tier_reason ? ": " : "", kernel->tier_reason ? kernel->tier_reason : "");
    g_autofree char *printable = report_printable(line);
    g_string_append_printf(text, "%s\n", printable);
  }
  g_string_append(text, summary->len
                            ? "Counted. Gathers: loads and stores in the code whose addresses have no known pattern.\n"
                            : "No kernel was launched.\n");
}

char *run_report_text(const JobResult *result) {
  GString *text = g_string_new(NULL);
  g_autofree char *cause = run_report_cause(result);
  g_string_append_printf(text, "Exit status %d%s%s.\n", result->exit_status, cause ? ": " : "", cause ? cause : "");
  g_string_append_printf(text, "Measured on this CPU, not on %s: %.2f s to build, %.2f s to run.\n",
                         result->gpu ? result->gpu : "a GPU", result->build_s, result->run_s);
  if (result->plan && result->plan->inferred) g_string_append(text, "The launches were inferred.\n");
  append_kernels(text, result->record);
  unsigned count = 0;
  const RecordEvent *events = record_events(result->record, &count);
  for (unsigned i = 0; i < count; i++) {
    g_autofree char *message = report_printable(events[i].message);
    g_string_append_printf(text, "%s%s: %s\n", i ? "" : "\n", record_event_kind_name(events[i].kind), message);
  }
  return g_string_free(text, FALSE);
}
