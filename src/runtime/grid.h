// Runs the blocks of one launch on all cores.
//
// Blocks normally stream through: each thread claims a chunk of consecutive blocks and runs them one by one in the same
// memory. Once a block has to wait for something outside it, the launch changes to taking turns. Waiting blocks are
// then parked in a queue while later ones start, up to as many as the real device would hold at once.
#pragma once

#include "runtime/registry.h"

typedef struct Grid Grid;

typedef struct Launch {
  Compiled *compiled;
  uint32_t grid[3];
  uint32_t shared_bytes; // dynamic
  bool cooperative;
} Launch;

typedef enum Progress {
  PROGRESS_DONE,    // also after a fault
  PROGRESS_MOVED,   // not done; it may be spinning until the host acts
  PROGRESS_STALLED, // nothing has changed since the last call, and nothing in the launch can change that
} Progress;

// How many blocks the device holds at once.
uint64_t grid_capacity(const Function *function, unsigned threads, size_t dynamic_shared_bytes);

// Copies the parameters.
Grid *grid_new(const Launch *launch, const void *parameters);
void grid_free(Grid *grid);

// Runs the launch for as long as blocks keep finishing.
Progress grid_advance(Grid *grid);

// Reports a stalled launch as a deadlock.
_Noreturn void grid_stop_deadlocked(Grid *grid);

// For the host functions of the device code that this thread is running.
const Function *grid_running_function(void);
// The counter that the blocks of a cooperative launch meet at; NULL in any other.
unsigned *grid_running_barrier(void);
// Fails the launch, and leaves the device code. Takes `message`.
_Noreturn void grid_fail(cudaError_t error, const char *site, char *message);
