// The parts of the stages that prepare counted code (counter.h).
#pragma once

#include "simt/cfg.h"
#include "simt/compilation.h"

// count_memory.c
// A set of bits, 1 << SimtSpace, for where the pointer may lead.
unsigned count_spaces(const Compilation *compilation, Value pointer);
// The widest access that a GPU makes to the first of `bytes` bytes, `done` bytes after an address of this alignment.
unsigned count_access_width(uint64_t bytes, uint64_t done, unsigned alignment);

// count_operations.c
// The integer and pointer instructions whose results lead to an address.
GHashTable *count_find_index_arithmetic(Value kernel);
// Fills in the operation, its size and its amount, which is 0 for what costs a GPU nothing. Not for accesses.
SimtWork count_classify(const Ir *ir, Value instruction, bool is_index);

// count_registers.c
unsigned count_estimate_registers(const Ir *ir, const Cfg *cfg);
