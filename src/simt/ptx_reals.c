// PTX's floating arithmetic, in every format. An approximate instruction gives the accurate result, which is within its
// stated error.
#include "simt/ptx_translate.h"

#include <math.h>

static Value constant_like(Value real, double value) {
  return ir_real(LLVMTypeOf(real), value);
}

// Only floats and doubles can be rounded in a direction.
static int take_rounding(Ptx *ptx) {
  return ptx_choice(ptx, ptx->types[0]->bits >= 32 ? PTX_ROUNDINGS : "rn");
}

static Value call_rounded(const Ptx *ptx, const char *stem, int rounding, const Value *sources, unsigned count) {
  const Ir *ir = ptx->ir;
  Type type = LLVMTypeOf(sources[0]);
  g_autofree char *name = g_strconcat(DIALECT_HOST_PREFIX "rounded_", stem, type == ir->f32 ? "f" : "", NULL);
  Value arguments[4] = {ir_int(ir->i32, rounding)};
  for (unsigned i = 0; i < count; i++) arguments[i + 1] = sources[i];
  return ir_call(ir, name, type, arguments, count + 1);
}

static Value multiply_add(Ptx *ptx, const Value *sources) {
  const Ir *ir = ptx->ir;
  const int rounding = take_rounding(ptx);
  if (rounding > PTX_NEAREST) return call_rounded(ptx, "fma", rounding, sources, 3);
  if (ptx->types[0]->bits >= 32) return ir_simple_intrinsic(ir, "llvm.fma", VALUES(sources[0], sources[1], sources[2]));
  Value wide[3];
  for (int i = 0; i < 3; i++) wide[i] = LLVMBuildFPExt(ir->builder, sources[i], ir->f64, "");
  return ptx_sticky_sum(ptx, ir_op(ir, LLVMFMul, wide[0], wide[1]), wide[2]);
}

// A float has over twice the digits of the narrow formats, so rounding to it first changes no sum or product.
static Value arithmetic(Ptx *ptx, const Value *sources) {
  const LLVMOpcode opcode = (LLVMOpcode)ptx->variant;
  const int rounding = take_rounding(ptx);
  Value a = sources[0], b = sources[1];
  if (rounding > PTX_NEAREST && opcode == LLVMFMul) // plus the zero that leaves a zero product's sign alone
    return multiply_add(ptx, (Value[]){a, b, constant_like(a, rounding == PTX_DOWN ? 0.0 : -0.0)});
  if (rounding > PTX_NEAREST) return multiply_add(ptx, (Value[]){b, constant_like(b, opcode == LLVMFSub ? -1 : 1), a});
  Value result = ir_op(ptx->ir, opcode, a, b);
  if (rounding < 0 && ptx->types[0]->bits >= 32 && LLVMIsAInstruction(result))
    LLVMSetFastMathFlags(result, LLVMFastMathAllowContract);
  return result;
}

static Value absolute(Ptx *ptx, const Value *sources) {
  return ir_simple_intrinsic(ptx->ir, "llvm.fabs", VALUES(sources[0]));
}

static Value negate(Ptx *ptx, const Value *sources) {
  return LLVMBuildFNeg(ptx->ir->builder, sources[0], "");
}

static Value quotient(Ptx *ptx, Value dividend, Value divisor) {
  const int rounding = take_rounding(ptx);
  if (rounding > PTX_NEAREST) return call_rounded(ptx, "divide", rounding, VALUES(dividend, divisor));
  if (rounding < 0) ptx_required_choice(ptx, "approx full");
  return ir_op(ptx->ir, LLVMFDiv, dividend, divisor);
}

// The approximation multiplies by a reciprocal, which for a huge divisor is flushed to zero.
static Value divide(Ptx *ptx, const Value *sources) {
  const Ir *ir = ptx->ir;
  Value divisor = sources[1];
  if (ptx_has(ptx, "approx")) {
    Value huge = LLVMBuildFCmp(ir->builder, LLVMRealOGT, absolute(ptx, &divisor), constant_like(divisor, 0x1p126), "");
    divisor = ir_select(ir, huge, ir_op(ir, LLVMFMul, divisor, constant_like(divisor, INFINITY)), divisor);
  }
  return quotient(ptx, sources[0], divisor);
}

static Value reciprocal(Ptx *ptx, const Value *sources) {
  return quotient(ptx, constant_like(sources[0], 1), sources[0]);
}

