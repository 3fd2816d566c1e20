// PTX's logic, shifts, bit fields and moves.
#include "simt/ptx_translate.h"

static unsigned width(const Ptx *ptx) {
  return ptx->types[0]->bits;
}

static bool is_signed(const Ptx *ptx) {
  return ptx->types[0]->kind == 's';
}

static Value first_source(Ptx *ptx) {
  return ptx_source(ptx, 1, ptx->types[0]);
}

static Value at_most(const Ir *ir, Value value, int64_t limit) {
  return ir_simple_intrinsic(ir, "llvm.umin", VALUES(value, ir_int(LLVMTypeOf(value), limit)));
}

// By any 32-bit amount.
static Value shifted(const Ir *ir, LLVMOpcode opcode, Value value, Value amount) {
  Type type = LLVMTypeOf(value);
  const int64_t bits = ir_bits(ir, type);
  if (opcode == LLVMAShr) return ir_op(ir, opcode, value, ir_resize(ir, at_most(ir, amount, bits - 1), type));
  return ir_select(ir, ir_compare_int(ir, LLVMIntULT, amount, bits),
                   ir_op(ir, opcode, value, ir_resize(ir, amount, type)), ir_int(type, 0));
}

static Value low_ones(const Ir *ir, Type type, Value count) {
  return LLVMBuildNot(ir->builder, shifted(ir, LLVMShl, ir_int(type, -1), count), "");
}

static Value blend(const Ir *ir, Value mask, Value ones, Value zeros) {
  return ir_op(ir, LLVMOr, ir_op(ir, LLVMAnd, mask, ones),
               ir_op(ir, LLVMAnd, LLVMBuildNot(ir->builder, mask, ""), zeros));
}

static Value logic(Ptx *ptx, const Value *sources) {
  return ir_op(ptx->ir, (LLVMOpcode)ptx->variant, sources[0], sources[1]);
}

static Value complement(Ptx *ptx, const Value *sources) {
  return LLVMBuildNot(ptx->ir->builder, sources[0], "");
}

static Value is_zero(Ptx *ptx, const Value *sources) {
  return ir_compare_int(ptx->ir, LLVMIntEQ, sources[0], 0);
}

// Halves the truth table by each source in turn. With a constant table most of this folds away.
static Value truth_table(Ptx *ptx, const Value *sources) {
  const Ir *ir = ptx->ir;
  Value rows[8];
  for (unsigned i = 0; i < 8; i++) rows[i] = ptx_extend(ptx, ptx_field(ptx, sources[3], i, 1), width(ptx), true);
  for (unsigned source = 3; source-- > 0;)
    for (unsigned i = 0; i < 1U << source; i++) rows[i] = blend(ir, sources[source], rows[2 * i + 1], rows[2 * i]);
  return rows[0];
}

static void shift(Ptx *ptx) {
  const LLVMOpcode opcode = ptx->variant == LLVMLShr && is_signed(ptx) ? LLVMAShr : (LLVMOpcode)ptx->variant;
  ptx_result(ptx, shifted(ptx->ir, opcode, first_source(ptx), ptx_word(ptx, 2)));
}

static Value clamped_or_wrapped(Ptx *ptx, unsigned index) {
  Value amount = ptx_word(ptx, index);
  return ptx_required_choice(ptx, "wrap clamp") ? at_most(ptx->ir, amount, 32)
                                                : ir_op_int(ptx->ir, LLVMAnd, amount, 31);
}

static void funnel_shift(Ptx *ptx) {
  const Ir *ir = ptx->ir;
  const bool left = ptx_required_choice(ptx, "r l");
  Value both = ptx_pack(ptx, VALUES(ptx_word(ptx, 1), ptx_word(ptx, 2)));
  both = ir_op(ir, left ? LLVMShl : LLVMLShr, both, ir_resize(ir, clamped_or_wrapped(ptx, 3), ir->i64));
  ptx_result(ptx, ptx_field(ptx, both, left, 32));
}

static Value count_ones(Ptx *ptx, const Value *sources) {
  return ir_simple_intrinsic(ptx->ir, "llvm.ctpop", VALUES(sources[0]));
}

static Value leading_zeros(Ptx *ptx, const Value *sources) {
  return ir_simple_intrinsic(ptx->ir, "llvm.ctlz", VALUES(sources[0], ir_int(ptx->ir->i1, 0)));
}

static Value reverse(Ptx *ptx, const Value *sources) {
  return ir_simple_intrinsic(ptx->ir, "llvm.bitreverse", VALUES(sources[0]));
}

static Value find_highest(Ptx *ptx, const Value *sources) {
  const Ir *ir = ptx->ir;
  Value value = sources[0];
  if (is_signed(ptx)) value = ir_op(ir, LLVMXor, value, ir_op_int(ir, LLVMAShr, value, width(ptx) - 1));
  Value zeros = ir_resize(ir, leading_zeros(ptx, &value), ir->i32);
  Value found = ptx_has(ptx, "shiftamt") ? zeros : ir_op(ir, LLVMSub, ir_int(ir->i32, width(ptx) - 1), zeros);
  return ir_select(ir, is_zero(ptx, &value), ir_int(ir->i32, -1), found);
}

// The lowest `length` bits, extended as the instruction's type says.
static Value low_bits(const Ptx *ptx, Value value, Value length) {
  const Ir *ir = ptx->ir;
  Value mask = low_ones(ir, LLVMTypeOf(value), length);
  if (!is_signed(ptx)) return ir_op(ir, LLVMAnd, value, mask);
  Value sign = ir_op(ir, LLVMAnd, value, ir_op(ir, LLVMXor, mask, ir_op_int(ir, LLVMLShr, mask, 1)));
  return blend(ir, mask, value, ptx_extend(ptx, ir_compare_int(ir, LLVMIntNE, sign, 0), width(ptx), true));
}

