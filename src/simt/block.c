// One running block: its memory, and on the general tier the scheduling of its warps.
#include "simt/code.h"
#include "simt/program.h"
#include "simt/warp.h"

#include <string.h>

enum {
  PAGE_BYTES = 4096,
  // A GPU lets small overruns of shared memory pass, so they must not reach the parameters or private arrays.
  SHARED_SLACK_BYTES = PAGE_BYTES,
  // Rounds of busy polling before other blocks get a turn.
  ROUNDS_A_TURN = 64,
};

struct SimtBlock {
  BlockContext context;
  const SimtCode *code;
  WarpRunner runner;
  unsigned threads, warp_count;
  ScheduledWarp *warps; // NULL on the fast tier
  void *allocation;     // holds the frames and the warps
};

static const SimtOptions *options_of(const SimtCode *code) {
  return &code->kernel->module->program->options;
}

static size_t shared_start(const SimtCode *code) {
  return align_up(code->kernel->info.parameter_bytes, PAGE_BYTES) + SHARED_SLACK_BYTES;
}

static size_t private_start(const SimtCode *code, const SimtLaunch *launch) {
  return align_up(shared_start(code) + code->shared_bytes + launch->dynamic_shared_bytes, PAGE_BYTES) +
         SHARED_SLACK_BYTES;
}

static size_t private_bytes(const SimtCode *code) {
  return align_up(code->info.private_bytes * options_of(code)->lanes, PAGE_BYTES) * code->private_warps;
}

size_t simt_block_memory_bytes(const SimtCode *code, const SimtLaunch *launch) {
  return private_start(code, launch) + private_bytes(code);
}

SimtBlock *simt_block_new(const SimtCode *code, const SimtLaunch *launch, void *memory) {
  const SimtOptions *options = options_of(code);
  SimtBlock *block = g_new0(SimtBlock, 1);
  block->code = code;
  block->threads = code->variant.block[0] * code->variant.block[1] * code->variant.block[2];
  block->warp_count = (block->threads + options->lanes - 1) / options->lanes;
  const bool general = code->info.tier == SIMT_TIER_GENERAL;
  const size_t frames_bytes = (size_t)block->warp_count * code->frame_bytes;
  const size_t bytes = frames_bytes + (general ? block->warp_count * sizeof(ScheduledWarp) : 0);
  block->allocation = bytes ? g_aligned_alloc(1, bytes, alignof(ScheduledWarp)) : NULL;
  if (general) block->warps = (ScheduledWarp *)((char *)block->allocation + frames_bytes);
  block->context = (BlockContext){
      .grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
      .dynamic_shared_bytes = launch->dynamic_shared_bytes,
      .shared_bytes = code->shared_bytes + launch->dynamic_shared_bytes,
      .parameters = memory,
      .shared = (char *)memory + shared_start(code),
      .private_memory = (char *)memory + private_start(code, launch),
      .frames = block->allocation,
      .imports = code->imports,
      .arena = launch->arena,
      .arena_bytes = launch->arena_bytes,
      .check_address = code->check_address,
  };
  block->runner = (WarpRunner){(StepWarp)code->entry, &block->context, code->frame_bytes, options->lanes,
                               options->independent_lanes};
  // A masked access whose idle lanes reach a page that was never touched takes a hundred times as long.
  if (block->context.shared_bytes) block->context.shared[-1] = block->context.private_memory[-SHARED_SLACK_BYTES] = 0;
  if (code->kernel->info.parameter_bytes) memcpy(memory, launch->parameters, code->kernel->info.parameter_bytes);
  return block;
}

void simt_block_free(SimtBlock *block) {
  if (!block) return;
  g_aligned_free(block->allocation);
  g_free(block);
}

void simt_block_observe(SimtBlock *block, SimtObserver *observer, SimtBlockLayout *layout) {
  BlockContext *context = &block->context;
  context->observer = observer;
  *layout = (SimtBlockLayout){.parameters = (uintptr_t)context->parameters,
                              .parameter_bytes = block->code->kernel->info.parameter_bytes,
                              .shared = (uintptr_t)context->shared,
                              .dynamic_shared = (uintptr_t)context->shared + block->code->shared_bytes,
                              .private_memory = (uintptr_t)context->private_memory,
                              .private_bytes = private_bytes(block->code)};
}

uintptr_t simt_block_count(SimtBlock *block, SimtCounter *counter) {
  block->context.counter = counter;
  return (uintptr_t)block->context.shared;
}

