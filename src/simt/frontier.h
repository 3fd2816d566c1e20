// Thread frontiers (Diamos and others, 2011): where a warp's other lanes may be waiting while one block runs.
//
// The warp always runs the lowest-numbered block that has lanes. Knowing the candidates before the run lets the fast
// tier jump there directly, keep uniform branches as they are, and tell which phis merge lanes that went apart.
// One more node than the graph has, numbered cfg->count, stands for the kernel's end.
#pragma once

#include "simt/cfg.h"

typedef struct Frontiers {
  const Cfg *cfg;
  size_t words;      // in a set of nodes
  uint64_t *waiting; // a set for each node
  bool *divergent;   // lanes may disagree at the node's branch; set by the caller
  bool *merges;      // lanes may arrive while others already wait there
  bool *may_be_idle; // the warp may come there although no lane did
} Frontiers;

void frontiers_init(Frontiers *frontiers, const Cfg *cfg);
void frontiers_clear(Frontiers *frontiers);
// One pass over the graph. Returns whether anything grew.
bool frontiers_grow(Frontiers *frontiers);

bool frontiers_waits(const Frontiers *frontiers, int running, int node);
// The lowest node at which lanes may wait while `running` runs; INT_MAX if the warp is whole.
int frontiers_first(const Frontiers *frontiers, int running);

// A call on one side of a divergent branch that may have to meet a call on the other side, or NULL.
Value frontiers_find_split_meeting(const Frontiers *frontiers);
