// How many blocks of a kernel an SM holds at once, and what stops it holding more.
#pragma once

#include "device/device.h"

typedef struct OccupancyQuery {
  unsigned threads_per_block;
  unsigned registers_per_thread; // 0 where unknown: registers then set no limit
  size_t shared_bytes;           // static and dynamic
} OccupancyQuery;

typedef enum OccupancyLimit {
  OCCUPANCY_WARPS,
  OCCUPANCY_BLOCKS,
  OCCUPANCY_REGISTERS,
  OCCUPANCY_SHARED,
  OCCUPANCY_LIMIT_COUNT,
} OccupancyLimit;

typedef struct Occupancy {
  unsigned blocks_per_sm; // 0 when the block cannot be launched
  unsigned warps_per_sm;
  double fraction; // of the SM's warps
  OccupancyLimit limit;
  unsigned blocks_by[OCCUPANCY_LIMIT_COUNT]; // what each resource alone allows; UINT_MAX if unused
} Occupancy;

// Takes it that the kernel has opted in to all the shared memory it asks for.
Occupancy occupancy_compute(const DeviceLimits *limits, const OccupancyQuery *query);

// The largest block size that puts the most threads on an SM; 0 if none can be launched. The query's threads_per_block
// is the largest size to try, or 0 for the device's.
unsigned occupancy_best_block_size(const DeviceLimits *limits, const OccupancyQuery *query);

const char *occupancy_limit_name(OccupancyLimit limit);
