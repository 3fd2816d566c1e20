#include "simt/warp.h"

#include "simt/dialect.h"
#include "simt/helpers.h"

#include <string.h>

void warp_start(ScheduledWarp *warp, unsigned threads) {
  memset(warp->state.position, 0, sizeof warp->state.position);
  memset(warp->at_operation, 0, sizeof warp->at_operation);
  warp->state.live = warp->state.runnable = UINT64_MAX >> (ABI_LANES - threads);
  warp->at_barrier = warp->yielded = 0;
}

static void perform(const WarpRunner *runner, Warp *warp, Primitive operation, uint64_t group) {
  uint64_t ayes = 0;
  switch (operation) {
  case PRIMITIVE_SHUFFLE:
    EACH_LANE (lane, group) {
      const unsigned source = warp->source[lane] & (runner->lanes - 1);
      warp->result[lane] = group >> source & 1 ? warp->operand[source] : 0;
    }
    break;
  case PRIMITIVE_BALLOT:
    EACH_LANE (lane, group) ayes |= (uint64_t)(warp->operand[lane] != 0) << lane;
    EACH_LANE (lane, group) warp->result[lane] = ayes & warp->members[lane];
    break;
  case PRIMITIVE_MATCH:
    helper_match(warp->operand, group, warp->result);
    EACH_LANE (lane, group) warp->result[lane] &= warp->members[lane];
    break;
  default: break;
  }
  warp->runnable |= group;
}

static bool is_complete(const Warp *warp, uint64_t group) {
  uint64_t expected = 0;
  EACH_LANE (lane, group) expected |= warp->members[lane];
  return !(expected & warp->live & ~group);
}

// Lanes meet if they wait at the same kind of operation with the same members, wherever in the code they are.
static void perform_complete_operations(const WarpRunner *runner, ScheduledWarp *warp) {
  for (int kind = 0; kind < WARP_OPERATION_KINDS; kind++)
    for (uint64_t unseen = warp->at_operation[kind]; unseen;) {
      const uint64_t members = warp->state.members[__builtin_ctzll(unseen)];
      uint64_t group = 0;
      EACH_LANE (lane, unseen) group |= (uint64_t)(warp->state.members[lane] == members) << lane;
      unseen &= ~group;
      if (!is_complete(&warp->state, group)) continue;
      warp->at_operation[kind] &= ~group;
      perform(runner, &warp->state, (Primitive)(PRIMITIVE_SYNC_WARP + kind), group);
    }
}

static void stop_active_lanes(const WarpRunner *runner, ScheduledWarp *warp, Primitive stop) {
  Warp *state = &warp->state;
  const bool is_operation = dialect_is_warp_operation(stop);
  // In lockstep, a barrier or a poll holds up the whole warp.
  const uint64_t stopped = runner->independent_lanes || is_operation ? state->active : state->runnable;
  state->runnable &= ~stopped;
  if (stop == PRIMITIVE_BARRIER)
    warp->at_barrier |= stopped;
  else if (stop == PRIMITIVE_YIELD)
    warp->yielded |= stopped;
  else if (!runner->independent_lanes || is_complete(state, stopped))
    perform(runner, state, stop, stopped);
  else
    warp->at_operation[stop - PRIMITIVE_SYNC_WARP] |= stopped;
}

void warp_run(const WarpRunner *runner, ScheduledWarp *warp, uint32_t number) {
  char *frame = runner->context->frames + (size_t)number * runner->frame_bytes;
  warp->state.runnable |= warp->yielded;
  warp->yielded = 0;
  while (warp->state.runnable) {
    const Primitive stop = (Primitive)runner->step(runner->context, number, frame, &warp->state);
    if (stop != PRIMITIVE_NONE) stop_active_lanes(runner, warp, stop);
    perform_complete_operations(runner, warp);
  }
}