static Value square_root(Ptx *ptx, const Value *sources) {
  const int rounding = take_rounding(ptx);
  if (rounding > PTX_NEAREST) return call_rounded(ptx, "sqrt", rounding, sources, 1);
  if (rounding < 0) ptx_required_choice(ptx, "approx");
  return ir_simple_intrinsic(ptx->ir, "llvm.sqrt", VALUES(sources[0]));
}

static Value reciprocal_root(Ptx *ptx, const Value *sources) {
  return reciprocal(ptx, (Value[]){square_root(ptx, sources)});
}

enum { SINE, COSINE, LOGARITHM, POWER, HYPERBOLIC_TANGENT };

static Value transcendental(Ptx *ptx, const Value *sources) {
  static const char *const stems[] = {"sin", "cos", "log2", "exp2", "tanh"};
  return build_math_call(ptx->ir, stems[ptx->variant], VALUES(sources[0]));
}

static Value with_sign(const Ir *ir, Value magnitude, Value sign) {
  return ir_simple_intrinsic(ir, "llvm.copysign", VALUES(magnitude, sign));
}

static Value copy_sign(Ptx *ptx, const Value *sources) {
  return with_sign(ptx->ir, sources[1], sources[0]);
}

static Value extreme(Ptx *ptx, const Value *sources) {
  static const char *const names[2][2] = {{"llvm.minimumnum", "llvm.maximumnum"}, {"llvm.minimum", "llvm.maximum"}};
  const Ir *ir = ptx->ir;
  const char *name = names[ptx_has(ptx, "NaN")][ptx->variant];
  if (!ptx_has(ptx, "xorsign") || !ptx_has(ptx, "abs"))
    return ir_simple_intrinsic(ir, name, VALUES(sources[0], sources[1]));
  Value signs = ir_op(ir, LLVMXor, ir_to_bits(ir, sources[0]), ir_to_bits(ir, sources[1]));
  Value magnitude = ir_simple_intrinsic(ir, name, VALUES(absolute(ptx, sources), absolute(ptx, sources + 1)));
  return with_sign(ir, magnitude, ir_from_bits(ir, signs, LLVMTypeOf(magnitude)));
}

// PTX counts zero as normal.
static void test_class(Ptx *ptx) {
  enum { NAN_CLASS = 0x3, INFINITE = 0x204, NORMAL = 0x168, SUBNORMAL = 0x90, FINITE = NORMAL | SUBNORMAL }; // LLVM's
  static const int classes[] = {FINITE, INFINITE, FINITE | INFINITE, NAN_CLASS, NORMAL, SUBNORMAL};
  const int wanted = classes[ptx_required_choice(ptx, "finite infinite number notanumber normal subnormal")];
  Value real = ptx_decode(ptx, ptx_source(ptx, 1, ptx->types[0]), ptx->types[0]);
  ptx_result(ptx, ir_simple_intrinsic(ptx->ir, "llvm.is.fpclass", VALUES(real, ir_int(ptx->ir->i32, wanted))));
}

const PtxInstruction PTX_REALS[] = {
    {"add", "f", 3, 3, .compute = arithmetic, .variant = LLVMFAdd},
    {"sub", "f", 3, 3, .compute = arithmetic, .variant = LLVMFSub},
    {"mul", "f", 3, 3, .compute = arithmetic, .variant = LLVMFMul},
    {"fma", "f", 4, 4, .compute = multiply_add},
    {"mad", "f", 4, 4, .compute = multiply_add},
    {"div", "f", 3, 3, .compute = divide},
    {"rcp", "f", 2, 2, .compute = reciprocal},
    {"sqrt", "f", 2, 2, .compute = square_root},
    {"rsqrt.approx", "f", 2, 2, .compute = reciprocal_root},
    {"sin.approx", "f", 2, 2, .compute = transcendental, .variant = SINE},
    {"cos.approx", "f", 2, 2, .compute = transcendental, .variant = COSINE},
    {"lg2.approx", "f", 2, 2, .compute = transcendental, .variant = LOGARITHM},
    {"ex2.approx", "f", 2, 2, .compute = transcendental, .variant = POWER},
    {"tanh.approx", "f", 2, 2, .compute = transcendental, .variant = HYPERBOLIC_TANGENT},
    {"abs", "f", 2, 2, .compute = absolute},
    {"neg", "f", 2, 2, .compute = negate},
    {"copysign", "f", 3, 3, .compute = copy_sign},
    {"min", "f", 3, 3, .compute = extreme},
    {"max", "f", 3, 3, .compute = extreme, .variant = true},
    {"testp", "f", 2, 2, .translate = test_class},
    {0},
};
