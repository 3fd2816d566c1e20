// Ordered sets of address ranges that do not overlap. The caller locks.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The first member of whatever a set holds.
typedef struct Range {
  char *start;
  size_t bytes;
} Range;

// A tree from start addresses to entries, which it does not own.
GTree *ranges_new(void);
void ranges_add(GTree *ranges, Range *range);
void ranges_remove(GTree *ranges, const Range *range);

// The entry that holds `address`, or NULL.
void *ranges_find(GTree *ranges, const void *address);
// The last entry that overlaps `range`, or NULL.
void *ranges_overlap(GTree *ranges, Range range);

static inline bool range_holds(Range range, const void *address, size_t bytes) {
  size_t offset = (guintptr)address - (guintptr)range.start;
  return offset < range.bytes && bytes <= range.bytes - offset;
}

static inline size_t round_up(size_t value, size_t unit) {
  return (value + unit - 1) / unit * unit;
}
