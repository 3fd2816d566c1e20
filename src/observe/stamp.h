// A stamp says who last touched a piece of memory: when, from which site, and which thread of its block.
//
// Time is one counter for the whole program. It steps whenever another block runs and at each synchronisation, so a
// time also names the launch and the block (history.h), and most questions of order are one comparison.
#pragma once

#include "simt/observer.h"

typedef uint64_t Time;
typedef uint64_t Stamp; // 0 for untouched

enum {
  STAMP_THREAD_MASK = 1023,
  STAMP_ATOMIC = 1 << 10,
  STAMP_SITE_SHIFT = 11,
  STAMP_TIME_SHIFT = 25,
};

_Static_assert(SIMT_MOST_SITES == 1 << (STAMP_TIME_SHIFT - STAMP_SITE_SHIFT), "a stamp holds any site");

// The lowest stamp of that time.
static inline Stamp stamp_at(Time time) {
  return time << STAMP_TIME_SHIFT;
}

static inline Time stamp_time(Stamp stamp) {
  return stamp >> STAMP_TIME_SHIFT;
}

static inline unsigned stamp_site(Stamp stamp) {
  return stamp >> STAMP_SITE_SHIFT & (SIMT_MOST_SITES - 1);
}

static inline unsigned stamp_thread(Stamp stamp) {
  return stamp & STAMP_THREAD_MASK;
}
