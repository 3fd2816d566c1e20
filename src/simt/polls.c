// Finds the loops that wait for another thread, and makes each round of them yield.
//
// A loop polls when a volatile or atomic read decides its exit. Such a loop also reports whether a round changed
// anything, which is what tells a long wait from a deadlock.
#include "simt/cfg.h"
#include "simt/compilation.h"

#include <llvm-c/DebugInfo.h>

// The nodes [first, end). A cycle with several ways in is taken to span all nodes between its ends.
typedef struct Loop {
  const Cfg *cfg;
  int first, end;
} Loop;

static bool holds_node(const Loop *loop, int node) {
  return node >= loop->first && node < loop->end;
}

static bool holds(const Loop *loop, Value value) {
  return LLVMIsAInstruction(value) && holds_node(loop, cfg_number_of(loop->cfg, value));
}

static void add_to_slice(const Loop *loop, GHashTable *seen, GPtrArray *slice, Value value) {
  if (holds(loop, value) && g_hash_table_add(seen, value)) g_ptr_array_add(slice, value);
}

static bool is_effect(Value instruction) {
  const Primitive primitive = dialect_primitive(instruction);
  return primitive > PRIMITIVE_MATH && primitive != PRIMITIVE_COUNT;
}

static bool is_private(Value root) {
  return LLVMIsAAllocaInst(root) || dialect_primitive(root) == PRIMITIVE_PRIVATE_BASE;
}

// What a thread read may reach the loop's test by way of a private array, or of the stack.
static void add_private_stores(const Loop *loop, GHashTable *seen, GPtrArray *slice) {
  for (int i = loop->first; i < loop->end; i++)
    EACH_INSTRUCTION (instruction, loop->cfg->nodes[i].block)
      if (LLVMIsAStoreInst(instruction) && ir_may_point_into(ir_accessed_pointer(instruction), is_private))
        add_to_slice(loop, seen, slice, instruction);
}

// One past the last node whose branch may choose the phi's value. With several back edges, later nodes do.
static int end_of_choice(const Loop *loop, Value phi) {
  const int node = cfg_number_of(loop->cfg, phi);
  int back_edges = 0, end = node;
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    const int from = cfg_number(loop->cfg, LLVMGetIncomingBlock(phi, i));
    back_edges += from >= node;
    end = MAX(end, from + 1);
  }
  return back_edges > 1 ? MIN(end, loop->end) : node;
}

// The instructions of the loop that decide its exits or, for `all_effects`, any branch, store or call in it.
static GPtrArray *deciding_instructions(const Loop *loop, bool all_effects) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GPtrArray *slice = g_ptr_array_new();
  for (int i = loop->first; i < loop->end; i++) {
    const CfgNode *node = &loop->cfg->nodes[i];
    bool decides = all_effects;
    for (int k = 0; k < node->successor_count; k++) decides |= !holds_node(loop, node->successors[k]);
    if (decides) add_to_slice(loop, seen, slice, LLVMGetBasicBlockTerminator(node->block));
    EACH_INSTRUCTION (instruction, node->block)
      if (all_effects &&
          ((ir_accessed_pointer(instruction) && !LLVMIsALoadInst(instruction)) || is_effect(instruction)))
        add_to_slice(loop, seen, slice, instruction);
  }
  bool reads_private = false;
  for (guint i = 0; i < slice->len; i++) {
    Value instruction = slice->pdata[i];
    if (!reads_private && LLVMIsALoadInst(instruction) &&
        (reads_private = ir_may_point_into(ir_accessed_pointer(instruction), is_private)))
      add_private_stores(loop, seen, slice);
    for (int k = 0; k < LLVMGetNumOperands(instruction); k++)
      add_to_slice(loop, seen, slice, LLVMGetOperand(instruction, k));
    // Earlier branches choose a phi's value, and decide whether an exit that not every round passes is tested at all.
    const int node = cfg_number_of(loop->cfg, instruction);
    int from = node;
    if (LLVMIsAPHINode(instruction)) from = MAX(loop->cfg->nodes[node].dominator, loop->first);
    if ((LLVMIsATerminatorInst(instruction) || LLVMIsAStoreInst(instruction)) &&
        !cfg_dominates(loop->cfg, node, loop->end - 1))
      from = loop->first;
    for (const int end = LLVMIsAPHINode(instruction) ? end_of_choice(loop, instruction) : node; from < end; from++)
      add_to_slice(loop, seen, slice, LLVMGetBasicBlockTerminator(loop->cfg->nodes[from].block));
  }
  return slice;
}

