// PTX's control flow, barriers and warp instructions.
#include "simt/ptx_translate.h"

#include "simt/vendor.h"

static void branch(Ptx *ptx) {
  const PtxOperand *target = ptx_operand(ptx, 0);
  ptx_allow(ptx, "uni");
  if (target->kind != PTX_LABEL) {
    ptx_fail(ptx, "its label is not in the same asm statement");
    return;
  }
  Block unreached = ir_new_block(ptx->ir, "");
  LLVMBuildBr(ptx->ir->builder, ptx->labels[target->number]);
  ir_at_end(ptx->ir, unreached);
}

static void exit_thread(Ptx *ptx) {
  ptx_exit_thread(ptx->ir);
}

static void trap(Ptx *ptx) {
  dialect_trap(ptx->ir, ptx->statement->opcode);
}

// A sleep may be of any length from zero up, and a launch starts only when the one before it is complete.
static void do_nothing(Ptx *ptx) {
  ptx_allow(ptx, "launch_dependents wait mask");
}

// Which barrier it is cannot matter when the whole block meets there.
static void require_whole_block(Ptx *ptx, unsigned count_operand) {
  const Ir *ir = ptx->ir;
  const unsigned threads = ptx->compilation->warps * ptx->compilation->lanes;
  Block after = ptx_if(ptx, ir_compare_int(ir, LLVMIntNE, ptx_word(ptx, count_operand), threads));
  Block refusal = ir_here(ir);
  dialect_refuse(ir, LLVMBuildFreeze(ir->builder, ir_int(ir->i1, 0), ""),
                 "the PTX instruction %s (for part of a block)", ptx->statement->name);
  ir_at_end(ir, refusal);
  ptx_end_if(ptx, after);
}

static void barrier(Ptx *ptx) {
  ptx_allow(ptx, "cta aligned");
  if (!ptx_has(ptx, "sync")) ptx_fail(ptx, "%s", "");
  ptx->touches_memory = true;
  if (ptx->operand_count == 2) require_whole_block(ptx, 1);
  dialect_call(ptx->ir, PRIMITIVE_BARRIER, ptx->ir->none, NULL, 0);
}

static void reducing_barrier(Ptx *ptx) {
  static const char *const modes[] = {"popc", "and", "or"};
  ptx_allow(ptx, "cta aligned red");
  ptx->touches_memory = true;
  if (ptx->operand_count == 4) require_whole_block(ptx, 2);
  ptx_result(ptx, nvidia_barrier_reduction(ptx->ir, modes[ptx_required_choice(ptx, "popc and or")],
                                           ptx_predicate(ptx, ptx->operand_count - 1)));
}

static void synchronise_warp(Ptx *ptx) {
  ptx->touches_memory = true;
  nvidia_sync_warp(ptx->ir, ptx_word(ptx, 0));
}

static void active_mask(Ptx *ptx) {
  ptx_result(ptx, nvidia_active_mask(ptx->ir));
}

// The forms from before Volta act on the active lanes.
static Value members_at(Ptx *ptx, unsigned index) {
  return ptx_has(ptx, "sync") ? ptx_word(ptx, index) : nvidia_active_mask(ptx->ir);
}

static void shuffle(Ptx *ptx) {
  static const char *const modes[] = {"idx", "up", "down", "bfly"};
  Value in_range = NULL;
  Value value = nvidia_shuffle(ptx->ir, modes[ptx_required_choice(ptx, "idx up down bfly")], members_at(ptx, 4),
                               ptx_word(ptx, 1), ptx_word(ptx, 2), ptx_word(ptx, 3), &in_range);
  ptx_results(ptx, value, in_range);
}

static void vote(Ptx *ptx) {
  static const char *const modes[] = {"ballot", "any", "all", "uni"};
  ptx_result(ptx, nvidia_vote(ptx->ir, modes[ptx_required_choice(ptx, "ballot any all uni")], members_at(ptx, 2),
                              ptx_predicate(ptx, 1)));
}

static void match(Ptx *ptx) {
  const bool all = ptx_required_choice(ptx, "any all");
  Value lanes = nvidia_match(ptx->ir, all, members_at(ptx, 2), ptx_source(ptx, 1, ptx->types[0]));
  ptx_results(ptx, lanes, ir_compare_int(ptx->ir, LLVMIntNE, lanes, 0));
}

static void reduce(Ptx *ptx) {
  static const char *const modes[2][6] = {{"add", "and", "or", "xor", "umin", "umax"},
                                          {"add", "and", "or", "xor", "min", "max"}};
  const char *mode = modes[ptx->types[0]->kind == 's'][ptx_required_choice(ptx, "add and or xor min max")];
  ptx_result(ptx, nvidia_reduce(ptx->ir, mode, ptx_word(ptx, 2), ptx_word(ptx, 1)));
}

const PtxInstruction PTX_THREADS[] = {
    {"bra", "", 1, 1, .translate = branch},
    {"exit", "", 0, 0, .translate = exit_thread},
    {"trap", "", 0, 0, .translate = trap},
    {"brkpt", "", 0, 0, .translate = trap},
    {"nanosleep", "u", 1, 1, .translate = do_nothing},
    {"pmevent", "", 1, 1, .translate = do_nothing},
    {"griddepcontrol", "", 0, 0, .translate = do_nothing},
    {"bar.warp.sync", "", 1, 1, .translate = synchronise_warp},
    {"bar", "", 0, 2, .translate = barrier},
    {"barrier", "", 0, 2, .translate = barrier},
    {"bar", "up", 3, 4, .translate = reducing_barrier},
    {"barrier", "up", 3, 4, .translate = reducing_barrier},
    {"activemask", "b", 1, 1, .translate = active_mask},
    {"shfl", "b", 4, 5, .translate = shuffle},
    {"vote", "bp", 2, 3, .translate = vote},
    {"match", "b", 3, 3, .translate = match},
    {"redux.sync", "bus", 3, 3, .translate = reduce},
    {0},
};
