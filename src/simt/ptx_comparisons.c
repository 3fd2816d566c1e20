// PTX's comparisons and selections.
#include "simt/ptx_translate.h"

static Value compare_element(Ptx *ptx, const PtxType *type, unsigned element) {
  static const LLVMRealPredicate reals[] = {LLVMRealOEQ, LLVMRealONE, LLVMRealOLT, LLVMRealOLE, LLVMRealOGT,
                                            LLVMRealOGE, LLVMRealUEQ, LLVMRealUNE, LLVMRealULT, LLVMRealULE,
                                            LLVMRealUGT, LLVMRealUGE, LLVMRealORD, LLVMRealUNO};
  static const LLVMIntPredicate integers[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT, LLVMIntSLE, LLVMIntSGT,
                                              LLVMIntSGE, LLVMIntULT, LLVMIntULE, LLVMIntUGT, LLVMIntUGE};
  Value a = ptx_field(ptx, ptx_source(ptx, 1, type), element, type->bits);
  Value b = ptx_field(ptx, ptx_source(ptx, 2, type), element, type->bits);
  if (type->kind == 'f') {
    const int relation = ptx_required_choice(ptx, "eq ne lt le gt ge equ neu ltu leu gtu geu num nan");
    return LLVMBuildFCmp(ptx->ir->builder, reals[relation], ptx_decode(ptx, a, type), ptx_decode(ptx, b, type), "");
  }
  int relation = ptx_required_choice(ptx, "eq ne lt le gt ge lo ls hi hs");
  if (type->kind != 's' && relation >= 2 && relation < 6) relation += 4;
  return ir_compare(ptx->ir, integers[relation], a, b);
}

static Value combined(Ptx *ptx, Value predicate) {
  if (ptx->operand_count < 4) return predicate;
  const LLVMOpcode opcode = (LLVMOpcode[]){LLVMAnd, LLVMOr, LLVMXor}[ptx_required_choice(ptx, "and or xor")];
  return ir_op(ptx->ir, opcode, predicate, ptx_predicate(ptx, 3));
}

// The second predicate is the opposite of the first or, for a packed type, the upper element's.
static void set_predicates(Ptx *ptx) {
  const PtxType *type = ptx->types[0];
  Value first = compare_element(ptx, type, 0);
  Value second = type->count > 1 ? compare_element(ptx, type, 1) : LLVMBuildNot(ptx->ir->builder, first, "");
  ptx_results(ptx, combined(ptx, first), combined(ptx, second));
}

static void set_value(Ptx *ptx) {
  const Ir *ir = ptx->ir;
  const PtxType *to = ptx->types[0], *from = ptx->types[1];
  Type field = ptx_integer(ptx, to->bits * to->count / from->count);
  const int64_t one = ((INT64_C(1) << to->exponent_bits) / 2 - 1) * (INT64_C(1) << to->fraction_bits);
  Value fields[2];
  for (unsigned i = 0; i < from->count; i++)
    fields[i] = ir_select(ir, combined(ptx, compare_element(ptx, from, i)), ir_int(field, to->kind == 'f' ? one : -1),
                          ir_int(field, 0));
  ptx_result(ptx, ptx_pack(ptx, fields, from->count));
}

static void choose(Ptx *ptx, Value condition) {
  ptx_result(ptx, ir_select(ptx->ir, condition, ptx_source(ptx, 1, ptx->types[0]), ptx_source(ptx, 2, ptx->types[0])));
}

static void select_by_predicate(Ptx *ptx) {
  choose(ptx, ptx_predicate(ptx, 3));
}

static void select_by_sign(Ptx *ptx) {
  Value sign = ptx_source(ptx, 3, ptx->types[1]);
  if (ptx->types[1]->kind == 's') {
    choose(ptx, ir_compare_int(ptx->ir, LLVMIntSGE, sign, 0));
    return;
  }
  sign = ptx_decode(ptx, sign, ptx->types[1]);
  choose(ptx, LLVMBuildFCmp(ptx->ir->builder, LLVMRealOGE, sign, ir_real(LLVMTypeOf(sign), 0), ""));
}

const PtxInstruction PTX_COMPARISONS[] = {
    {"setp", "busfx", 3, 4, .translate = set_predicates},
    {"set", "usfx busfx", 3, 4, .translate = set_value},
    {"selp", "busf", 4, 4, .translate = select_by_predicate},
    {"slct", "busf sf", 4, 4, .translate = select_by_sign},
    {0},
};