void simt_block_start(SimtBlock *block, uint64_t index) {
  BlockContext *context = &block->context;
  const uint64_t row = index < context->grid[0] ? 0 : index / context->grid[0];
  const uint64_t layer = row < context->grid[1] ? 0 : row / context->grid[1];
  context->block_index[0] = (uint32_t)(index - row * context->grid[0]);
  context->block_index[1] = (uint32_t)(row - layer * context->grid[1]);
  context->block_index[2] = (uint32_t)layer;
  context->votes = 0;
  const unsigned lanes = block->runner.lanes;
  for (unsigned i = 0; block->warps && i < block->warp_count; i++)
    warp_start(&block->warps[i], MIN(lanes, block->threads - i * lanes));
}

static void release_barrier(SimtBlock *block) {
  if (block->context.counter) block->context.counter->end_round(block->context.counter);
  block->context.last_votes = block->context.votes;
  block->context.votes = 0;
  for (unsigned i = 0; i < block->warp_count; i++) {
    block->warps[i].state.runnable = block->warps[i].at_barrier;
    block->warps[i].at_barrier = 0;
  }
}

// Runs until every thread has finished or is held up, and each that polls has had one more try.
static SimtStatus run_round(SimtBlock *block) {
  bool progress = false;
  for (;;) {
    uint64_t live = 0, yielded = 0, short_of_barrier = 0;
    for (unsigned i = 0; i < block->warp_count; i++) {
      ScheduledWarp *warp = &block->warps[i];
      warp->state.progress = 0;
      warp_run(&block->runner, warp, i);
      progress |= warp->state.progress;
      live |= warp->state.live;
      yielded |= warp->yielded;
      short_of_barrier |= warp->state.live & ~warp->at_barrier;
    }
    if (!live) return SIMT_FINISHED;
    if (yielded) return progress ? SIMT_WORKING : SIMT_WAITING;
    if (short_of_barrier) return SIMT_DEADLOCKED;
    release_barrier(block);
  }
}

SimtStatus simt_block_run(SimtBlock *block) {
  if (!block->warps) {
    ((RunBlock)block->code->entry)(&block->context);
    return SIMT_FINISHED;
  }
  for (int round = 0; round < ROUNDS_A_TURN; round++) {
    const SimtStatus status = run_round(block);
    if (status != SIMT_WORKING) return status == SIMT_WAITING && round > 0 ? SIMT_WORKING : status;
  }
  return SIMT_WORKING;
}

static const char *activity(const ScheduledWarp *warp, unsigned lane) {
  if (!(warp->state.position[lane] & 1)) return "held up by the other lanes of their wave, which run in lockstep";
  if (warp->yielded >> lane & 1) return "polling";
  return warp->at_barrier >> lane & 1 ? "waiting in a barrier" : "waiting for the lanes in a mask";
}

const char *simt_block_wait_site(const SimtBlock *block, uint32_t thread[3]) {
  const uint32_t *size = block->code->variant.block;
  for (unsigned i = 0; block->warps && i < block->threads; i++) {
    const Warp *state = &block->warps[i / block->runner.lanes].state;
    const unsigned lane = i % block->runner.lanes, position = state->position[lane];
    if (!(state->live >> lane & 1) || !(position & 1)) continue;
    thread[0] = i % size[0];
    thread[1] = i / size[0] % size[1];
    thread[2] = i / size[0] / size[1];
    return block->code->sites->pdata[position / 2];
  }
  return NULL;
}

char *simt_block_describe_wait(const SimtBlock *block) {
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  g_autofree unsigned *counts = g_new0(unsigned, block->threads);
  for (unsigned thread = 0; block->warps && thread < block->threads; thread++) {
    const ScheduledWarp *warp = &block->warps[thread / block->runner.lanes];
    const unsigned lane = thread % block->runner.lanes, position = warp->state.position[lane];
    if (!(warp->state.live >> lane & 1)) continue;
    const char *site = position & 1 ? block->code->sites->pdata[position / 2] : "";
    g_autofree char *place = g_strconcat(activity(warp, lane), *site ? " at " : "", site, NULL);
    guint index = places->len;
    if (!g_ptr_array_find_with_equal_func(places, place, g_str_equal, &index))
      g_ptr_array_add(places, g_steal_pointer(&place));
    counts[index]++;
  }
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < places->len; i++)
    g_string_append_printf(text, "%s%u %s %s", i ? "; " : "", counts[i], counts[i] == 1 ? "thread is" : "threads are",
                           (const char *)places->pdata[i]);
  return g_string_free(text, false);
}
