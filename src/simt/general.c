// The general tier's control flow, which runs anything. Each lane has a position, and the warp runs the runnable lanes
// at the lowest one. At a barrier, a warp operation or a yield the function returns to the scheduler (warp.c).
#include "simt/emit.h"

typedef struct GeneralTier {
  Emitter emitter;
  const Cfg *cfg;
  Value warp;
  Block *entries;
  Block dispatch;
  Value choice; // the switch on a position
} GeneralTier;

static bool is_stop(Value instruction) {
  const Primitive primitive = dialect_primitive(instruction);
  return primitive == PRIMITIVE_YIELD || dialect_is_meeting(primitive);
}

void split_at_stops(const Compilation *compilation) {
  const Ir *ir = &compilation->ir;
  g_autoptr(GPtrArray) instructions = ir_instructions(compilation->kernel);
  EACH_ITEM (instruction, instructions) {
    if (!is_stop(instruction)) continue;
    ir_split_before(ir, instruction);
    LLVMBuildBr(ir->builder, LLVMGetInstructionParent(instruction));
  }
}

static Value field(const GeneralTier *tier, size_t offset) {
  return ir_offset_int(tier->emitter.ir, tier->warp, (int64_t)offset);
}

static Value read_lane_set(const GeneralTier *tier, size_t offset) {
  const Ir *ir = tier->emitter.ir;
  Value bits = ir_load(ir, LLVMIntTypeInContext(ir->context, tier->emitter.lanes), field(tier, offset), 8);
  return LLVMBuildBitCast(ir->builder, bits, emit_vector_type(&tier->emitter, ir->i1), "");
}

static void write_lane_set(const GeneralTier *tier, size_t offset, Value mask) {
  const Ir *ir = tier->emitter.ir;
  ir_store(ir, ir_resize(ir, emit_bits(&tier->emitter, mask), ir->i64), field(tier, offset), 8);
}

static void write_active_lanes(const GeneralTier *tier, size_t offset, Value vector) {
  const Ir *ir = tier->emitter.ir;
  Value old = ir_load(ir, LLVMTypeOf(vector), field(tier, offset), 64);
  ir_store(ir, ir_select(ir, tier->emitter.mask, vector, old), field(tier, offset), 64);
}

static Value positions_of(const GeneralTier *tier, int position) {
  return ir_int(emit_vector_type(&tier->emitter, tier->emitter.ir->i32), position);
}

static void emit_dispatch(GeneralTier *tier) {
  const Ir *ir = tier->emitter.ir;
  Block idle = LLVMAppendBasicBlockInContext(ir->context, tier->emitter.function, "idle");
  ir_at_end(ir, idle);
  LLVMBuildRet(ir->builder, ir_int(ir->i32, PRIMITIVE_NONE));
  ir_at_end(ir, tier->dispatch);
  Value nowhere = positions_of(tier, -1);
  Value positions = ir_load(ir, LLVMTypeOf(nowhere), field(tier, offsetof(Warp, position)), 64);
  positions = ir_select(ir, read_lane_set(tier, offsetof(Warp, runnable)), positions, nowhere);
  Value lowest = ir_simple_intrinsic(ir, "llvm.vector.reduce.umin", VALUES(positions));
  Value chosen = ir_compare(ir, LLVMIntEQ, positions, emit_splat(&tier->emitter, lowest, tier->emitter.lanes));
  write_lane_set(tier, offsetof(Warp, active), chosen);
  Value horizon = ir_simple_intrinsic(ir, "llvm.vector.reduce.umin", VALUES(ir_select(ir, chosen, nowhere, positions)));
  ir_store(ir, horizon, field(tier, offsetof(Warp, horizon)), 4);
  tier->choice = LLVMBuildSwitch(ir->builder, lowest, idle, (unsigned)tier->cfg->count);
}

static void enter(GeneralTier *tier, Block block, int position) {
  LLVMAddCase(tier->choice, ir_int(tier->emitter.ir->i32, position), block);
  ir_at_end(tier->emitter.ir, block);
  g_hash_table_remove_all(tier->emitter.values);
  tier->emitter.mask = read_lane_set(tier, offsetof(Warp, active));
}

static void deposit_operands(GeneralTier *tier, Value call) {
  Emitter *emitter = &tier->emitter;
  const unsigned count = LLVMGetNumArgOperands(call);
  write_active_lanes(tier, offsetof(Warp, members), emit_vector(emitter, LLVMGetOperand(call, 0)));
  if (count > 1)
    write_active_lanes(tier, offsetof(Warp, operand),
                       ir_resize(emitter->ir, emit_vector(emitter, LLVMGetOperand(call, 1)),
                                 emit_vector_type(emitter, emitter->ir->i64)));
  if (count > 2) write_active_lanes(tier, offsetof(Warp, source), emit_vector(emitter, LLVMGetOperand(call, 2)));
}

static void emit_stop(GeneralTier *tier, int node, Value call) {
  Emitter *emitter = &tier->emitter;
  const Ir *ir = emitter->ir;
  const Primitive primitive = dialect_primitive(call);
  Block resume = ir_new_block(ir, "resume");
  if (primitive == PRIMITIVE_YIELD) {
    Block yields = ir_new_block(ir, "");
    Value again = emit_active(emitter, emit_vector(emitter, LLVMGetOperand(call, 0)));
    LLVMBuildCondBr(ir->builder, emit_any(emitter, again), yields, resume);
    ir_at_end(ir, yields);
  }
  if (dialect_is_warp_operation(primitive)) deposit_operands(tier, call);
  write_active_lanes(tier, offsetof(Warp, position), positions_of(tier, 2 * node + 1));
  LLVMBuildRet(ir->builder, ir_int(ir->i32, primitive));

  enter(tier, resume, 2 * node + 1);
  if (!LLVMGetFirstUse(call)) return;
  Value results = ir_load(ir, emit_vector_type(emitter, ir->i64), field(tier, offsetof(Warp, result)), 64);
  emit_define(emitter, call, &(Lanes){.vector = ir_resize(ir, results, emit_vector_type(emitter, LLVMTypeOf(call)))});
}

