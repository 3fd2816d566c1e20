// Findings as a SARIF 2.1.0 log, which code hosts and editors show beside the source.
#include "report/check_report.h"

#include "report/launch_report.h"

#include <string.h>

static const char SCHEMA[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
static const char ROOT[] = "SRCROOT";

static const char *const DESCRIPTIONS[FINDING_KIND_COUNT] = {
    [FINDING_RACE] = "Nothing orders two accesses to the same memory, and one of them writes.",
    [FINDING_OUT_OF_BOUNDS] = "An access lies outside its allocation, variable or array.",
    [FINDING_USE_AFTER_FREE] = "An access is to memory that was freed.",
    [FINDING_MISALIGNED] = "An access is not aligned as its type requires.",
    [FINDING_HOST_POINTER] = "A kernel follows a pointer to the host's memory.",
    [FINDING_DEVICE_POINTER] = "The host follows a pointer to device memory.",
    [FINDING_UNINITIALIZED] = "A kernel reads memory that nothing has written.",
    [FINDING_BARRIER_DIVERGENCE] = "The threads of a block do not all reach the same barrier.",
    [FINDING_SYNC_MASK] = "A warp operation's mask or source lane does not fit the lanes that take part.",
    [FINDING_DEADLOCK] = "Threads wait for something that can never happen.",
    [FINDING_LEAK] = "An allocation is never freed.",
    [FINDING_API_ERROR] = "A call of the runtime fails, and the program does not ask for the error.",
    [FINDING_FAULT] = "A kernel traps or fails an assertion.",
};

// In a message, brackets would begin a link and braces a placeholder.
static json_t *message_json(const char *words) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (const char *at = words; *at; at++) {
    if (*at == '[' || *at == ']' || *at == '\\') g_string_append_c(text, '\\');
    if (*at == '{' || *at == '}') g_string_append_c(text, *at);
    g_string_append_c(text, *at);
  }
  return json_pack("{s:o}", "text", report_json_string(text->str));
}

static json_t *uri_json(const char *path, const char *suffix) {
  g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
  return json_sprintf("%s%s%s", *path == '/' ? "file://" : "", escaped, g_str_has_suffix(path, suffix) ? "" : suffix);
}

// The compiler counts bytes, and SARIF characters.
static json_t *region_json(const FindingParty *party, const char *source) {
  json_t *region = json_pack("{s:i}", "startLine", party->line);
  if (!source) return region;
  if (party->column) {
    g_autofree char *lead = g_utf8_make_valid(source, (gssize)MIN(party->column - 1, strlen(source)));
    json_object_set_new(region, "startColumn", json_integer(g_utf8_strlen(lead, -1) + 1));
  }
  return region;
}

static json_t *location_json(const FindingParty *party, const char *source) {
  g_autofree char *words = check_report_party(party);
  json_t *location = json_object();
  if (*words) json_object_set_new(location, "message", message_json(words));
  if (party->kernel)
    json_object_set_new(location, "logicalLocations",
                        json_pack("[{s:o, s:s}]", "name", report_json_string(party->kernel), "kind", "function"));
  if (!party->file) return location;
  json_t *place = json_pack("{s:{s:o, s:s*}}", "artifactLocation", "uri", uri_json(party->file, ""), "uriBaseId",
                            *party->file == '/' ? NULL : ROOT);
  if (party->line) json_object_set_new(place, "region", region_json(party, source));
  if (source)
    json_object_set_new(
        place, "contextRegion",
        json_pack("{s:i, s:{s:o}}", "startLine", party->line, "snippet", "text", report_json_string(source)));
  json_object_set_new(location, "physicalLocation", place);
  return location;
}

static json_t *result_json(const CheckEntry *entry) {
  const Finding *finding = &entry->finding;
  g_autofree char *words = g_strconcat(finding->message, finding->advice ? " " : NULL, finding->advice, NULL);
  json_t *result = json_pack("{s:s, s:i, s:s, s:o, s:[o], s:I, s:[]}", "ruleId", finding_kind_name(finding->kind),
                             "ruleIndex", finding->kind, "level", severity_name(finding->severity), "message",
                             message_json(words), "locations", location_json(&finding->party, entry->source),
                             "occurrenceCount", (json_int_t)finding->count, "suppressions");
  if (finding->other.action)
    json_object_set_new(result, "relatedLocations",
                        json_pack("[o]", location_json(&finding->other, entry->other_source)));
  if (entry->suppressed_by)
    json_array_append_new(json_object_get(result, "suppressions"),
                          json_pack("{s:s, s:o}", "kind", entry->by_comment ? "inSource" : "external", "justification",
                                    report_json_string(entry->suppressed_by)));
  return result;
}

static json_t *driver_json(void) {
  json_t *rules = json_array();
  for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++)
    json_array_append_new(rules, json_pack("{s:s, s:o}", "id", finding_kind_name(kind), "shortDescription",
                                           message_json(DESCRIPTIONS[kind])));
  return json_pack("{s:s, s:s, s:o}", "name", "gputwin", "version", GPUTWIN_VERSION, "rules", rules);
}

static json_t *invocation_json(const CheckResult *result) {
  g_autofree char *cause = check_report_cause(result);
  json_t *invocation = json_pack("{s:b, s:i}", "executionSuccessful", !cause, "exitCode", result->exit_status);
  if (cause)
    json_object_set_new(invocation, "toolExecutionNotifications",
                        json_pack("[{s:s, s:o}]", "level", "error", "message", message_json(cause)));
  return invocation;
}

json_t *check_report_sarif(const CheckResult *result) {
  json_t *results = json_array();
  for (guint i = 0; i < result->entries->len; i++)
    json_array_append_new(results, result_json(check_result_entry(result, i)));
  json_t *run = json_pack("{s:{s:o}, s:[o], s:{s:{s:o}}, s:s, s:o, s:{s:I}}", "tool", "driver", driver_json(),
                          "invocations", invocation_json(result), "originalUriBaseIds", ROOT, "uri",
                          uri_json(result->directory, "/"), "columnKind", "unicodeCodePoints", "results", results,
                          "properties", "launches_checked", (json_int_t)result->launches);
  if (result->run->plan)
    json_object_set_new(json_object_get(run, "properties"), "launch", launch_report_json(result->run->plan));
  return json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
}
