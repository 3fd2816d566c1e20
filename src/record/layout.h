// The record's files, as its writer and its reader share them.
#pragma once

#include "record/record.h"

#include <stdatomic.h>

#define RECORD_EVENTS_FILE "events.jsonl"
#define RECORD_COUNTERS_FILE "counters"

// A row of the counters file, a cache line long. Row 0 is no kernel's: its `launches` counts the rows given out.
struct RecordCounters {
  _Atomic uint64_t launches, running, blocks_done, blocks_total;
  _Atomic uint64_t held; // see record_hold_launch()
  uint64_t unused[3];
};
