#include "report/check_report.h"

#include "report/launch_report.h"
#include "report/run_report.h"

static json_t *position_json(unsigned number) {
  return number ? json_integer(number) : json_null();
}

static json_t *place_json(const FindingParty *party, const uint32_t at[3]) {
  if (!party->kernel || at[0] == FINDING_UNKNOWN) return json_null();
  return json_pack("[III]", (json_int_t)at[0], (json_int_t)at[1], (json_int_t)at[2]);
}

static json_t *party_json(const FindingParty *party, const char *source) {
  return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "file", report_json_string(party->file), "line",
                   position_json(party->line), "column", position_json(party->column), "source",
                   report_json_string(source), "kernel", report_json_string(party->kernel), "block",
                   place_json(party, party->block), "thread", place_json(party, party->thread), "action",
                   report_json_string(party->action));
}

static json_t *entry_json(const CheckEntry *entry) {
  const Finding *finding = &entry->finding;
  json_t *object = json_pack("{s:s, s:s, s:o, s:o, s:I}", "kind", finding_kind_name(finding->kind), "severity",
                             severity_name(finding->severity), "message", report_json_string(finding->message),
                             "advice", report_json_string(finding->advice), "count", (json_int_t)finding->count);
  json_object_update_new(object, party_json(&finding->party, entry->source));
  json_t *related = json_array();
  if (finding->other.action) json_array_append_new(related, party_json(&finding->other, entry->other_source));
  json_object_set_new(object, "related", related);
  if (entry->from_guess) json_object_set_new(object, "may_be_from_inferred_launch", json_true());
  if (entry->suppressed_by) json_object_set_new(object, "suppressed_by", report_json_string(entry->suppressed_by));
  return object;
}

json_t *check_report_json(const CheckResult *result) {
  static const char *const verdicts[] = {
      [CHECK_PASSED] = "passed", [CHECK_FAILED] = "failed", [CHECK_INCOMPLETE] = "incomplete"};
  json_t *findings = json_array(), *suppressed = json_array();
  for (guint i = 0; i < result->entries->len; i++) {
    const CheckEntry *entry = check_result_entry(result, i);
    json_array_append_new(entry->suppressed_by ? suppressed : findings, entry_json(entry));
  }
  g_autofree char *cause = check_report_cause(result);
  json_t *report = report_json_new(CHECK_REPORT_SCHEMA);
  json_object_update_new(report, json_pack("{s:s, s:i, s:o, s:I, s:o, s:o, s:o}", "verdict", verdicts[result->verdict],
                                           "exit_status", result->exit_status, "cause", report_json_string(cause),
                                           "launches_checked", (json_int_t)result->launches, "findings", findings,
                                           "suppressed", suppressed, "run", run_report_json(result->run)));
  json_object_set_new(report, "launch", launch_report_json(result->run->plan));
  return report;
}
