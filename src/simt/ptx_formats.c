// PTX's floating formats. Those narrower than a float are computed as floats or doubles and rounded once, here.
#include "simt/ptx_translate.h"

#include <math.h>

static int64_t bias(const PtxType *type) {
  return (INT64_C(1) << (type->exponent_bits - 1)) - 1;
}

static int64_t sign_bit(const PtxType *type) {
  return (int64_t)(UINT64_C(1) << (type->bits - 1));
}

// e4m3 spends the highest exponent on numbers, and has one NaN.
static bool has_infinity(const PtxType *type) {
  return type->exponent_bits != 4;
}

static Value is_nan(const Ir *ir, Value real) {
  return LLVMBuildFCmp(ir->builder, LLVMRealUNO, real, real, "");
}

static Value compare_real(const Ir *ir, LLVMRealPredicate predicate, Value real, double other) {
  return LLVMBuildFCmp(ir->builder, predicate, real, ir_real(LLVMTypeOf(real), other), "");
}

// A conversion flushes only its side that is a float.
static Value flushed(Ptx *ptx, Value bits, const PtxType *type) {
  const Ir *ir = ptx->ir;
  const bool converts = g_str_equal(ptx->statement->opcode, "cvt");
  if (!ptx_has(ptx, "ftz") || (converts && type->bits != 32)) return bits;
  const int64_t exponents = (2 * bias(type) + 1) << (type->bits - 1 - type->exponent_bits);
  Value subnormal = ir_compare_int(ir, LLVMIntEQ, ir_op_int(ir, LLVMAnd, bits, exponents), 0);
  return ir_select(ir, subnormal, ir_op_int(ir, LLVMAnd, bits, sign_bit(type)), bits);
}

static Value widen_half(const Ir *ir, Value bits) {
  return LLVMBuildFPExt(ir->builder, ir_from_bits(ir, bits, LLVMHalfTypeInContext(ir->context)), ir->f32, "");
}

Value ptx_decode(Ptx *ptx, Value bits, const PtxType *type) {
  const Ir *ir = ptx->ir;
  bits = flushed(ptx, bits, type);
  if (type->bits == 64) return ir_from_bits(ir, bits, ir->f64);
  if (type->exponent_bits == 8) {
    bits = ir_op_int(ir, LLVMShl, ir_resize(ir, bits, ir->i32), 32 - type->bits);
    return ir_from_bits(ir, ir_op_int(ir, LLVMAnd, bits, -(INT64_C(1) << (23 - type->fraction_bits))), ir->f32);
  }
  Value half = ir_op_int(ir, LLVMShl, ptx_extend(ptx, bits, 16, true), 10 - type->fraction_bits);
  if (has_infinity(type)) return widen_half(ir, half);
  Value real = ir_op(ir, LLVMFMul, widen_half(ir, ir_op_int(ir, LLVMAnd, half, 0xbfff)), ir_real(ir->f32, 256));
  return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, ir_op_int(ir, LLVMAnd, bits, 0x7f), 0x7f), ir_real(ir->f32, NAN),
                   real);
}

Value ptx_round_to_whole(const Ptx *ptx, Value real, PtxRounding rounding) {
  static const char *const names[] = {"llvm.roundeven", "llvm.trunc", "llvm.ceil", "llvm.floor", "llvm.round"};
  return ir_simple_intrinsic(ptx->ir, names[rounding], VALUES(real));
}

Value ptx_sticky_sum(const Ptx *ptx, Value left, Value right) {
  const Ir *ir = ptx->ir;
  Value sum = ir_op(ir, LLVMFAdd, left, right), right_part = ir_op(ir, LLVMFSub, sum, left);
  Value lost = ir_op(ir, LLVMFAdd, ir_op(ir, LLVMFSub, left, ir_op(ir, LLVMFSub, sum, right_part)),
                     ir_op(ir, LLVMFSub, right, right_part));
  Value bits = ir_to_bits(ir, sum);
  Value truncated =
      ir_op(ir, LLVMAdd, bits, ir_op_int(ir, LLVMAShr, ir_op(ir, LLVMXor, bits, ir_to_bits(ir, lost)), 63));
  return ir_select(ir, compare_real(ir, LLVMRealONE, lost, 0),
                   ir_from_bits(ir, ir_op_int(ir, LLVMOr, truncated, 1), ir->f64), sum);
}

