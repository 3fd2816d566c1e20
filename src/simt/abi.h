// What generated code and the C that runs it both know.
#pragma once

#include "simt/counter.h"
#include "simt/observer.h"

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

enum { ABI_LANES = 64 };

typedef void (*CheckAddress)(const void *address, unsigned bytes, int is_store, const char *site);

typedef struct BlockContext {
  uint32_t block_index[3], grid[3];
  uint32_t dynamic_shared_bytes;
  uint32_t votes, last_votes; // for the coming barrier, and of the last one
  uint32_t shared_bytes;
  char *parameters, *shared, *private_memory;
  char *frames;         // for each warp, the values that outlive a stop
  void *const *imports; // addresses that differ from run to run, so that cached code need not hold them
  uintptr_t arena;
  size_t arena_bytes;
  CheckAddress check_address;
  SimtObserver *observer;
  SimtCounter *counter;
} BlockContext;

// A warp on the general tier. Generated code runs lanes until some stop, and the scheduler decides who goes on.
typedef struct Warp {
  alignas(64) uint32_t position[ABI_LANES]; // twice the number of a block, plus 1 after the stop that begins it
  uint64_t members[ABI_LANES], operand[ABI_LANES], result[ABI_LANES]; // of a warp operation
  uint32_t source[ABI_LANES];
  uint64_t live, runnable;
  uint64_t active;   // the lanes that ran last
  uint32_t horizon;  // the lowest position of the other runnable lanes
  uint32_t progress; // set when a lane did more than poll in vain
} Warp;

typedef void (*RunBlock)(BlockContext *context);
// Returns the Primitive at which the active lanes stopped, or PRIMITIVE_NONE when no lane is runnable.
typedef int32_t (*StepWarp)(BlockContext *context, uint32_t warp_number, char *frame, Warp *warp);
