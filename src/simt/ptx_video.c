// PTX's video instructions: an operation on parts of registers, computed at 64 bits, then a second one or a merge.
#include "simt/ptx_translate.h"

#include <string.h>

typedef enum Operation {
  ADD,
  SUBTRACT,
  AVERAGE,
  DISTANCE,
  SMALLER,
  LARGER,
  COMPARE,
  SHIFT_LEFT,
  SHIFT_RIGHT
} Operation;

enum { OPERATION_MASK = 15, TWO = 2 << 4, FOUR = 4 << 4 };

// A comparison has no type for its result, which is unsigned.
static bool is_signed(const Ptx *ptx, unsigned operand) {
  if ((ptx->variant & OPERATION_MASK) != COMPARE) return ptx->types[operand]->kind == 's';
  return operand && ptx->types[operand - 1]->kind == 's';
}

static Value operate(Ptx *ptx, Operation operation, Value a, Value b) {
  static const LLVMIntPredicate relations[] = {LLVMIntEQ, LLVMIntNE, LLVMIntSLT, LLVMIntSLE, LLVMIntSGT, LLVMIntSGE};
  const Ir *ir = ptx->ir;
  switch (operation) {
  case ADD: return ir_op(ir, LLVMAdd, a, b);
  case SUBTRACT: return ir_op(ir, LLVMSub, a, b);
  case AVERAGE: { // a half rounds away from zero
    Value sum = ir_op(ir, LLVMAdd, a, b);
    sum = ir_op(ir, LLVMAdd, sum, ir_resize(ir, ir_compare_int(ir, LLVMIntSGE, sum, 0), LLVMTypeOf(sum)));
    return ir_op_int(ir, LLVMAShr, sum, 1);
  }
  case DISTANCE: return ir_simple_intrinsic(ir, "llvm.abs", VALUES(ir_op(ir, LLVMSub, a, b), ir_int(ir->i1, 0)));
  case SMALLER: return ir_simple_intrinsic(ir, "llvm.smin", VALUES(a, b));
  case LARGER: return ir_simple_intrinsic(ir, "llvm.smax", VALUES(a, b));
  case COMPARE:
    return ir_resize(ir, ir_compare(ir, relations[ptx_required_choice(ptx, "eq ne lt le gt ge")], a, b), LLVMTypeOf(a));
  default:
    b = ptx_required_choice(ptx, "wrap clamp") ? operate(ptx, SMALLER, b, ir_int(LLVMTypeOf(b), 32))
                                               : ir_op_int(ir, LLVMAnd, b, 31);
    return ir_op(ir, operation == SHIFT_LEFT ? LLVMShl : LLVMAShr, a, b);
  }
}

// An operand, and the part of it that a selector such as .b2 or .h1 names.
typedef struct Part {
  PtxOperand whole;
  unsigned index, bits;
} Part;

static Part find_part(Ptx *ptx, unsigned operand) {
  Part part = {*ptx_operand(ptx, operand), 0, 32};
  const char *selector = part.whole.selector;
  if (!selector || !g_regex_match_simple("^(b[0-3]|h[01])$", selector, 0, 0)) return part;
  part.whole.selector = NULL;
  part.index = (unsigned)(selector[1] - '0');
  part.bits = selector[0] == 'b' ? 8 : 16;
  return part;
}

static Value read_part(Ptx *ptx, unsigned operand) {
  const Part part = find_part(ptx, operand);
  Value field = ptx_field(ptx, ptx_read(ptx, &part.whole, ptx_type("b32")), part.index, part.bits);
  return ptx_extend(ptx, field, 64, is_signed(ptx, operand));
}

static void scalar(Ptx *ptx) {
  const Part result = find_part(ptx, 0);
  Value value = operate(ptx, (Operation)ptx->variant, read_part(ptx, 1), read_part(ptx, 2));
  if (ptx_has(ptx, "sat")) value = ptx_saturate(ptx, value, result.bits, is_signed(ptx, 0));
  const int second = ptx_choice(ptx, "add min max");
  if (second >= 0)
    value = operate(ptx, (Operation[]){ADD, SMALLER, LARGER}[second], value,
                    ptx_extend(ptx, ptx_word(ptx, 3), 64, is_signed(ptx, 0)));
  Value fields[4];
  for (unsigned i = 0; i < 32 / result.bits; i++)
    fields[i] = i == result.index ? ptx_extend(ptx, value, result.bits, false)
                                  : ptx_field(ptx, ptx_word(ptx, 3), i, result.bits);
  ptx_write(ptx, &result.whole, ptx_pack(ptx, fields, 32 / result.bits), false);
}