// The bits of a double's magnitude in a format whose exponent has no upper limit: scales it so that the last place is
// 1, and rounds. A fraction that rounds up to 2 carries into the exponent by itself.
static Value rounded_magnitude(const Ptx *ptx, Value real, const PtxType *type, PtxRounding rounding) {
  const Ir *ir = ptx->ir;
  const int64_t lowest = 1023 + 1 - bias(type);
  Value exponent = ir_op_int(ir, LLVMAnd, ir_op_int(ir, LLVMLShr, ir_to_bits(ir, real), 52), 0x7ff);
  exponent = ir_simple_intrinsic(ir, "llvm.umax", VALUES(exponent, ir_int(ir->i64, lowest)));
  Value scale = ir_op(ir, LLVMSub, ir_int(ir->i64, 2 * 1023 + type->fraction_bits), exponent);
  Value scaled = ir_op(ir, LLVMFMul, real, ir_from_bits(ir, ir_op_int(ir, LLVMShl, scale, 52), ir->f64));
  Value whole = ir_simple_intrinsic(ir, "llvm.fabs", VALUES(ptx_round_to_whole(ptx, scaled, rounding)));
  whole = ir_intrinsic(ir, "llvm.fptosi.sat", (Type[]){ir->i32, ir->f64}, 2, VALUES(whole));
  exponent = ir_op_int(ir, LLVMShl, ir_op_int(ir, LLVMSub, exponent, lowest), type->fraction_bits);
  return ir_op(ir, LLVMAdd, exponent, ir_resize(ir, whole, ir->i64));
}

static Value narrow(const Ptx *ptx, Value real, const PtxType *type, PtxRounding rounding, bool stays_finite) {
  const Ir *ir = ptx->ir;
  real = LLVMBuildFPCast(ir->builder, real, ir->f64, "");
  const int64_t beyond = has_infinity(type) ? (2 * bias(type) + 1) << type->fraction_bits : 0x7f;
  Value negative = ir_compare_int(ir, LLVMIntSLT, ir_to_bits(ir, real), 0);
  Value may_overflow = rounding == PTX_UP     ? LLVMBuildNot(ir->builder, negative, "")
                       : rounding == PTX_DOWN ? negative
                                              : ir_int(ir->i1, rounding != PTX_TO_ZERO);
  Value infinite = compare_real(ir, LLVMRealOEQ, ir_simple_intrinsic(ir, "llvm.fabs", VALUES(real)), INFINITY);
  may_overflow = stays_finite ? ir_int(ir->i1, 0) : ir_op(ir, LLVMOr, may_overflow, infinite);
  Value limit = ir_select(ir, may_overflow, ir_int(ir->i64, beyond), ir_int(ir->i64, beyond - 1));
  Value bits = ir_simple_intrinsic(ir, "llvm.umin", VALUES(rounded_magnitude(ptx, real, type, rounding), limit));
  const unsigned unused = type->bits - 1 - type->exponent_bits - type->fraction_bits;
  bits = ir_op_int(ir, LLVMShl, ptx_extend(ptx, bits, type->bits, false), unused);
  return ir_select(ir, negative, ir_op_int(ir, LLVMOr, bits, sign_bit(type)), bits);
}

// The commonest conversions, in fewer steps than narrow() takes. NULL for any other.
static Value narrow_to_nearest(const Ptx *ptx, Value real, const PtxType *type) {
  const Ir *ir = ptx->ir;
  if (type->bits != 16 || LLVMTypeOf(real) != ir->f32) return NULL;
  if (type->exponent_bits == 5)
    return ir_to_bits(ir, LLVMBuildFPTrunc(ir->builder, real, LLVMHalfTypeInContext(ir->context), ""));
  Value bits = ir_to_bits(ir, real), odd = ir_op_int(ir, LLVMAnd, ir_op_int(ir, LLVMLShr, bits, 16), 1);
  return ptx_field(ptx, ir_op(ir, LLVMAdd, ir_op_int(ir, LLVMAdd, bits, 0x7fff), odd), 1, 16);
}

Value ptx_encode(Ptx *ptx, Value real, const PtxType *type, PtxRounding rounding) {
  const Ir *ir = ptx->ir;
  Type from = LLVMTypeOf(real), to = type->bits == 64 ? ir->f64 : ir->f32;
  if (ptx_has(ptx, "sat")) {
    real = ir_select(ir, compare_real(ir, LLVMRealOGT, real, 1), ir_real(from, 1), real);
    real = ir_select(ir, compare_real(ir, LLVMRealOGT, real, 0), real, ir_real(from, 0));
  }
  if (ptx_has(ptx, "relu")) real = ir_select(ir, compare_real(ir, LLVMRealOLE, real, 0), ir_real(from, 0), real);
  if (type->fraction_bits >= 23 && (rounding == PTX_NEAREST || ir_bits(ir, from) <= type->bits))
    return flushed(ptx, ir_to_bits(ir, LLVMBuildFPCast(ir->builder, real, to, "")), type);
  const bool stays_finite = ptx_has(ptx, "satfinite");
  Value bits = rounding == PTX_NEAREST && !stays_finite ? narrow_to_nearest(ptx, real, type) : NULL;
  if (!bits) bits = narrow(ptx, real, type, rounding, stays_finite);
  return flushed(ptx, ir_select(ir, is_nan(ir, real), ir_int(LLVMTypeOf(bits), sign_bit(type) - 1), bits), type);
}
