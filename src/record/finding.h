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
  FINDING_UNINITIALIZED,
  FINDING_BARRIER_DIVERGENCE,
  FINDING_SYNC_MASK,
  FINDING_DEADLOCK,
  FINDING_LEAK,
  FINDING_API_ERROR,
  FINDING_FAULT, // a trap or a failed assertion
} FindingKind;

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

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
} Finding;
