// Builds the block's shape into the kernel. A thread's index becomes arithmetic on its warp and lane, from which the
// shape analysis later learns how addresses differ between lanes.
#include "simt/compilation.h"

#include <string.h>

// Tells LLVM that a 32-bit result lies in [low, high).
static Value bounded(const Ir *ir, Value call, uint64_t low, uint64_t high) {
  const unsigned kind = LLVMGetEnumAttributeKindForName("range", strlen("range"));
  LLVMAddCallSiteAttribute(call, LLVMAttributeReturnIndex,
                           LLVMCreateConstantRangeAttribute(ir->context, kind, 32, &low, &high));
  return call;
}

static Value lane_number(const Compilation *compilation) {
  const Ir *ir = &compilation->ir;
  return bounded(ir, dialect_call(ir, PRIMITIVE_LANE, ir->i32, NULL, 0), 0, compilation->lanes);
}

static Value warp_number(const Compilation *compilation) {
  const Ir *ir = &compilation->ir;
  if (compilation->warps == 1) return ir_int(ir->i32, 0);
  return bounded(ir, dialect_call(ir, PRIMITIVE_WARP, ir->i32, NULL, 0), 0, compilation->warps);
}

static Value thread_index(const Compilation *compilation, int axis) {
  const Ir *ir = &compilation->ir;
  const uint32_t *block = compilation->variant->block;
  const int64_t lanes = compilation->lanes, size = block[axis];
  const int64_t step = axis == 0 ? 1 : axis == 1 ? block[0] : (int64_t)block[0] * block[1];
  const bool wraps = step * size < compilation->threads;
  if (size == 1) return ir_int(ir->i32, 0);
  Value warp = warp_number(compilation);
  if (step % lanes == 0) {
    Value index = ir_op_int(ir, LLVMUDiv, warp, step / lanes);
    return wraps ? ir_op_int(ir, LLVMURem, index, size) : index;
  }
  const bool whole_warps = step * size % lanes == 0;
  if (wraps && whole_warps) warp = ir_op_int(ir, LLVMURem, warp, step * size / lanes);
  Value linear = ir_op(ir, LLVMOr, ir_op_int(ir, LLVMMul, warp, lanes), lane_number(compilation));
  Value index = ir_op_int(ir, LLVMUDiv, linear, step);
  return wraps && !whole_warps ? ir_op_int(ir, LLVMURem, index, size) : index;
}

static Value along_axis(const Compilation *compilation, Primitive primitive, int axis) {
  const Ir *ir = &compilation->ir;
  if (primitive == PRIMITIVE_THREAD_INDEX) return thread_index(compilation, axis);
  if (primitive == PRIMITIVE_BLOCK_SIZE) return ir_int(ir->i32, compilation->variant->block[axis]);
  Value call = dialect_call(ir, primitive, ir->i32, VALUES(ir_int(ir->i32, axis)));
  // Knowing that indices are not negative turns signed divisions into shifts and saves tests for wrapping.
  const uint64_t blocks = compilation->variant->huge_grid ? INT32_MAX : simt_ordinary_grid(compilation->variant, axis);
  return primitive == PRIMITIVE_BLOCK_INDEX ? bounded(ir, call, 0, blocks) : bounded(ir, call, 1, blocks + 1);
}

uint32_t simt_ordinary_grid(const SimtVariant *variant, int axis) {
  const uint64_t blocks = (UINT64_C(1) << 31) >> g_bit_storage(MAX(variant->block[axis], 2) - 1);
  return (uint32_t)(axis == 0 ? blocks : MIN(blocks, 65536));
}

static Value coordinate(const Compilation *compilation, Primitive primitive, Value axis) {
  const Ir *ir = &compilation->ir;
  int64_t known = 0;
  if (ir_constant(axis, &known) && known >= 0 && known < 3) return along_axis(compilation, primitive, (int)known);
  Value value = along_axis(compilation, primitive, 2);
  for (int i = 1; i >= 0; i--)
    value = ir_select(ir, ir_compare_int(ir, LLVMIntEQ, axis, i), along_axis(compilation, primitive, i), value);
  return value;
}

static Value specialised(const Compilation *compilation, Value call) {
  const Ir *ir = &compilation->ir;
  const Primitive primitive = dialect_primitive(call);
  switch (primitive) {
  case PRIMITIVE_THREAD_INDEX:
  case PRIMITIVE_BLOCK_SIZE:
  case PRIMITIVE_BLOCK_INDEX:
  case PRIMITIVE_GRID_SIZE: return coordinate(compilation, primitive, LLVMGetOperand(call, 0));
  case PRIMITIVE_LANE: return lane_number(compilation);
  case PRIMITIVE_WARP: return warp_number(compilation);
  case PRIMITIVE_WARP_SIZE: return ir_int(ir->i32, compilation->lanes);
  case PRIMITIVE_BARRIER_COUNT:
    dialect_call(ir, PRIMITIVE_BARRIER_VOTE, ir->none, VALUES(LLVMGetOperand(call, 0)));
    dialect_call(ir, PRIMITIVE_BARRIER, ir->none, NULL, 0);
    return dialect_call(ir, PRIMITIVE_BARRIER_VOTES, ir->i32, NULL, 0);
  default: return NULL;
  }
}

bool specialise(Compilation *compilation, GError **error) {
  (void)error;
  g_autoptr(GPtrArray) instructions = ir_instructions(compilation->kernel);
  EACH_ITEM (instruction, instructions) {
    ir_before(&compilation->ir, instruction);
    Value replacement = specialised(compilation, instruction);
    if (replacement) ir_replace(instruction, replacement);
  }
  return true;
}
