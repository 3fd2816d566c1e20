#include "device/occupancy.h"

#include <limits.h>

static size_t round_up(size_t value, size_t unit) {
  return (value + unit - 1) / unit * unit;
}

// A warp's registers all come from one partition, so what is left over in each is lost.
static unsigned blocks_by_registers(const DeviceLimits *limits, unsigned warps, unsigned registers_per_thread) {
  if (registers_per_thread == 0) return UINT_MAX;
  if (registers_per_thread > limits->max_registers_per_thread) return 0;
  size_t per_warp = round_up((size_t)registers_per_thread * limits->lanes, limits->register_unit);
  if (per_warp * round_up(warps, limits->sm_partitions) > limits->registers_per_block) return 0;
  size_t warps_per_partition = limits->registers_per_sm / limits->sm_partitions / per_warp;
  return (unsigned)(warps_per_partition * limits->sm_partitions / warps);
}

static unsigned blocks_by_shared(const DeviceLimits *limits, size_t shared_bytes) {
  if (shared_bytes > limits->shared_bytes_per_block_optin) return 0;
  size_t per_block = round_up(shared_bytes + limits->shared_bytes_reserved, limits->shared_unit_bytes);
  return per_block == 0 ? UINT_MAX : (unsigned)(limits->shared_bytes_per_sm / per_block);
}

Occupancy occupancy_compute(const DeviceLimits *limits, const OccupancyQuery *query) {
  Occupancy result = {.limit = OCCUPANCY_WARPS};
  unsigned max_warps = limits->max_threads_per_sm / limits->lanes;
  if (query->threads_per_block == 0 || query->threads_per_block > limits->max_threads_per_block || max_warps == 0)
    return result;
  unsigned warps = (query->threads_per_block + limits->lanes - 1) / limits->lanes;
  result.blocks_by[OCCUPANCY_WARPS] = max_warps / warps;
  result.blocks_by[OCCUPANCY_BLOCKS] = limits->max_blocks_per_sm;
  result.blocks_by[OCCUPANCY_REGISTERS] = blocks_by_registers(limits, warps, query->registers_per_thread);
  result.blocks_by[OCCUPANCY_SHARED] = blocks_by_shared(limits, query->shared_bytes);
  for (int i = 0; i < OCCUPANCY_LIMIT_COUNT; i++)
    if (result.blocks_by[i] < result.blocks_by[result.limit]) result.limit = (OccupancyLimit)i;
  result.blocks_per_sm = result.blocks_by[result.limit];
  result.warps_per_sm = result.blocks_per_sm * warps;
  result.fraction = (double)result.warps_per_sm / max_warps;
  return result;
}

unsigned occupancy_best_block_size(const DeviceLimits *limits, const OccupancyQuery *query) {
  unsigned largest = limits->max_threads_per_block, best_size = 0, best_threads = 0;
  if (query->threads_per_block > 0) largest = MIN(largest, query->threads_per_block);
  for (unsigned size = (unsigned)round_up(largest, limits->lanes); size > 0; size -= limits->lanes) {
    OccupancyQuery trial = *query;
    trial.threads_per_block = MIN(size, largest);
    unsigned threads = occupancy_compute(limits, &trial).blocks_per_sm * trial.threads_per_block;
    if (threads > best_threads) {
      best_threads = threads;
      best_size = trial.threads_per_block;
    }
  }
  return best_size;
}

const char *occupancy_limit_name(OccupancyLimit limit) {
  static const char *const names[] = {"warps", "blocks", "registers", "shared memory"};
  return names[limit];
}
