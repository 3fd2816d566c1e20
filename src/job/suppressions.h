// The findings that the user has accepted, by a comment in the source or a rule in a file. See docs/check.md.
#pragma once

#include "base/error.h"
#include "job/source_lines.h"
#include "record/finding.h"

typedef struct Suppressions Suppressions;

Suppressions *suppressions_new(void);
void suppressions_free(Suppressions *suppressions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suppressions, suppressions_free)

// Adds the rules of a file. The error names the line that is wrong.
bool suppressions_read(Suppressions *suppressions, const char *path, GError **error);

// These give the "file:line" of the rule or comment that covers either party, for the caller to free, or NULL.
char *suppressions_find_rule(const Suppressions *suppressions, const Finding *finding);
char *suppressions_find_comment(SourceLines *sources, const Finding *finding);
