// PTX's integer arithmetic.
#include "simt/ptx_translate.h"

enum { SUBTRACTS = 1, TAKES_CARRY = 2, ADDS = 4, HAS_24_BITS = 8 };

static bool is_signed(const Ptx *ptx) {
  return ptx->types[0]->kind == 's';
}

// Subtraction adds the complement, so its flag is set when there is no borrow. That shows only in a chain which mixes
// the two, and is what ptxas makes of one.
static Value add_with_carry(Ptx *ptx, Value left, Value right) {
  const Ir *ir = ptx->ir;
  const bool subtracts = ptx->variant & SUBTRACTS, takes = ptx->variant & TAKES_CARRY, gives = ptx_has(ptx, "cc");
  if (!takes && !gives) return ir_op(ir, subtracts ? LLVMSub : LLVMAdd, left, right);
  Value carry = takes ? ir_load(ir, ir->i1, ptx_carry_flag(ir), 1) : ir_int(ir->i1, subtracts);
  Value partial = ir_op(ir, LLVMAdd, left, subtracts ? LLVMBuildNot(ir->builder, right, "") : right);
  Value sum = ir_op(ir, LLVMAdd, partial, ir_resize(ir, carry, LLVMTypeOf(left)));
  if (gives) {
    carry = ir_op(ir, LLVMOr, ir_compare(ir, LLVMIntULT, partial, left), ir_compare(ir, LLVMIntULT, sum, partial));
    ir_store(ir, carry, ptx_carry_flag(ir), 1);
  }
  return sum;
}

static Value add(Ptx *ptx, const Value *sources) {
  if (!is_signed(ptx) || !ptx_has(ptx, "sat")) return add_with_carry(ptx, sources[0], sources[1]);
  return ir_simple_intrinsic(ptx->ir, ptx->variant & SUBTRACTS ? "llvm.ssub.sat" : "llvm.sadd.sat",
                             VALUES(sources[0], sources[1]));
}

static Value factor(Ptx *ptx, unsigned index, unsigned bits) {
  Value value = ptx_source(ptx, index, ptx->types[0]);
  if (ptx->variant & HAS_24_BITS) value = ptx_extend(ptx, value, 24, false);
  return ptx_extend(ptx, value, bits, is_signed(ptx));
}

static void multiply(Ptx *ptx) {
  enum { LOW, HIGH, WIDE };
  const Ir *ir = ptx->ir;
  const int half = ptx_required_choice(ptx, "lo hi wide");
  const unsigned bits = ptx->types[0]->bits, product_bits = half == LOW ? bits : 2 * bits;
  const PtxType type = {ptx->types[0]->name, ptx->types[0]->kind, half == WIDE ? 2 * bits : bits, 1, 0, 0};
  Value product = ir_op(ir, LLVMMul, factor(ptx, 1, product_bits), factor(ptx, 2, product_bits));
  if (half == HIGH) product = ir_op_int(ir, LLVMLShr, product, ptx->variant & HAS_24_BITS ? bits / 2 : bits);
  product = ptx_extend(ptx, product, type.bits, false);
  ptx_result(ptx, ptx->variant & ADDS ? add(ptx, (Value[]){product, ptx_source(ptx, 3, &type)}) : product);
}

// PTX leaves the result for a zero divisor to the machine, but never traps.
static Value divide(Ptx *ptx, const Value *sources) {
  const Ir *ir = ptx->ir;
  Type type = LLVMTypeOf(sources[0]);
  const bool remainder = ptx->variant == LLVMURem;
  Value by_zero = ir_compare_int(ir, LLVMIntEQ, sources[1], 0);
  Value negates = is_signed(ptx) ? ir_compare_int(ir, LLVMIntEQ, sources[1], -1) : ir_int(ir->i1, 0);
  Value divisor = ir_select(ir, ir_op(ir, LLVMOr, by_zero, negates), ir_int(type, 1), sources[1]);
  const LLVMOpcode opcode = !is_signed(ptx) ? (LLVMOpcode)ptx->variant : remainder ? LLVMSRem : LLVMSDiv;
  Value result = ir_op(ir, opcode, sources[0], divisor);
  result = ir_select(ir, negates, LLVMBuildNeg(ir->builder, result, ""), result);
  return ir_select(ir, by_zero, ir_int(type, -1), result);
}

