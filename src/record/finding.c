#include "record/finding.h"

#include <glib.h>
#include <string.h>

static const char *const KIND_NAMES[FINDING_KIND_COUNT] = {
    [FINDING_RACE] = "race",
    [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
    [FINDING_USE_AFTER_FREE] = "use-after-free",
    [FINDING_MISALIGNED] = "misaligned",
    [FINDING_HOST_POINTER] = "host-pointer",
    [FINDING_DEVICE_POINTER] = "device-pointer",
    [FINDING_UNINITIALIZED] = "uninitialized",
    [FINDING_BARRIER_DIVERGENCE] = "barrier-divergence",
    [FINDING_SYNC_MASK] = "sync-mask",
    [FINDING_DEADLOCK] = "deadlock",
    [FINDING_LEAK] = "leak",
    [FINDING_API_ERROR] = "api-error",
    [FINDING_FAULT] = "fault",
};

const char *finding_kind_name(FindingKind kind) {
  return KIND_NAMES[kind];
}

bool finding_kind_parse(const char *name, FindingKind *kind) {
  for (*kind = 0; *kind < FINDING_KIND_COUNT; ++*kind)
    if (g_strcmp0(name, KIND_NAMES[*kind]) == 0) return true;
  return false;
}

const char *severity_name(Severity severity) {
  static const char *const names[] = {"note", "warning", "error"};
  return names[severity];
}

char *finding_split_site(const char *site, unsigned *line) {
  const char *colon = site ? strrchr(site, ':') : NULL;
  guint64 number = 0;
  const bool has_line = colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, &number, NULL);
  *line = (unsigned)number;
  return has_line ? g_strndup(site, (gsize)(colon - site)) : NULL;
}
