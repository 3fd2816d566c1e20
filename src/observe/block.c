// Watches one block, and passes what its warps do to the parts that judge it.
#include "observe/state.h"

#include <string.h>

static void observe(SimtObserver *observer, const SimtPattern *pattern, uint32_t warp, uint64_t lanes,
                    const SimtOperands *operands) {
  CheckedBlock *block = (CheckedBlock *)observer;
  const SimtSite *site = &block->sites[pattern->site];
  if (block->launch->synchronises && site->kind != SIMT_PRIVATE_OVERRUN)
    convergence_note_site(block, warp, lanes, pattern->site);
  if (site->kind == SIMT_LOAD && check_quiet_read(block, pattern, warp, lanes, operands)) return;
  const Access access = {block->checker,  block->launch->work, block, pattern, site,
                         operands->bases, operands->values,    warp,  lanes,   block->checker->history.now};
  switch (site->kind) {
  case SIMT_LOAD:
  case SIMT_STORE:
  case SIMT_UPDATE: check_access(&access, operands); break;
  case SIMT_PRIVATE_OVERRUN: check_private_overrun(&access, operands); break;
  case SIMT_FENCE: order_fence(&access); break;
  case SIMT_BARRIER_ARRIVE: convergence_arrive(&access); break;
  case SIMT_BARRIER_LEAVE: convergence_leave(&access); break;
  default: convergence_check_operation(&access, operands);
  }
}

static void add_shared(CheckedBlock *block, uintptr_t start, size_t bytes, const char *name) {
  Region *region = region_new(start, bytes, name, false);
  region->is_shared = true;
  g_ptr_array_add(block->shared, region);
}

static void add_shared_variables(CheckedBlock *block) {
  const SimtObservation *observation = block->launch->observation;
  for (unsigned i = 0; i < observation->shared_count; i++) {
    const SimtSharedVariable *variable = &observation->shared[i];
    g_autofree char *full = simt_demangle(observation->names[variable->name]);
    const char *scope = g_strrstr(full, "::");
    g_autofree char *name = g_strconcat("the shared variable ", scope ? scope + 2 : full, NULL);
    add_shared(block, block->layout.shared + variable->offset, variable->bytes, name);
  }
  add_shared(block, block->layout.dynamic_shared, block->launch->dynamic_shared_bytes, "the dynamic shared memory");
}

CheckedBlock *checked_block_new(CheckedLaunch *launch, SimtBlock *simt) {
  const unsigned lanes = launch->checker->lanes;
  CheckedBlock *block = g_new0(CheckedBlock, 1);
  *block = (CheckedBlock){.observer = {observe},
                          .checker = launch->checker,
                          .launch = launch,
                          .sites = launch->observation->sites,
                          .simt = simt,
                          .threads = g_new0(CheckedThread, launch->threads),
                          .warp_count = (launch->threads + lanes - 1) / lanes,
                          .shared = g_ptr_array_new_with_free_func((GDestroyNotify)region_free),
                          .last_regions = g_new0(Region *, launch->observation->site_count)};
  block->warps = g_new0(CheckedWarp, block->warp_count);
  simt_block_observe(simt, &block->observer, &block->layout);
  add_shared_variables(block);
  return block;
}

static void forget_threads(CheckedBlock *block) {
  const unsigned lanes = block->checker->lanes, threads = block->launch->threads;
  for (unsigned i = 0; block->threads_changed && i < threads; i++) {
    knowledge_clear(&block->threads[i].knowledge);
    block->threads[i] = (CheckedThread){0};
  }
  for (unsigned i = 0; i < block->warp_count; i++) {
    CheckedWarp *warp = &block->warps[i];
    knowledge_clear(&warp->knowledge);
    // The last site of all its lanes is "none", and times of earlier blocks order nothing here.
    const uint64_t existing = UINT64_MAX >> (64 - MIN(lanes, threads - i * lanes));
    *warp = (CheckedWarp){.lanes = existing, .pairs_synced = warp->pairs_synced, .last_lanes = existing};
  }
  knowledge_clear(&block->knowledge);
  memset(block->fenced, 0, sizeof block->fenced);
  memset(block->has_fence, 0, sizeof block->has_fence);
  block->threads_changed = false;
}

void checked_block_start(CheckedBlock *block, uint64_t index) {
  History *history = &block->checker->history;
  simt_block_start(block->simt, index);
  forget_threads(block);
  history_switch(history, block->launch->work, index);
  block->index = index;
  block->start = block->resumed = block->barrier = history->now;
  block->barrier_site = block->held_count = 0;
  for (guint i = 0; i < block->shared->len; i++) region_forget_contents(block->shared->pdata[i]);
}

SimtStatus checked_block_run(CheckedBlock *block) {
  History *history = &block->checker->history;
  if (history_switch(history, block->launch->work, block->index)) block->resumed = history->now;
  const SimtStatus status = simt_block_run(block->simt);
  if (status == SIMT_FINISHED) convergence_finish(block);
  return status;
}

void checked_block_free(CheckedBlock *block) {
  if (!block) return;
  forget_threads(block);
  for (unsigned i = 0; i < block->warp_count; i++) g_free(block->warps[i].pairs_synced);
  g_ptr_array_unref(block->shared);
  g_free(block->held_reads);
  g_free((void *)block->last_regions);
  g_free(block->warps);
  g_free(block->threads);
  g_free(block);
}
