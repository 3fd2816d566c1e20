// PTX's cvt.
#include "simt/ptx_translate.h"

#define WHOLE_ROUNDINGS "rni rzi rpi rmi"

static void write_integer(Ptx *ptx, Value value) {
  const PtxType *to = ptx->types[0];
  ptx_write(ptx, ptx_operand(ptx, 0), ptx_extend(ptx, value, to->bits, false), to->kind == 's');
}

static void integer_to_integer(Ptx *ptx) {
  const PtxType *to = ptx->types[0], *from = ptx->types[1];
  const bool saturates = ptx_has(ptx, "sat");
  const unsigned bits = MAX(to->bits, from->bits) * (saturates ? 2 : 1);
  Value value = ptx_extend(ptx, ptx_source(ptx, 1, from), bits, from->kind == 's');
  write_integer(ptx, saturates ? ptx_saturate(ptx, value, to->bits, to->kind == 's') : value);
}

static void real_to_integer(Ptx *ptx) {
  const Ir *ir = ptx->ir;
  const PtxType *to = ptx->types[0], *from = ptx->types[1];
  ptx_allow(ptx, "sat"); // it always does
  Value real = ptx_decode(ptx, ptx_source(ptx, 1, from), from);
  real = ptx_round_to_whole(ptx, real, (PtxRounding)ptx_required_choice(ptx, WHOLE_ROUNDINGS));
  if (to->bits >= 32) {
    write_integer(ptx,
                  build_saturating_conversion(ptx->compilation, real, ptx_integer(ptx, to->bits), to->kind == 's'));
    return;
  }
  Value value = build_saturating_conversion(ptx->compilation, real, ir->i32, true);
  Value of_nan = ir_int(ir->i32, from->bits == 64 ? INT64_C(1) << (to->bits - 1) : 0);
  write_integer(ptx, ir_select(ir, LLVMBuildFCmp(ir->builder, LLVMRealUNO, real, real, ""), of_nan,
                               ptx_saturate(ptx, value, to->bits, to->kind == 's')));
}

static Value as_real(const Ir *ir, Value integer, Type type, bool is_signed) {
  return LLVMBuildCast(ir->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, integer, type, "");
}

// A value that ptx_encode() rounds as it would the integer itself.
static Value real_for_rounding(const Ptx *ptx, Value integer, PtxRounding rounding) {
  const Ir *ir = ptx->ir;
  const PtxType *to = ptx->types[0], *from = ptx->types[1];
  const bool is_signed = from->kind == 's';
  if (to->bits >= 32 && rounding == PTX_NEAREST)
    return as_real(ir, integer, to->bits == 64 ? ir->f64 : ir->f32, is_signed);
  if (from->bits < 64) return as_real(ir, integer, from->bits < 32 ? ir->f32 : ir->f64, is_signed);
  Value low = as_real(ir, ptx_field(ptx, integer, 0, 32), ir->f64, false);
  Value high = as_real(ir, ptx_field(ptx, integer, 1, 32), ir->f64, is_signed), scale = ir_real(ir->f64, 0x1p32);
  if (to->bits < 64) return ptx_sticky_sum(ptx, ir_op(ir, LLVMFMul, high, scale), low);
  return ir_call(ir, DIALECT_HOST_PREFIX "rounded_fma", ir->f64, VALUES(ir_int(ir->i32, rounding), high, scale, low));
}

static void integer_to_real(Ptx *ptx) {
  const PtxRounding rounding = (PtxRounding)ptx_required_choice(ptx, PTX_ROUNDINGS);
  Value real = real_for_rounding(ptx, ptx_source(ptx, 1, ptx->types[1]), rounding);
  ptx_result(ptx, ptx_encode(ptx, real, ptx->types[0], rounding));
}

// Of two sources, the first becomes the upper element.
static void real_to_real(Ptx *ptx) {
  const PtxType *to = ptx->types[0], *from = ptx->types[1];
  if (to->count != from->count * (ptx->operand_count - 1)) {
    ptx_fail(ptx, "its operands do not fill the result");
    return;
  }
  const int rounding = ptx_choice(ptx, PTX_ROUNDINGS " rna"), whole = ptx_choice(ptx, WHOLE_ROUNDINGS);
  Value elements[2];
  for (unsigned i = 0; i < to->count; i++) {
    Value source = ptx_source(ptx, from->count > 1 ? 1 : to->count - i, from);
    Value real = ptx_decode(ptx, ptx_field(ptx, source, i % from->count, from->bits), from);
    if (whole >= 0) real = ptx_round_to_whole(ptx, real, (PtxRounding)whole);
    elements[i] = ptx_encode(ptx, real, to, (PtxRounding)MAX(rounding, PTX_NEAREST));
  }
  ptx_result(ptx, ptx_pack(ptx, elements, to->count));
}

static void pack_integers(Ptx *ptx) {
  const Ir *ir = ptx->ir;
  const PtxType *to = ptx->types[0];
  if (to->bits > 16) {
    ptx_fail(ptx, "two of %s do not fit the result", to->name);
    return;
  }
  Value fields[2];
  for (unsigned i = 0; i < 2; i++)
    fields[i] = ptx_extend(ptx, ptx_saturate(ptx, ptx_word(ptx, 2 - i), to->bits, to->kind == 's'), to->bits, false);
  Value packed = ir_resize(ir, ptx_pack(ptx, fields, 2), ir->i32);
  if (to->bits < 16) packed = ir_op(ir, LLVMOr, packed, ir_op_int(ir, LLVMShl, ptx_word(ptx, 3), 2 * to->bits));
  ptx_result(ptx, packed);
}

const PtxInstruction PTX_CONVERSIONS[] = {
    {"cvt.pack.sat", "us s", 3, 3, .translate = pack_integers},
    {"cvt.pack.sat", "us s b", 4, 4, .translate = pack_integers},
    {"cvt", "us us", 2, 2, .translate = integer_to_integer},
    {"cvt", "us f", 2, 2, .translate = real_to_integer},
    {"cvt", "f us", 2, 2, .translate = integer_to_real},
    {"cvt", "fx fx", 2, 3, .translate = real_to_real},
    {0},
};
