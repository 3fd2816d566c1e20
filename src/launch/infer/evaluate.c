// Works out index arithmetic without running the kernel. Numbers are taken to be small, so widths do not matter.
#include "launch/infer/guess.h"

#include "simt/dialect.h"

enum { MOST_STEPS = 400, ASSUMED_LANES = 32 };

typedef struct Evaluation {
  const Kernel *kernel;
  const Guess *guess;
  const Position *position;
  unsigned steps, depth;
  Value phis[MOST_STEPS]; // those being evaluated
} Evaluation;

static bool compute(Evaluation *evaluation, Value value, int64_t *result);

static int64_t exact_value(const Evaluation *evaluation, unsigned cause) {
  if (cause >= CAUSE_SLOT) return evaluation->guess->values[cause - CAUSE_SLOT];
  if (cause >= CAUSE_GRID_SIZE) return evaluation->guess->grid[cause % AXES];
  if (cause >= CAUSE_BLOCK_SIZE) return evaluation->guess->block[cause % AXES];
  return (cause >= CAUSE_BLOCK ? evaluation->position->block : evaluation->position->thread)[cause % AXES];
}

// A loop's way back leads to the phi itself and fails, which leaves the way in.
static bool compute_phi(Evaluation *evaluation, Value phi, int64_t *result) {
  for (unsigned i = 0; i < evaluation->depth; i++)
    if (evaluation->phis[i] == phi) return false;
  evaluation->phis[evaluation->depth++] = phi;
  bool known = false;
  for (unsigned i = 0; i < LLVMCountIncoming(phi) && !known; i++)
    known = compute(evaluation, LLVMGetIncomingValue(phi, i), result);
  evaluation->depth--;
  return known;
}

static bool compare(LLVMIntPredicate predicate, int64_t left, int64_t right) {
  switch (predicate) {
  case LLVMIntEQ: return left == right;
  case LLVMIntNE: return left != right;
  case LLVMIntULT:
  case LLVMIntSLT: return left < right;
  case LLVMIntULE:
  case LLVMIntSLE: return left <= right;
  case LLVMIntUGT:
  case LLVMIntSGT: return left > right;
  default: return left >= right;
  }
}

static bool combine(Value value, int64_t left, int64_t right, int64_t *result) {
  const uint64_t a = (uint64_t)left, b = (uint64_t)right;
  const char *callee = ir_callee_name(value);
  switch (ir_opcode(value)) {
  case LLVMAdd: *result = (int64_t)(a + b); return true;
  case LLVMSub: *result = (int64_t)(a - b); return true;
  case LLVMMul: *result = (int64_t)(a * b); return true;
  case LLVMAnd: *result = (int64_t)(a & b); return true;
  case LLVMOr: *result = (int64_t)(a | b); return true;
  case LLVMXor: *result = (int64_t)(a ^ b); return true;
  case LLVMShl: *result = (int64_t)(a << b % 64); return true;
  case LLVMLShr:
  case LLVMAShr: *result = left >> b % 64; return true;
  case LLVMUDiv:
  case LLVMSDiv: *result = right > 0 ? left / right : 0; return right > 0;
  case LLVMURem:
  case LLVMSRem: *result = right > 0 ? left % right : 0; return right > 0;
  case LLVMICmp: *result = compare(LLVMGetICmpPredicate(value), left, right); return true;
  default:
    *result = g_pattern_match_simple("llvm.?min.*", callee) ? MIN(left, right) : MAX(left, right);
    return g_pattern_match_simple("llvm.?min.*", callee) || g_pattern_match_simple("llvm.?max.*", callee);
  }
}

static bool compute(Evaluation *evaluation, Value value, int64_t *result) {
  if (ir_kind(value) != LLVMIntegerTypeKind || ++evaluation->steps >= MOST_STEPS) return false;
  if (ir_constant(value, result)) return true;
  const unsigned exact = GPOINTER_TO_UINT(g_hash_table_lookup(evaluation->kernel->exact, value));
  *result = exact ? exact_value(evaluation, exact - 1) : ASSUMED_LANES;
  if (exact || dialect_primitive(value) == PRIMITIVE_WARP_SIZE) return true;
  if (!LLVMIsAInstruction(value)) return false;
  if (LLVMIsAPHINode(value)) return compute_phi(evaluation, value, result);
  if (LLVMIsACastInst(value)) return compute(evaluation, LLVMGetOperand(value, 0), result);
  int64_t left = 0, right = 0;
  if (LLVMGetNumOperands(value) < 2 || !compute(evaluation, LLVMGetOperand(value, 0), &left)) return false;
  if (LLVMIsASelectInst(value)) return compute(evaluation, LLVMGetOperand(value, left ? 1 : 2), result);
  return compute(evaluation, LLVMGetOperand(value, 1), &right) && combine(value, left, right, result);
}

bool evaluate(const Kernel *kernel, const Guess *guess, const Position *position, Value value, int64_t *result) {
  Evaluation evaluation = {kernel, guess, position, 0, 0, {0}};
  return compute(&evaluation, value, result);
}

int64_t evaluate_slope(const Kernel *kernel, const Guess *guess, unsigned cause, Value value) {
  static const int64_t AT[] = {0, 1, 1023};
  int64_t results[G_N_ELEMENTS(AT)];
  for (size_t i = 0; i < G_N_ELEMENTS(AT); i++) {
    Position position = {0};
    (cause >= CAUSE_BLOCK ? position.block : position.thread)[cause % AXES] = AT[i];
    if (!evaluate(kernel, guess, &position, value, &results[i]) || results[i] != (int32_t)results[i]) return 0;
  }
  const int64_t slope = results[1] - results[0];
  return results[2] - results[0] == slope * AT[2] ? slope : 0;
}
