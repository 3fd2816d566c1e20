// Expands memcpy, memmove and memset into loads and stores, which the rest of the engine can analyse.
#include "simt/compilation.h"

enum { MOST_UNROLLED_UNITS = 32 };

typedef struct Copy {
  Value to, from; // `from` is NULL for a memset
  Value fill;
  Type unit;
  unsigned unit_bytes;
} Copy;

static Value read_unit(const Ir *ir, const Copy *copy, Value offset) {
  return copy->from ? ir_load(ir, copy->unit, ir_offset(ir, copy->from, offset), copy->unit_bytes) : copy->fill;
}

// All loads come first, which suits overlapping ranges too.
static void copy_unrolled(const Ir *ir, const Copy *copy, int64_t units) {
  Value values[MOST_UNROLLED_UNITS];
  for (int64_t i = 0; i < units; i++) values[i] = read_unit(ir, copy, ir_int(ir->i64, i * copy->unit_bytes));
  for (int64_t i = 0; i < units; i++)
    ir_store(ir, values[i], ir_offset_int(ir, copy->to, i * copy->unit_bytes), copy->unit_bytes);
}

static void copy_in_loop(const Ir *ir, const Copy *copy, Value call, Value bytes, bool may_overlap) {
  Block after = LLVMGetInstructionParent(call), before = ir_split_before(ir, call), loop = ir_new_block(ir, "");
  LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntEQ, bytes, 0), after, loop);
  ir_at_end(ir, loop);
  Value done = ir_phi(ir, ir_int(ir->i64, 0), before, NULL, NULL);
  Value next = ir_op_int(ir, LLVMAdd, done, copy->unit_bytes), offset = done;
  if (may_overlap) {
    Value backwards = ir_compare(ir, LLVMIntUGT, ir_to_bits(ir, copy->to), ir_to_bits(ir, copy->from));
    offset = ir_select(ir, backwards, ir_op(ir, LLVMSub, bytes, next), done);
  }
  ir_store(ir, read_unit(ir, copy, offset), ir_offset(ir, copy->to, offset), copy->unit_bytes);
  LLVMAddIncoming(done, &next, &loop, 1);
  LLVMBuildCondBr(ir->builder, ir_compare(ir, LLVMIntULT, next, bytes), loop, after);
}

static void expand(const Ir *ir, Value call) {
  ir_before(ir, call);
  const bool fills = LLVMIsAMemSetInst(call);
  Value bytes = ir_resize(ir, LLVMGetOperand(call, 2), ir->i64);
  int64_t known = 0;
  const bool is_known = ir_constant(bytes, &known);
  // Words, not double words: most data is 32 bits wide, and private arrays are interleaved by their narrowest access.
  unsigned unit_bytes =
      is_known ? MIN(ir_stated_alignment(call, 0), fills ? 4 : MIN(ir_stated_alignment(call, 1), 4)) : 1;
  while (known % unit_bytes) unit_bytes /= 2;
  Copy copy = {LLVMGetOperand(call, 0), fills ? NULL : LLVMGetOperand(call, 1), NULL,
               LLVMIntTypeInContext(ir->context, 8 * unit_bytes), unit_bytes};
  if (fills) copy.fill = ir_op_int(ir, LLVMMul, ir_resize(ir, LLVMGetOperand(call, 1), copy.unit), 0x01010101);
  if (is_known && known >= 0 && known / unit_bytes <= MOST_UNROLLED_UNITS)
    copy_unrolled(ir, &copy, known / unit_bytes);
  else
    copy_in_loop(ir, &copy, call, bytes, LLVMIsAMemMoveInst(call));
  ir_replace(call, NULL);
}

bool expand_copies(Compilation *compilation, GError **error) {
  (void)error;
  g_autoptr(GPtrArray) instructions = ir_instructions(compilation->kernel);
  EACH_ITEM (instruction, instructions)
    if (LLVMIsAMemIntrinsic(instruction)) expand(&compilation->ir, instruction);
  return true;
}
