// Fuses multiply-adds as nvcc does, then drops every fast-math flag, so that no later choice of passes or tier can
// change a result's bits.
#include "simt/compilation.h"

static bool may_contract(Value value, LLVMOpcode opcode) {
  return LLVMGetInstructionOpcode(value) == opcode && (LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract);
}

static bool is_sum(Value value) {
  return may_contract(value, LLVMFAdd) || may_contract(value, LLVMFSub);
}

// A product that is also needed rounded stays whole: fusing only some uses would make x*y - x*y differ from 0.
static bool feeds_only_sums(Value value) {
  EACH_USE (use, value) {
    Value user = LLVMGetUser(use);
    if (ir_opcode(user) == LLVMFNeg ? !feeds_only_sums(user)
                                    : !is_sum(user) || LLVMGetOperand(user, 0) == LLVMGetOperand(user, 1))
      return false;
  }
  return true;
}

static bool fuse_operand(const Ir *ir, GHashTable *products, Value sum, int side) {
  const bool subtracts = ir_opcode(sum) == LLVMFSub;
  bool negate_product = subtracts && side == 1;
  Value product = LLVMGetOperand(sum, side), addend = LLVMGetOperand(sum, 1 - side);
  for (; ir_opcode(product) == LLVMFNeg; product = LLVMGetOperand(product, 0)) negate_product = !negate_product;
  if (!g_hash_table_contains(products, product)) return false;
  ir_before(ir, sum);
  Value factor = LLVMGetOperand(product, 0);
  if (negate_product) factor = LLVMBuildFNeg(ir->builder, factor, "");
  if (subtracts && side == 0) addend = LLVMBuildFNeg(ir->builder, addend, "");
  ir_replace(sum, ir_simple_intrinsic(ir, "llvm.fma", VALUES(factor, LLVMGetOperand(product, 1), addend)));
  return true;
}

bool fuse_multiply_adds(Compilation *compilation, GError **error) {
  if (!ir_run_passes(&compilation->ir, "function(early-cse)", NULL, error)) return false;
  g_autoptr(GPtrArray) instructions = ir_instructions(compilation->kernel);
  g_autoptr(GHashTable) products = g_hash_table_new(NULL, NULL);
  EACH_ITEM (instruction, instructions)
    if (may_contract(instruction, LLVMFMul) && feeds_only_sums(instruction)) g_hash_table_add(products, instruction);
  EACH_ITEM (instruction, instructions) {
    if (is_sum(instruction) && (fuse_operand(&compilation->ir, products, instruction, 0) ||
                                fuse_operand(&compilation->ir, products, instruction, 1)))
      continue;
    if (LLVMCanValueUseFastMathFlags(instruction)) LLVMSetFastMathFlags(instruction, LLVMFastMathNone);
  }
  return true;
}
