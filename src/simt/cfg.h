// A function's reachable blocks with their dominators and loops, which LLVM's C API does not offer.
//
// Nodes are numbered so that edges lead forward, except those that close a cycle, and so that a loop's blocks are
// consecutive. Running whichever waiting lanes have the lowest number therefore brings them together again early.
#pragma once

#include "simt/ir.h"

typedef struct CfgNode {
  Block block;
  int *successors;
  int successor_count;
  int dominator; // the immediate one; -1 for the entry
  int loop;      // the header of the innermost loop that holds it, or -1
  int loop_end;  // for a header, one past the loop's last node; otherwise 0
} CfgNode;

typedef struct Cfg {
  CfgNode *nodes;
  int count;
  bool irreducible; // some cycle has two ways in
  GHashTable *numbers;
} Cfg;

Cfg *cfg_new(Value function);
void cfg_free(Cfg *cfg);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cfg, cfg_free)

int cfg_number(const Cfg *cfg, Block block); // -1 if unreachable
int cfg_number_of(const Cfg *cfg, Value instruction);
bool cfg_dominates(const Cfg *cfg, int dominator, int node);
