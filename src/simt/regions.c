// Cuts the fast tier's warp function at barriers into regions, and loops over the warps of a block.
//
// At a barrier the function returns the number of the region that follows, and is later entered there; -1 means that
// the warp has finished. A value that lives across a barrier is kept in the warp's frame, unless it is cheap to
// compute again.
#include "simt/emit.h"

#include <string.h>

enum { MOST_RECOMPUTED = 6, FINISHED = -1 };

typedef struct Cutter {
  Compilation *compilation;
  const Ir *ir;
  Cfg *cfg;
  Block *restores; // for each node that follows a barrier, where a warp that resumes there starts
  int *marks;      // for each node, the last value found to be live on entry
} Cutter;

static bool is_invariant_load(const Ir *ir, Value value) {
  return LLVMIsALoadInst(value) &&
         LLVMGetMetadata(value, LLVMGetMDKindIDInContext(ir->context, "invariant.load", strlen("invariant.load")));
}

// Takes from *budget the instructions that computing the value again would need.
static bool is_cheap(const Ir *ir, Value value, int *budget) {
  if (!LLVMIsAInstruction(value)) return true;
  const LLVMOpcode opcode = ir_opcode(value);
  const bool free = opcode == LLVMGetElementPtr || opcode == LLVMIntToPtr || opcode == LLVMInsertElement;
  const bool simple = free || is_invariant_load(ir, value) || LLVMIsACastInst(value) || opcode == LLVMAdd ||
                      opcode == LLVMShl || opcode == LLVMOr || opcode == LLVMAnd || opcode == LLVMShuffleVector;
  if (!simple || (!free && --*budget < 0)) return false;
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    if (!is_cheap(ir, LLVMGetOperand(value, i), budget)) return false;
  return true;
}

static Value recompute(const Ir *ir, Value value) {
  if (!LLVMIsAInstruction(value)) return value;
  Value copy = LLVMInstructionClone(value);
  for (int i = 0; i < LLVMGetNumOperands(value); i++) LLVMSetOperand(copy, i, recompute(ir, LLVMGetOperand(value, i)));
  LLVMInsertIntoBuilder(ir->builder, copy);
  return copy;
}

static void mark_live(const Cutter *cutter, GArray *work, Block block, Block home, int mark) {
  const int node = cfg_number(cutter->cfg, block);
  if (block == home || node < 0 || cutter->marks[node] == mark) return;
  cutter->marks[node] = mark;
  g_array_append_val(work, node);
}

// Walks back from the uses to the definition, and returns the restoring blocks of the barriers on the way.
static GPtrArray *barriers_crossed(const Cutter *cutter, Value value, int mark) {
  Block home = LLVMGetInstructionParent(value);
  g_autoptr(GArray) work = g_array_new(false, false, sizeof(int));
  EACH_USE (use, value) {
    Value user = LLVMGetUser(use);
    if (!LLVMIsAPHINode(user)) mark_live(cutter, work, LLVMGetInstructionParent(user), home, mark);
    for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
      if (LLVMGetIncomingValue(user, i) == value) mark_live(cutter, work, LLVMGetIncomingBlock(user, i), home, mark);
  }
  GPtrArray *crossed = g_ptr_array_new();
  for (guint i = 0; i < work->len; i++) {
    const int node = g_array_index(work, int, i);
    if (cutter->restores[node]) g_ptr_array_add(crossed, cutter->restores[node]);
    EACH_USE (use, LLVMBasicBlockAsValue(cutter->cfg->nodes[node].block))
      mark_live(cutter, work, LLVMGetInstructionParent(LLVMGetUser(use)), home, mark);
  }
  return crossed;
}

static Value keep_across(const Cutter *cutter, Value value, GPtrArray *restores) {
  const Ir *ir = cutter->ir;
  Type type = LLVMTypeOf(value);
  Value frame = LLVMGetParam(cutter->compilation->emitted, 2);
  uint32_t *used = &cutter->compilation->code->frame_bytes;
  const bool cheap = is_cheap(ir, value, &(int){MOST_RECOMPUTED});
  const unsigned alignment = (unsigned)MIN(ir_bytes(ir, type) & -ir_bytes(ir, type), 64);
  const int64_t offset = (int64_t)align_up(*used, alignment);
  ir_after(ir, value);
  Value variable = ir_local(ir, type);
  LLVMBuildStore(ir->builder, value, variable);
  if (!cheap) {
    ir_store(ir, value, ir_offset_int(ir, frame, offset), alignment);
    *used = (uint32_t)((uint64_t)offset + ir_bytes(ir, type));
  }
  EACH_ITEM (restore, restores) {
    ir_at_end(ir, restore);
    Value again = cheap ? recompute(ir, value) : ir_load(ir, type, ir_offset_int(ir, frame, offset), alignment);
    LLVMBuildStore(ir->builder, again, variable);
  }
  return variable;
}