// The digits of a selector such as .b3210, highest first, or `otherwise`.
static const char *take_digits(Ptx *ptx, PtxOperand *operand, unsigned count, const char *otherwise) {
  const char *selector = operand->selector;
  operand->selector = NULL;
  if (!selector) return otherwise;
  if (g_regex_match_simple(count == 4 ? "^b[0-7]{1,4}$" : "^h[0-3]{1,2}$", selector, 0, 0)) return selector + 1;
  ptx_fail(ptx, "because of the selector .%s", selector);
  return otherwise;
}

static void simd(Ptx *ptx) {
  const unsigned count = (unsigned)ptx->variant >> 4, bits = 32 / count;
  const char *low = count == 4 ? "3210" : "10", *high = count == 4 ? "7654" : "32";
  PtxOperand d = *ptx_operand(ptx, 0), a = *ptx_operand(ptx, 1), b = *ptx_operand(ptx, 2);
  const char *written = take_digits(ptx, &d, count, low);
  const char *picks[] = {take_digits(ptx, &a, count, low), take_digits(ptx, &b, count, high)};
  if (strlen(picks[0]) != count || strlen(picks[1]) != count) {
    ptx_fail(ptx, "a selector must name %u parts", count);
    return;
  }
  Value both = ptx_pack(ptx, VALUES(ptx_read(ptx, &a, ptx_type("b32")), ptx_read(ptx, &b, ptx_type("b32"))));
  Value rest = ptx_word(ptx, 3), sum = rest, fields[4];
  for (unsigned i = 0; i < count; i++) {
    fields[i] = ptx_field(ptx, rest, i, bits);
    if (!strchr(written, (int)('0' + i))) continue;
    Value sources[2];
    for (unsigned k = 0; k < 2; k++)
      sources[k] =
          ptx_extend(ptx, ptx_field(ptx, both, picks[k][count - 1 - i] - '0', bits), 32, is_signed(ptx, k + 1));
    Value value = operate(ptx, (Operation)(ptx->variant & OPERATION_MASK), sources[0], sources[1]);
    if (ptx_has(ptx, "sat")) value = ptx_saturate(ptx, value, bits, is_signed(ptx, 0));
    sum = ir_op(ptx->ir, LLVMAdd, sum, value);
    fields[i] = ptx_extend(ptx, value, bits, false);
  }
  ptx_write(ptx, &d, ptx_has(ptx, "add") ? sum : ptx_pack(ptx, fields, count), false);
}

const PtxInstruction PTX_VIDEO[] = {
    {"vadd", "us us us", 3, 4, .translate = scalar, .variant = ADD},
    {"vsub", "us us us", 3, 4, .translate = scalar, .variant = SUBTRACT},
    {"vabsdiff", "us us us", 3, 4, .translate = scalar, .variant = DISTANCE},
    {"vmin", "us us us", 3, 4, .translate = scalar, .variant = SMALLER},
    {"vmax", "us us us", 3, 4, .translate = scalar, .variant = LARGER},
    {"vshl", "us us u", 3, 4, .translate = scalar, .variant = SHIFT_LEFT},
    {"vshr", "us us u", 3, 4, .translate = scalar, .variant = SHIFT_RIGHT},
    {"vset", "us us", 3, 4, .translate = scalar, .variant = COMPARE},
    {"vadd2", "us us us", 4, 4, .translate = simd, .variant = TWO | ADD},
    {"vsub2", "us us us", 4, 4, .translate = simd, .variant = TWO | SUBTRACT},
    {"vavrg2", "us us us", 4, 4, .translate = simd, .variant = TWO | AVERAGE},
    {"vabsdiff2", "us us us", 4, 4, .translate = simd, .variant = TWO | DISTANCE},
    {"vmin2", "us us us", 4, 4, .translate = simd, .variant = TWO | SMALLER},
    {"vmax2", "us us us", 4, 4, .translate = simd, .variant = TWO | LARGER},
    {"vset2", "us us", 4, 4, .translate = simd, .variant = TWO | COMPARE},
    {"vadd4", "us us us", 4, 4, .translate = simd, .variant = FOUR | ADD},
    {"vsub4", "us us us", 4, 4, .translate = simd, .variant = FOUR | SUBTRACT},
    {"vavrg4", "us us us", 4, 4, .translate = simd, .variant = FOUR | AVERAGE},
    {"vabsdiff4", "us us us", 4, 4, .translate = simd, .variant = FOUR | DISTANCE},
    {"vmin4", "us us us", 4, 4, .translate = simd, .variant = FOUR | SMALLER},
    {"vmax4", "us us us", 4, 4, .translate = simd, .variant = FOUR | LARGER},
    {"vset4", "us us", 4, 4, .translate = simd, .variant = FOUR | COMPARE},
    {0},
};
