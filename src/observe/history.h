// Which launch or transfer, and which block of it, ran at a given time. Work that precedes everything still to come
// is forgotten.
#pragma once

#include "observe/moment.h"
#include "observe/stamp.h"

#include <glib.h>

// A launch, copy or fill.
typedef struct Work {
  Moment *moment;
  const char *kernel; // NULL for a transfer
  const SimtSite *sites;
  const char *const *names;
  uint32_t grid[3], block[3];
  Time start;
  Time ordered_before;  // whatever happened earlier precedes this work
  uint64_t first_block; // gives the blocks of all launches different numbers
  bool ended;
  SimtSite transfer_sites[2];
  const char *transfer_file;
} Work;

typedef struct Timeline {
  Time now;
  uint64_t blocks;
  GPtrArray *works;
  GArray *runs;
} Timeline;

void timeline_init(Timeline *timeline);
void timeline_clear(Timeline *timeline);

// The work belongs to the timeline. The caller describes it further, and sets `ended` at its end.
Work *timeline_begin(Timeline *timeline, Moment *moment, uint64_t blocks);
// From now on, this block runs. Returns whether another one has run since it last did.
bool timeline_switch(Timeline *timeline, const Work *work, uint64_t block);
// NULL if that time is forgotten.
const Work *timeline_find(const Timeline *timeline, Time time, uint64_t *block);