static bool derives_from(const Loop *loop, Value value, Value origin, int depth) {
  if (value == origin) return true;
  if (!depth || !holds(loop, value)) return false;
  const LLVMOpcode opcode = ir_opcode(value);
  if (opcode == LLVMSelect) // a lock may expect what it saw only when that was "free"
    return derives_from(loop, LLVMGetOperand(value, 1), origin, depth - 1) &&
           derives_from(loop, LLVMGetOperand(value, 2), origin, depth - 1);
  if (opcode != LLVMPHI && opcode != LLVMExtractValue && !LLVMIsACastInst(value)) return false;
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    if (derives_from(loop, LLVMGetOperand(value, i), origin, depth - 1)) return true;
  return false;
}

static bool is_public(Value root) {
  return !is_private(root);
}

static bool reads_for_others(Value instruction) {
  return ir_accessed_pointer(instruction) && !LLVMIsAStoreInst(instruction) &&
         (!LLVMIsALoadInst(instruction) || LLVMGetVolatile(instruction) ||
          LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic) &&
         ir_may_point_into(ir_accessed_pointer(instruction), is_public);
}

// A compare-and-swap that expects what it last saw, and ends the loop on success, fails only when another thread has
// succeeded: it waits for nobody.
static bool only_retries(const Loop *loop, Value swap, GPtrArray *slice) {
  enum { DEPTH = 8 };
  if (!LLVMIsAAtomicCmpXchgInst(swap) || !derives_from(loop, LLVMGetOperand(swap, 1), swap, DEPTH)) return false;
  EACH_ITEM (test, slice) {
    if (LLVMIsAExtractValueInst(test) && LLVMGetOperand(test, 0) == swap && LLVMGetIndices(test)[0] == 1) return true;
    if (LLVMIsACmpInst(test) && derives_from(loop, LLVMGetOperand(test, 0), swap, DEPTH) &&
        derives_from(loop, LLVMGetOperand(test, 1), swap, DEPTH))
      return true;
  }
  return false;
}

// The read by which the loop polls, or NULL.
static Value find_poll(const Loop *loop) {
  g_autoptr(GPtrArray) slice = deciding_instructions(loop, false);
  Value plain_read = NULL;
  EACH_ITEM (instruction, slice) {
    if (reads_for_others(instruction) && !only_retries(loop, instruction, slice)) return instruction;
    if (dialect_primitive(instruction) == PRIMITIVE_BARRIER_VOTES ||
        (LLVMIsALoadInst(instruction) && !reads_for_others(instruction)))
      plain_read = instruction;
  }
  // One thread may poll for its block and pass the news on through memory, or a fence may keep a plain read alive.
  bool has_barrier = false;
  Value shared_read = NULL;
  for (int i = loop->first; plain_read && i < loop->end; i++)
    EACH_INSTRUCTION (instruction, loop->cfg->nodes[i].block) {
      if (LLVMIsAFenceInst(instruction)) return plain_read;
      const Primitive primitive = dialect_primitive(instruction);
      has_barrier |= primitive == PRIMITIVE_BARRIER || primitive == PRIMITIVE_SYNC_WARP;
      if (reads_for_others(instruction) && LLVMGetFirstUse(instruction)) shared_read = instruction;
    }
  return has_barrier ? shared_read : NULL;
}

// The polling loops, by header.
static GArray *find_polling_loops(const Cfg *cfg) {
  g_autofree int *ends = g_new0(int, cfg->count);
  for (int node = 0; node < cfg->count; node++)
    for (int i = 0; i < cfg->nodes[node].successor_count; i++)
      if (cfg->nodes[node].successors[i] <= node) ends[cfg->nodes[node].successors[i]] = node + 1;
  GArray *loops = g_array_new(false, false, sizeof(Loop));
  for (int header = 0; header < cfg->count; header++) {
    const Loop loop = {cfg, header, ends[header]};
    if (loop.end && find_poll(&loop)) g_array_append_val(loops, loop);
  }
  return loops;
}

bool has_polls(const Compilation *compilation) {
  g_autoptr(Cfg) cfg = cfg_new(compilation->kernel);
  g_autoptr(GArray) loops = find_polling_loops(cfg);
  return loops->len > 0;
}

void find_polling_reads(const Compilation *compilation, Value function, GHashTable *reads) {
  // A recursion is a loop too, but no slice can be taken across its calls.
  g_autoptr(GPtrArray) instructions =
      only_kernel_calls(compilation, function) ? g_ptr_array_new() : ir_instructions(function);
  EACH_ITEM (instruction, instructions)
    if (reads_for_others(instruction) && LLVMGetFirstUse(instruction)) g_hash_table_add(reads, instruction);

  g_autoptr(Cfg) cfg = cfg_new(function);
  g_autoptr(GArray) loops = find_polling_loops(cfg);
  for (guint i = 0; i < loops->len; i++) {
    const Loop *loop = &g_array_index(loops, Loop, i);
    g_autoptr(GPtrArray) slice = deciding_instructions(loop, false);
    g_hash_table_add(reads, find_poll(loop));
    EACH_ITEM (instruction, slice)
      if (reads_for_others(instruction) && !only_retries(loop, instruction, slice))
        g_hash_table_add(reads, instruction);
  }
}

