// What `check` found. A finding may be written many times; readers add up those of one kind and pair of lines.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum FindingKind {
  FINDING_RACE,
  FINDING_OUT_OF_BOUNDS,
  FINDING_USE_AFTER_FREE,
  FINDING_MISALIGNED,
  FINDING_HOST_POINTER,
  FINDING_DEVICE_POINTER, // followed by the host
  FINDING_UNINITIALIZED,
  FINDING_BARRIER_DIVERGENCE,
  FINDING_SYNC_MASK,
  FINDING_DEADLOCK,
  FINDING_LEAK,
  FINDING_API_ERROR,
  FINDING_FAULT, // a trap or a failed assertion
} FindingKind;

#define FINDING_KIND_COUNT (FINDING_FAULT + 1)

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

// In the first place of a block or thread that is not known.
#define FINDING_UNKNOWN UINT32_MAX

typedef struct FindingParty {
  const char *file; // NULL if unknown
  unsigned line, column;
  const char *kernel; // NULL for the host, or a copy or fill
  uint32_t block[3], thread[3];
  const char *action; // such as "writes 4 bytes"; NULL if there is no such party
} FindingParty;

typedef struct Finding {
  FindingKind kind;
  Severity severity;
  const char *message; // one sentence, which names the variable or allocation
  const char *advice;  // what to do
  FindingParty party, other;
  uint64_t count; // occurrences since it was last written
  unsigned reach; // of a race, from lanes up to streams; the widest stands for all, since its cure serves them all
} Finding;

// The names in reports and suppressions, such as "out-of-bounds" and "warning".
const char *finding_kind_name(FindingKind kind);
bool finding_kind_parse(const char *name, FindingKind *kind);
const char *severity_name(Severity severity);

// The file of "file:line", which the caller frees. NULL if `site` is NULL or has no line.
char *finding_split_site(const char *site, unsigned *line);
