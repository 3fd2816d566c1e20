// The sites' tallies, kept apart by phase. A phase is known by the barriers at its two ends and by how often its block
// has come to the second. Late iterations share one entry, so memory grows with neither the grid nor a loop's length.
#pragma once

#include "simt/counter.h"

#include <glib.h>

enum { UNFOLDED_ITERATIONS = 32 };

// A barrier is 1 + its site; 0 is the kernel's start or end.
typedef struct PhaseKey {
  uint32_t from, to;
  uint32_t visit; // from 1, and at most UNFOLDED_ITERATIONS + 1
} PhaseKey;

typedef struct Phase {
  PhaseKey key;
  struct Phase *successor; // what followed it last, which saves a search
  uint64_t order;          // the fewest phases that a block ran before it
  uint64_t last_visit;
  uint64_t blocks;
  SimtTally tallies[];
} Phase;

typedef struct Phases {
  unsigned site_count;
  GHashTable *table; // a set of Phase; NULL while empty
} Phases;

void phases_clear(Phases *phases);
Phase *phases_find(Phases *phases, PhaseKey key); // adds it if need be
// Adds `more`, scaled by a fraction, and leaves it empty.
void phases_take(Phases *phases, Phases *more, uint64_t numerator, uint64_t denominator);
// In order of execution.
GPtrArray *phases_list(const Phases *phases);

static inline void tally_add(SimtTally *sum, const SimtTally *more) {
  sum->requests += more->requests;
  sum->lanes += more->lanes;
  sum->cost += more->cost;
  sum->more += more->more;
}