static Value absolute(Ptx *ptx, const Value *sources) {
  return ir_simple_intrinsic(ptx->ir, "llvm.abs", VALUES(sources[0], ir_int(ptx->ir->i1, 0)));
}

static Value negate(Ptx *ptx, const Value *sources) {
  return LLVMBuildNeg(ptx->ir->builder, sources[0], "");
}

static Value pick(const Ptx *ptx, bool largest, Value left, Value right) {
  static const char *const names[2][2] = {{"llvm.umin", "llvm.umax"}, {"llvm.smin", "llvm.smax"}};
  return ir_simple_intrinsic(ptx->ir, names[is_signed(ptx)][largest], VALUES(left, right));
}

static Value extreme(Ptx *ptx, const Value *sources) {
  Value result = pick(ptx, ptx->variant, sources[0], sources[1]);
  return ptx_has(ptx, "relu") ? pick(ptx, true, result, ir_int(LLVMTypeOf(result), 0)) : result;
}

static Value add_distance(Ptx *ptx, const Value *sources) {
  Value high = pick(ptx, true, sources[0], sources[1]), low = pick(ptx, false, sources[0], sources[1]);
  return ir_op(ptx->ir, LLVMAdd, ir_op(ptx->ir, LLVMSub, high, low), sources[2]);
}

static void dot_product(Ptx *ptx) {
  const unsigned count = (unsigned)ptx->variant, first_byte = count == 2 ? 2 * ptx_required_choice(ptx, "lo hi") : 0;
  Value a = ptx_word(ptx, 1), b = ptx_word(ptx, 2), sum = ptx_word(ptx, 3);
  for (unsigned i = 0; i < count; i++) {
    Value left = ptx_extend(ptx, ptx_field(ptx, a, i, 32 / count), 32, is_signed(ptx));
    Value right = ptx_extend(ptx, ptx_field(ptx, b, first_byte + i, 8), 32, ptx->types[1]->kind == 's');
    sum = ir_op(ptx->ir, LLVMAdd, sum, ir_op(ptx->ir, LLVMMul, left, right));
  }
  ptx_result(ptx, sum);
}

const PtxInstruction PTX_INTEGERS[] = {
    {"add", "us", 3, 3, .compute = add},
    {"addc", "us", 3, 3, .compute = add, .variant = TAKES_CARRY},
    {"sub", "us", 3, 3, .compute = add, .variant = SUBTRACTS},
    {"subc", "us", 3, 3, .compute = add, .variant = SUBTRACTS | TAKES_CARRY},
    {"mul", "us", 3, 3, .translate = multiply},
    {"mul24", "us", 3, 3, .translate = multiply, .variant = HAS_24_BITS},
    {"mad", "us", 4, 4, .translate = multiply, .variant = ADDS},
    {"madc", "us", 4, 4, .translate = multiply, .variant = ADDS | TAKES_CARRY},
    {"mad24", "us", 4, 4, .translate = multiply, .variant = ADDS | HAS_24_BITS},
    {"div", "us", 3, 3, .compute = divide, .variant = LLVMUDiv},
    {"rem", "us", 3, 3, .compute = divide, .variant = LLVMURem},
    {"abs", "s", 2, 2, .compute = absolute},
    {"neg", "s", 2, 2, .compute = negate},
    {"min", "us", 3, 3, .compute = extreme},
    {"max", "us", 3, 3, .compute = extreme, .variant = true},
    {"sad", "us", 4, 4, .compute = add_distance},
    {"dp2a", "us us", 4, 4, .translate = dot_product, .variant = 2},
    {"dp4a", "us us", 4, 4, .translate = dot_product, .variant = 4},
    {0},
};