static void emit_progress(GeneralTier *tier, Value call) {
  Emitter *emitter = &tier->emitter;
  const Ir *ir = emitter->ir;
  Value made = emit_any(emitter, emit_active(emitter, emit_vector(emitter, LLVMGetOperand(call, 0))));
  Value flag = field(tier, offsetof(Warp, progress));
  ir_store(ir, ir_op(ir, LLVMOr, ir_load(ir, ir->i32, flag, 4), ir_resize(ir, made, ir->i32)), flag, 4);
}

// A phi's variable is written on the edge, for the lanes that take it. All are read first, as phis may swap values.
static void write_phis(GeneralTier *tier, Block from, Block to, Value mask) {
  Emitter *emitter = &tier->emitter;
  g_autoptr(GArray) values = g_array_new(false, false, sizeof(Lanes));
  EACH_PHI (phi, to) {
    const Lanes value = emit_lanes(emitter, ir_incoming(phi, from));
    g_array_append_val(values, value);
  }
  guint index = 0;
  EACH_PHI (phi, to) emit_write(emitter, emit_variable(emitter, phi), &g_array_index(values, Lanes, index++), mask);
}

// Lanes that all go one way, and stay ahead of the others, need no dispatch.
static void shortcut(const GeneralTier *tier, int to, Value all_go) {
  const Ir *ir = tier->emitter.ir;
  Value horizon = ir_load(ir, ir->i32, field(tier, offsetof(Warp, horizon)), 4);
  Block otherwise = ir_new_block(ir, "");
  LLVMBuildCondBr(ir->builder, ir_op(ir, LLVMAnd, ir_compare_int(ir, LLVMIntUGT, horizon, 2L * to), all_go),
                  tier->entries[to], otherwise);
  ir_at_end(ir, otherwise);
}

static void emit_exit(const GeneralTier *tier) {
  const Ir *ir = tier->emitter.ir;
  const size_t sets[] = {offsetof(Warp, live), offsetof(Warp, runnable)};
  for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
    write_lane_set(tier, sets[i], ir_op(ir, LLVMXor, read_lane_set(tier, sets[i]), tier->emitter.mask));
}

static void emit_branch(GeneralTier *tier, const CfgNode *node) {
  Emitter *emitter = &tier->emitter;
  const Ir *ir = emitter->ir;
  const int *to = node->successors;
  if (node->successor_count == 0) {
    emit_exit(tier);
  } else if (node->successor_count == 1) {
    write_phis(tier, node->block, tier->cfg->nodes[to[0]].block, emitter->mask);
    shortcut(tier, to[0], ir_int(ir->i1, 1));
    write_active_lanes(tier, offsetof(Warp, position), positions_of(tier, 2 * to[0]));
  } else {
    Value taken =
        emit_active(emitter, emit_vector(emitter, LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block))));
    Value ways[] = {taken, ir_op(ir, LLVMXor, emitter->mask, taken)};
    for (int i = 0; i < 2; i++) write_phis(tier, node->block, tier->cfg->nodes[to[i]].block, ways[i]);
    for (int i = 0; i < 2; i++) shortcut(tier, to[i], LLVMBuildNot(ir->builder, emit_any(emitter, ways[1 - i]), ""));
    write_active_lanes(tier, offsetof(Warp, position),
                       ir_select(ir, taken, positions_of(tier, 2 * to[0]), positions_of(tier, 2 * to[1])));
  }
  LLVMBuildBr(ir->builder, tier->dispatch);
}

static void emit_node(GeneralTier *tier, int number) {
  const CfgNode *node = &tier->cfg->nodes[number];
  Value first = LLVMGetFirstInstruction(node->block);
  g_ptr_array_add(tier->emitter.compilation->code->sites, is_stop(first) ? ir_site(first) : g_strdup(""));
  enter(tier, tier->entries[number], 2 * number);
  EACH_INSTRUCTION (instruction, node->block) {
    if (is_stop(instruction))
      emit_stop(tier, number, instruction);
    else if (dialect_primitive(instruction) == PRIMITIVE_PROGRESS)
      emit_progress(tier, instruction);
    else if (!LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction))
      emit_instruction(&tier->emitter, instruction);
  }
  emit_branch(tier, node);
}

void emit_general_tier(Compilation *compilation, const Shapes *shapes) {
  const Ir *ir = &compilation->ir;
  g_autofree Block *entries = g_new(Block, shapes->cfg->count);
  GeneralTier tier = {.cfg = shapes->cfg, .entries = entries};
  compilation->code->private_warps = compilation->warps;
  emitter_open(&tier.emitter, compilation, shapes, ir->pointer);
  Value function = tier.emitter.function;
  tier.emitter.frame = LLVMGetParam(function, 2);
  tier.warp = LLVMGetParam(function, 3);
  tier.dispatch = ir_new_block(ir, "dispatch");
  LLVMBuildBr(ir->builder, tier.dispatch);
  for (int i = 0; i < tier.cfg->count; i++) entries[i] = LLVMAppendBasicBlockInContext(ir->context, function, "b");
  emit_dispatch(&tier);
  for (int i = 0; i < tier.cfg->count; i++) emit_node(&tier, i);
  compilation->code->frame_bytes = (uint32_t)align_up(compilation->code->frame_bytes, 64);
  emitter_close(&tier.emitter);
}