static void read_from_variable(const Ir *ir, Value value, Value variable) {
  Block home = LLVMGetInstructionParent(value);
  g_autoptr(GPtrArray) users = ir_users(value);
  EACH_ITEM (user, users)
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
      Value reader = LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i)) : user;
      if (LLVMGetOperand(user, i) != value || LLVMGetInstructionParent(reader) == home) continue;
      ir_before(ir, reader);
      LLVMSetOperand(user, i, LLVMBuildLoad2(ir->builder, LLVMTypeOf(value), variable, ""));
    }
}

static void keep_live_values(const Cutter *cutter) {
  g_autoptr(GPtrArray) values = ir_instructions(cutter->compilation->emitted);
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  int mark = 0;
  EACH_ITEM (value, values) {
    if (LLVMIsAAllocaInst(value) || !LLVMGetFirstUse(value)) continue;
    g_autoptr(GPtrArray) restores = barriers_crossed(cutter, value, ++mark);
    if (restores->len) g_hash_table_insert(variables, value, keep_across(cutter, value, restores));
  }
  // Only now, since recomputing follows the operands as they were.
  EACH_ITEM (value, values) {
    Value variable = g_hash_table_lookup(variables, value);
    if (variable) read_from_variable(cutter->ir, value, variable);
  }
}

// Leaves only the allocas in the entry block, and a branch after each suspend.
static void isolate(const Ir *ir, Value function, GPtrArray *suspends) {
  Block body = LLVMGetEntryBasicBlock(function), entry = LLVMInsertBasicBlockInContext(ir->context, body, "entry");
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  ir_at_end(ir, entry);
  EACH_ITEM (instruction, instructions) {
    if (!LLVMIsAAllocaInst(instruction)) continue;
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(ir->builder, instruction);
  }
  LLVMBuildBr(ir->builder, body);
  EACH_ITEM (suspend, suspends) {
    Value next = LLVMGetNextInstruction(suspend);
    ir_split_before(ir, next);
    LLVMBuildBr(ir->builder, LLVMGetInstructionParent(next));
  }
}

static void make_resumable(Compilation *compilation, GPtrArray *suspends) {
  const Ir *ir = &compilation->ir;
  Value function = compilation->emitted;
  isolate(ir, function, suspends);
  g_autoptr(Cfg) cfg = cfg_new(function);
  g_autofree Block *restores = g_new0(Block, cfg->count);
  g_autofree int *marks = g_new0(int, cfg->count);
  EACH_ITEM (suspend, suspends) {
    const int next = cfg->nodes[cfg_number_of(cfg, suspend)].successors[0];
    restores[next] = LLVMInsertBasicBlockInContext(ir->context, cfg->nodes[next].block, "resume");
  }
  keep_live_values(&(Cutter){compilation, ir, cfg, restores, marks});

  Value start = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function));
  Block finished = LLVMAppendBasicBlockInContext(ir->context, function, "finished");
  ir_before(ir, start);
  Value choice = LLVMBuildSwitch(ir->builder, LLVMGetParam(function, 3), finished, suspends->len + 1);
  LLVMAddCase(choice, ir_int(ir->i32, 0), LLVMGetSuccessor(start, 0));
  ir_replace(start, NULL);
  ir_at_end(ir, finished);
  LLVMBuildRet(ir->builder, ir_int(ir->i32, FINISHED));
  int region = 0;
  EACH_ITEM (suspend, suspends) {
    const int next = cfg->nodes[cfg_number_of(cfg, suspend)].successors[0];
    Value number = ir_int(ir->i32, ++region), branch = LLVMGetNextInstruction(suspend);
    LLVMAddCase(choice, number, restores[next]);
    ir_at_end(ir, restores[next]);
    LLVMBuildBr(ir->builder, cfg->nodes[next].block);
    ir_before(ir, branch);
    ir_replace(branch, LLVMBuildRet(ir->builder, number));
    ir_replace(suspend, NULL);
  }
}

static void count_votes(const Ir *ir, Value context) {
  Value votes = ir_offset_int(ir, context, offsetof(BlockContext, votes));
  ir_store(ir, ir_load(ir, ir->i32, votes, 4), ir_offset_int(ir, context, offsetof(BlockContext, last_votes)), 4);
  ir_store(ir, ir_int(ir->i32, 0), votes, 4);
}

