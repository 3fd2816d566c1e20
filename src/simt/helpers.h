// What generated code leaves to C: accesses without a pattern, and atomics. A lane's address, operand and result are
// elements of arrays, and `lanes` has a bit for each lane that takes part. Every address is checked against the arena.
#pragma once

#include "simt/abi.h"

// An atomic operation is LLVM's LLVMAtomicRMWBinOp or this one.
enum { HELPER_COMPARE_AND_SWAP = 255 };

void *helper_find(const char *name);

// For each of `lanes`, those among them with the same value.
void helper_match(const uint64_t *values, uint64_t lanes, uint64_t *results);
