// Schedules the lanes of one warp on the general tier.
#pragma once

#include "simt/abi.h"

#include <stdbool.h>

enum { WARP_OPERATION_KINDS = 4 };

typedef struct ScheduledWarp {
  Warp state;
  uint64_t at_barrier, yielded;
  uint64_t at_operation[WARP_OPERATION_KINDS];
} ScheduledWarp;

typedef struct WarpRunner {
  StepWarp step;
  BlockContext *context;
  uint32_t frame_bytes;
  unsigned lanes;
  bool independent_lanes;
} WarpRunner;

void warp_start(ScheduledWarp *warp, unsigned threads);
// Resumes the lanes that yielded, and runs until each lane has exited, yielded or must wait for another.
void warp_run(const WarpRunner *runner, ScheduledWarp *warp, uint32_t number);