// Each round runs every warp to its next barrier, until all have finished.
static Value build_block_function(const Compilation *compilation, bool has_barriers) {
  const Ir *ir = &compilation->ir;
  Type pointer = ir->pointer, regions_type = LLVMArrayType2(ir->i32, compilation->warps);
  Value function = LLVMAddFunction(ir->module, "block", LLVMFunctionType(ir->none, &pointer, 1, false));
  Value context = LLVMGetParam(function, 0);
  ir_add_attribute(ir, function, 1, "dereferenceable", sizeof(BlockContext));
  ir_add_attribute(ir, function, 1, "align", alignof(BlockContext));
  ir_at_end(ir, LLVMAppendBasicBlockInContext(ir->context, function, "entry"));
  Block done = ir_new_block(ir, "done"), round_end = ir_new_block(ir, "round_end"), each = ir_new_block(ir, "warp");
  Block round = ir_new_block(ir, "round");
  Value regions = LLVMBuildAlloca(ir->builder, regions_type, "");
  if (has_barriers)
    LLVMBuildMemSet(ir->builder, regions, ir_int(ir->i8, 0), ir_int(ir->i64, 4L * compilation->warps), 4);
  Value frames = ir_load(ir, pointer, ir_offset_int(ir, context, offsetof(BlockContext, frames)), 8);
  LLVMBuildBr(ir->builder, round);
  ir_at_end(ir, round);
  LLVMBuildBr(ir->builder, each);

  ir_at_end(ir, each);
  Value warp = ir_phi(ir, ir_int(ir->i64, 0), round, NULL, NULL);
  Value common = ir_phi(ir, ir_int(ir->i32, FINISHED), round, NULL, NULL);
  Value own_region = LLVMBuildGEP2(ir->builder, ir->i32, regions, &warp, 1, "");
  Value frame = ir_offset(ir, frames, ir_op_int(ir, LLVMMul, warp, compilation->code->frame_bytes));
  Value region = has_barriers ? ir_load(ir, ir->i32, own_region, 4) : ir_int(ir->i32, 0);
  region =
      ir_call_pointer(ir, compilation->emitted, ir->i32, VALUES(context, ir_resize(ir, warp, ir->i32), frame, region));
  if (has_barriers) ir_store(ir, region, own_region, 4);
  Value next = ir_op_int(ir, LLVMAdd, warp, 1), still_common = ir_op(ir, LLVMAnd, common, region);
  LLVMAddIncoming(warp, &next, &each, 1);
  LLVMAddIncoming(common, &still_common, &each, 1);
  LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntULT, next, compilation->warps), each, round_end);

  ir_at_end(ir, round_end);
  if (has_barriers) count_votes(ir, context);
  if (has_barriers && compilation->variant->counted) emit_end_of_round(ir, context);
  Value all_finished = has_barriers ? ir_compare_int(ir, LLVMIntEQ, still_common, FINISHED) : ir_int(ir->i1, 1);
  LLVMBuildCondBr(ir->builder, all_finished, done, round);
  ir_at_end(ir, done);
  LLVMBuildRetVoid(ir->builder);
  return function;
}

bool cut_regions(Compilation *compilation, GError **error) {
  Ir *ir = &compilation->ir;
  SimtCode *code = compilation->code;
  if (code->info.tier != SIMT_TIER_FAST) return true;
  // Closed loops store a result to the frame once, on leaving.
  if (!ir_run_passes(ir, "function(lcssa)", NULL, error)) return false;
  g_autoptr(GPtrArray) instructions = ir_instructions(compilation->emitted), suspends = g_ptr_array_new();
  EACH_ITEM (instruction, instructions)
    if (strcmp(ir_callee_name(instruction), EMIT_SUSPEND) == 0) g_ptr_array_add(suspends, instruction);
  if (suspends->len) make_resumable(compilation, suspends);
  code->frame_bytes = (uint32_t)align_up(code->frame_bytes, 64);
  LLVMSetLinkage(compilation->emitted, LLVMInternalLinkage);
  ir_add_attribute(ir, compilation->emitted, LLVMAttributeFunctionIndex, "alwaysinline", 0);
  compilation->emitted = build_block_function(compilation, suspends->len > 0);
  return ir_run_passes(ir, "function(mem2reg),always-inline,function(early-cse,adce,simplifycfg,sink)", NULL, error);
}
