// Findings as lines of the record, for its writer and its reader.
#pragma once

#include "record/finding.h"

#include <glib.h>
#include <jansson.h>

// A JSON string from any bytes, or null.
json_t *record_text(const char *text);

// A negative count withdraws occurrences.
json_t *finding_to_line(const Finding *finding, int64_t count);

// The findings read so far: one for each kind and pair of source lines.
typedef struct FindingSet {
  GArray *findings;
  GHashTable *positions; // by identity, counting from 1
  GStringChunk *strings; // borrowed
} FindingSet;

FindingSet finding_set_new(GStringChunk *strings);
void finding_set_clear(FindingSet *set);
// Skips a line that is no finding.
void finding_set_take(FindingSet *set, const json_t *line);
