#include "record/finding_lines.h"

#include <string.h>

json_t *record_text(const char *text) {
  if (!text) return json_null();
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

static json_t *coordinates(const uint32_t at[3]) {
  return json_pack("[III]", (json_int_t)at[0], (json_int_t)at[1], (json_int_t)at[2]);
}

// A path is escaped, since it need not be UTF-8 and the reader must open it.
static json_t *party_to_json(const FindingParty *party) {
  g_autofree char *file = party->file ? g_strescape(party->file, NULL) : NULL;
  return json_pack("{s:o, s:i, s:i, s:o, s:o, s:o, s:o}", "file", record_text(file), "line", party->line, "column",
                   party->column, "kernel", record_text(party->kernel), "block", coordinates(party->block), "thread",
                   coordinates(party->thread), "action", record_text(party->action));
}

json_t *finding_to_line(const Finding *finding, int64_t count) {
  return json_pack("{s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:I, s:i}", "type", "finding", "kind",
                   finding_kind_name(finding->kind), "severity", severity_name(finding->severity), "message",
                   record_text(finding->message), "advice", record_text(finding->advice), "party",
                   party_to_json(&finding->party), "other", party_to_json(&finding->other), "count", (json_int_t)count,
                   "reach", finding->reach);
}

FindingSet finding_set_new(GStringChunk *strings) {
  return (FindingSet){g_array_new(FALSE, FALSE, sizeof(Finding)),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), strings};
}

void finding_set_clear(FindingSet *set) {
  g_array_unref(set->findings);
  g_hash_table_unref(set->positions);
}

static const char *text_of(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text && *text ? text : NULL;
}

static const char *keep(FindingSet *set, const char *text) {
  return text ? g_string_chunk_insert_const(set->strings, text) : NULL;
}

static unsigned position_of(const json_t *object, const char *key) {
  const json_int_t number = json_integer_value(json_object_get(object, key));
  return number > 0 && number <= G_MAXINT ? (unsigned)number : 0;
}

static FindingParty read_party(FindingSet *set, const json_t *object) {
  g_autofree char *file = text_of(object, "file") ? g_strcompress(text_of(object, "file")) : NULL;
  FindingParty party = {.file = keep(set, file),
                        .line = position_of(object, "line"),
                        .column = position_of(object, "column"),
                        .kernel = keep(set, text_of(object, "kernel")),
                        .action = keep(set, text_of(object, "action"))};
  for (size_t axis = 0; axis < 3; axis++) {
    party.block[axis] = (uint32_t)json_integer_value(json_array_get(json_object_get(object, "block"), axis));
    party.thread[axis] = (uint32_t)json_integer_value(json_array_get(json_object_get(object, "thread"), axis));
  }
  return party;
}

// Without a line, a party is known by its kernel, or else by what it did.
static char *party_identity(const FindingParty *party) {
  if (party->file) return g_strdup_printf("%s:%u", party->file, party->line);
  return g_strdup(party->kernel ? party->kernel : party->action ? party->action : "");
}

static char *identity(const Finding *finding) {
  g_autofree char *one = party_identity(&finding->party), *other = party_identity(&finding->other);
  const bool in_order = strcmp(one, other) <= 0;
  return g_strdup_printf("%u\n%s\n%s", finding->kind, in_order ? one : other, in_order ? other : one);
}

static uint64_t add_count(uint64_t count, int64_t more) {
  if (more < 0) return count - MIN(count, -(uint64_t)more);
  return MIN(count + (uint64_t)more, (uint64_t)INT64_MAX);
}

void finding_set_take(FindingSet *set, const json_t *line) {
  Finding finding = {.severity = SEVERITY_ERROR};
  if (!text_of(line, "message") || !finding_kind_parse(text_of(line, "kind"), &finding.kind)) return;
  for (Severity severity = SEVERITY_NOTE; severity < SEVERITY_ERROR; severity++)
    if (g_strcmp0(text_of(line, "severity"), severity_name(severity)) == 0) finding.severity = severity;
  finding.reach = position_of(line, "reach");
  finding.party = read_party(set, json_object_get(line, "party"));
  finding.other = read_party(set, json_object_get(line, "other"));

  char *key = identity(&finding);
  guint position = GPOINTER_TO_UINT(g_hash_table_lookup(set->positions, key));
  if (!position) position = g_array_append_val(set->findings, finding)->len;
  g_hash_table_insert(set->positions, key, GUINT_TO_POINTER(position));
  Finding *known = &g_array_index(set->findings, Finding, position - 1);
  // The first of the gravest and widest occurrences stands for them all.
  if (!known->count || finding.severity > known->severity ||
      (finding.severity == known->severity && finding.reach > known->reach)) {
    finding.message = keep(set, text_of(line, "message"));
    finding.advice = keep(set, text_of(line, "advice"));
    finding.count = known->count;
    *known = finding;
  }
  known->count = add_count(known->count, json_integer_value(json_object_get(line, "count")));
}