static Value low_byte(Ptx *ptx, unsigned index) {
  return ir_op_int(ptx->ir, LLVMAnd, ptx_word(ptx, index), 0xff);
}

static void extract_field(Ptx *ptx) {
  Value value = shifted(ptx->ir, is_signed(ptx) ? LLVMAShr : LLVMLShr, first_source(ptx), low_byte(ptx, 2));
  ptx_result(ptx, low_bits(ptx, value, low_byte(ptx, 3)));
}

static void insert_field(Ptx *ptx) {
  const Ir *ir = ptx->ir;
  Value field = first_source(ptx), start = low_byte(ptx, 3);
  Value mask = shifted(ir, LLVMShl, low_ones(ir, LLVMTypeOf(field), low_byte(ptx, 4)), start);
  ptx_result(ptx, blend(ir, mask, shifted(ir, LLVMShl, field, start), ptx_source(ptx, 2, ptx->types[0])));
}

static void extend_field(Ptx *ptx) {
  ptx_result(ptx, low_bits(ptx, first_source(ptx), clamped_or_wrapped(ptx, 2)));
}

static void make_mask(Ptx *ptx) {
  const Ir *ir = ptx->ir;
  ptx_result(ptx, shifted(ir, LLVMShl, low_ones(ir, ir->i32, clamped_or_wrapped(ptx, 2)), clamped_or_wrapped(ptx, 1)));
}

// The named modes are four selectors each, of which the lowest two bits of the operand choose one.
static Value byte_selectors(Ptx *ptx) {
  static const uint64_t modes[] = {0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
                                   0x3333322232113210, 0x3210221011100000, 0x3232101032321010};
  const Ir *ir = ptx->ir;
  const int mode = ptx_choice(ptx, "f4e b4e rc8 ecl ecr rc16");
  Value selectors = ptx_word(ptx, 3);
  if (mode < 0) return selectors;
  Value start = ir_op_int(ir, LLVMMul, ir_op_int(ir, LLVMAnd, selectors, 3), 16);
  return ir_resize(ir, shifted(ir, LLVMLShr, ir_int(ir->i64, (int64_t)modes[mode]), start), ir->i32);
}

static void permute_bytes(Ptx *ptx) {
  const Ir *ir = ptx->ir;
  Value low = ptx_word(ptx, 1), high = ptx_word(ptx, 2), selectors = byte_selectors(ptx), bytes[4];
  for (unsigned i = 0; i < 4; i++) {
    Value word = ir_select(ir, ptx_field(ptx, selectors, 4 * i + 2, 1), high, low);
    Value start = ir_op_int(ir, LLVMMul, ir_resize(ir, ptx_field(ptx, selectors, 2 * i, 2), ir->i32), 8);
    Value byte = ir_resize(ir, ir_op(ir, LLVMLShr, word, start), ir->i8);
    bytes[i] = ir_select(ir, ptx_field(ptx, selectors, 4 * i + 3, 1), ir_op_int(ir, LLVMAShr, byte, 7), byte);
  }
  ptx_result(ptx, ptx_pack(ptx, bytes, 4));
}

// How many pieces a move packs or unpacks at operand `index`.
static unsigned piece_count(Ptx *ptx, unsigned index, unsigned bits) {
  const PtxOperand *operand = ptx_operand(ptx, index);
  const unsigned count = operand->kind == PTX_VECTOR ? operand->parts->len : 1;
  return (count == 2 || count == 4) && bits >= 8 * count ? count : 1;
}

static void move(Ptx *ptx) {
  const unsigned bits = width(ptx) * ptx->types[0]->count;
  const unsigned sources = piece_count(ptx, 1, bits), results = piece_count(ptx, 0, bits);
  const PtxType piece = {ptx->types[0]->name, 'b', bits / sources, 1, 0, 0};
  Value pieces[4];
  for (unsigned i = 0; i < sources; i++)
    pieces[i] = ptx_read(ptx, ptx_part(ptx, 1, i, sources), sources == 1 ? ptx->types[0] : &piece);
  Value whole = ptx_pack(ptx, pieces, sources);
  for (unsigned i = 0; i < results; i++)
    ptx_write(ptx, ptx_part(ptx, 0, i, results), ptx_field(ptx, whole, i, bits / results), false);
}

const PtxInstruction PTX_BITS[] = {
    {"mov", "pbusfx", 2, 2, .translate = move},
    {"and", "pb", 3, 3, .compute = logic, .variant = LLVMAnd},
    {"or", "pb", 3, 3, .compute = logic, .variant = LLVMOr},
    {"xor", "pb", 3, 3, .compute = logic, .variant = LLVMXor},
    {"not", "pb", 2, 2, .compute = complement},
    {"cnot", "b", 2, 2, .compute = is_zero},
    {"lop3", "b", 5, 5, .compute = truth_table},
    {"shl", "b", 3, 3, .translate = shift, .variant = LLVMShl},
    {"shr", "bus", 3, 3, .translate = shift, .variant = LLVMLShr},
    {"shf", "b", 4, 4, .translate = funnel_shift},
    {"popc", "b", 2, 2, .compute = count_ones},
    {"clz", "b", 2, 2, .compute = leading_zeros},
    {"brev", "b", 2, 2, .compute = reverse},
    {"bfind", "us", 2, 2, .compute = find_highest},
    {"bfe", "us", 4, 4, .translate = extract_field},
    {"bfi", "b", 5, 5, .translate = insert_field},
    {"szext", "us", 3, 3, .translate = extend_field},
    {"bmsk", "b", 3, 3, .translate = make_mask},
    {"prmt", "b", 4, 4, .translate = permute_bytes},
    {0},
};
