// The fast tier's control flow. Each block has a variable for the lanes that wait at it, and the frontiers say where
// the warp jumps next. A uniform branch stays a branch; a divergent one visits both sides, skipping an idle one.
#include "simt/emit.h"

typedef struct FastTier {
  Emitter emitter;
  const Cfg *cfg;
  const Frontiers *frontiers;
  Block *entries;       // for each node, and the end
  Value *waiting;       // for each node, the variable of its mask
  GHashTable *arriving; // phi -> the variable that edges write
  Value whole_warp;
} FastTier;

static const Lanes *arriving_variable(FastTier *tier, Value phi) {
  Lanes *variable = g_hash_table_lookup(tier->arriving, phi);
  if (!variable) g_hash_table_insert(tier->arriving, phi, variable = emit_new_variable(&tier->emitter, phi));
  return variable;
}

static void send_lanes(FastTier *tier, int from, int to, Value mask) {
  Emitter *emitter = &tier->emitter;
  const Ir *ir = emitter->ir;
  if (to == tier->cfg->count) return;
  const bool merges = frontiers_waits(tier->frontiers, from, to);
  EACH_PHI (phi, tier->cfg->nodes[to].block) {
    const Lanes value = emit_lanes(emitter, ir_incoming(phi, tier->cfg->nodes[from].block));
    emit_write(emitter, arriving_variable(tier, phi), &value, merges ? mask : NULL);
  }
  if (merges) mask = ir_op(ir, LLVMOr, mask, LLVMBuildLoad2(ir->builder, LLVMTypeOf(mask), tier->waiting[to], ""));
  LLVMBuildStore(ir->builder, mask, tier->waiting[to]);
}

static void jump_on(const FastTier *tier, int from, int lowest_target) {
  LLVMBuildBr(tier->emitter.ir->builder, tier->entries[MIN(lowest_target, frontiers_first(tier->frontiers, from))]);
}

static void emit_branch(FastTier *tier, int from) {
  Emitter *emitter = &tier->emitter;
  const Ir *ir = emitter->ir;
  const CfgNode *node = &tier->cfg->nodes[from];
  if (node->successor_count < 2) {
    const int to = node->successor_count ? node->successors[0] : tier->cfg->count;
    send_lanes(tier, from, to, emitter->mask);
    jump_on(tier, from, to);
    return;
  }
  const Lanes condition = emit_lanes(emitter, LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block)));
  if (tier->frontiers->divergent[from]) {
    Value taken = emit_active(emitter, lanes_vector(emitter, &condition));
    send_lanes(tier, from, node->successors[0], taken);
    send_lanes(tier, from, node->successors[1], ir_op(ir, LLVMXor, emitter->mask, taken));
    jump_on(tier, from, MIN(node->successors[0], node->successors[1]));
    return;
  }
  Block ways[] = {ir_new_block(ir, ""), ir_new_block(ir, "")};
  LLVMBuildCondBr(ir->builder, LLVMBuildFreeze(ir->builder, condition.bases[0], ""), ways[0], ways[1]);
  for (int i = 0; i < 2; i++) {
    ir_at_end(ir, ways[i]);
    send_lanes(tier, from, node->successors[i], emitter->mask);
    jump_on(tier, from, node->successors[i]);
  }
}

// Without this, a stale value would seem to live round the enclosing loop.
static void forget_arrivals(FastTier *tier, int number) {
  EACH_PHI (phi, tier->cfg->nodes[number].block) {
    Value slot = arriving_variable(tier, phi)->vector;
    if (slot) LLVMBuildStore(tier->emitter.ir->builder, LLVMGetUndef(LLVMGetAllocatedType(slot)), slot);
  }
}

static void emit_node(FastTier *tier, int number) {
  Emitter *emitter = &tier->emitter;
  const Ir *ir = emitter->ir;
  Type mask_type = LLVMTypeOf(tier->whole_warp);
  const int first_waiting = frontiers_first(tier->frontiers, number);
  ir_at_end(ir, tier->entries[number]);
  g_hash_table_remove_all(emitter->values);
  emitter->mask =
      first_waiting == INT_MAX ? tier->whole_warp : LLVMBuildLoad2(ir->builder, mask_type, tier->waiting[number], "");
  LLVMBuildStore(ir->builder, LLVMConstNull(mask_type), tier->waiting[number]);
  if (first_waiting != INT_MAX && tier->frontiers->may_be_idle[number]) {
    Block busy = ir_new_block(ir, ""), idle = ir_new_block(ir, "");
    LLVMBuildCondBr(ir->builder, emit_any(emitter, emitter->mask), busy, idle);
    ir_at_end(ir, idle);
    forget_arrivals(tier, number);
    jump_on(tier, number, INT_MAX);
    ir_at_end(ir, busy);
  }
  Block block = tier->cfg->nodes[number].block;
  EACH_PHI (phi, block) {
    const Lanes value = emit_read(emitter, arriving_variable(tier, phi), phi);
    emit_define(emitter, phi, &value);
  }
  forget_arrivals(tier, number);
  EACH_INSTRUCTION (instruction, block)
    if (!LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction)) emit_instruction(emitter, instruction);
  emit_branch(tier, number);
}

static bool has_barrier(const Cfg *cfg) {
  for (int i = 0; i < cfg->count; i++)
    EACH_INSTRUCTION (instruction, cfg->nodes[i].block)
      if (dialect_primitive(instruction) == PRIMITIVE_BARRIER) return true;
  return false;
}

void emit_fast_tier(Compilation *compilation, const Shapes *shapes) {
  const Ir *ir = &compilation->ir;
  const int count = shapes->cfg->count;
  g_autofree Block *entries = g_new(Block, count + 1);
  g_autofree Value *waiting = g_new(Value, count);
  g_autoptr(GHashTable) arriving = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  FastTier tier = {.cfg = shapes->cfg,
                   .frontiers = &shapes->frontiers,
                   .entries = entries,
                   .waiting = waiting,
                   .arriving = arriving};
  compilation->code->private_warps = has_barrier(shapes->cfg) ? compilation->warps : 1;
  emitter_open(&tier.emitter, compilation, shapes, ir->i32);
  tier.whole_warp = emit_entry_mask(&tier.emitter);
  for (int i = 0; i <= count; i++) entries[i] = LLVMAppendBasicBlockInContext(ir->context, tier.emitter.function, "b");
  for (int i = 0; i < count; i++) {
    waiting[i] = ir_local(ir, LLVMTypeOf(tier.whole_warp));
    LLVMBuildStore(ir->builder, LLVMConstNull(LLVMTypeOf(tier.whole_warp)), waiting[i]);
  }
  LLVMBuildBr(ir->builder, entries[0]);
  for (int i = 0; i < count; i++) emit_node(&tier, i);
  ir_at_end(ir, entries[count]);
  LLVMBuildRet(ir->builder, ir_int(ir->i32, -1));
  emitter_close(&tier.emitter);
}