static void report_progress(const Ir *ir) {
  dialect_call(ir, PRIMITIVE_PROGRESS, ir->none, VALUES(ir_int(ir->i1, 1)));
}

static void report_change(const Ir *ir, Value before, Value after) {
  Value changed = ir_compare(ir, LLVMIntNE, ir_to_bits(ir, before), ir_to_bits(ir, after));
  dialect_call(ir, PRIMITIVE_PROGRESS, ir->none, VALUES(changed));
}

static void report_effect(const Ir *ir, Value instruction) {
  Value pointer = ir_accessed_pointer(instruction);
  ir_before(ir, instruction);
  if (dialect_primitive(instruction) == PRIMITIVE_HOST) {
    report_progress(ir);
  } else if (LLVMIsAStoreInst(instruction)) {
    report_change(ir, ir_load(ir, ir_accessed_type(instruction), pointer, 1), LLVMGetOperand(instruction, 0));
  } else if (pointer && !LLVMIsALoadInst(instruction)) {
    // Read before and after, since lanes that share an address may undo each other's change.
    Value before = ir_load(ir, ir_accessed_type(instruction), pointer, 1), next = LLVMGetNextInstruction(instruction);
    while (LLVMIsAExtractValueInst(next)) next = LLVMGetNextInstruction(next);
    ir_before(ir, next);
    report_change(ir, before, ir_load(ir, ir_accessed_type(instruction), pointer, 1));
  }
}

static Value first_after_phis(Block block) {
  Value instruction = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(instruction)) instruction = LLVMGetNextInstruction(instruction);
  return instruction;
}

// A phi of the header that is `entering` in the first round and `repeating` in later ones.
static Value by_round(const Ir *ir, const Loop *loop, Value entering, Value repeating) {
  Block header = loop->cfg->nodes[loop->first].block;
  ir_before(ir, LLVMGetFirstInstruction(header));
  Value phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(entering), "");
  EACH_USE (use, LLVMBasicBlockAsValue(header)) {
    Block from = LLVMGetInstructionParent(LLVMGetUser(use));
    LLVMAddIncoming(phi, holds(loop, LLVMGetUser(use)) ? &repeating : &entering, &from, 1);
  }
  return phi;
}

static void insert_yield(const Ir *ir, const Loop *loop, GPtrArray *state, LLVMMetadataRef site) {
  Value body = first_after_phis(loop->cfg->nodes[loop->first].block);
  EACH_ITEM (phi, state) {
    if (!LLVMIsAPHINode(phi) || cfg_number_of(loop->cfg, phi) != loop->first || loop->cfg->irreducible) continue;
    Value previous = by_round(ir, loop, LLVMConstNull(LLVMTypeOf(phi)), phi);
    ir_before(ir, body);
    report_change(ir, previous, phi);
  }
  Value again = by_round(ir, loop, ir_int(ir->i1, 0), ir_int(ir->i1, 1));
  ir_before(ir, body);
  if (loop->cfg->irreducible) report_progress(ir); // its state is not all in the header
  LLVMSetCurrentDebugLocation2(ir->builder, site);
  dialect_call(ir, PRIMITIVE_YIELD, ir->none, VALUES(again));
}

bool mark_polls(Compilation *compilation, GError **error) {
  (void)error;
  const Ir *ir = &compilation->ir;
  g_autoptr(Cfg) cfg = cfg_new(compilation->kernel);
  g_autoptr(GArray) loops = find_polling_loops(cfg);
  g_autofree bool *in_loop = g_new0(bool, cfg->count);
  g_autoptr(GPtrArray) polls = g_ptr_array_new(), instructions = ir_instructions(compilation->kernel);
  g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < loops->len; i++) {
    const Loop *loop = &g_array_index(loops, Loop, i);
    g_ptr_array_add(polls, find_poll(loop));
    g_ptr_array_add(states, deciding_instructions(loop, true));
    for (int node = loop->first; node < loop->end; node++) in_loop[node] = true;
  }
  if (!loops->len) return true;

  require_general_tier(compilation, "a loop waits for another thread", polls->pdata[0]);
  for (guint i = 0; i < loops->len; i++)
    insert_yield(ir, &g_array_index(loops, Loop, i), states->pdata[i], LLVMInstructionGetDebugLoc(polls->pdata[i]));
  EACH_ITEM (instruction, instructions) {
    const int node = cfg_number_of(cfg, instruction);
    if (node >= 0 && in_loop[node]) {
      report_effect(ir, instruction);
    } else if (LLVMIsATerminatorInst(instruction) || is_effect(instruction)) {
      ir_before(ir, instruction);
      report_progress(ir);
    }
  }
  return true;
}
