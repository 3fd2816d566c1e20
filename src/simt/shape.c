#include "simt/shape.h"

static const Shape VARYING = {0};
static const Shape UNIFORM = {.groups = 1, .rule = RULE_GROUPS};

// What a rule looks at.
typedef struct Operation {
  Shapes *shapes;
  Value instruction;
  LLVMOpcode opcode;
  unsigned lanes, bits; // bits of the result, or of the operands of a comparison
  Shape left, right;
  bool has_constant;
  int64_t constant; // the right operand
} Operation;

Shape shape_of(const Shapes *shapes, Value value) {
  const Shape *known = g_hash_table_lookup(shapes->known, value);
  if (known) return *known;
  Shape shape = UNIFORM;
  int64_t constant = 0;
  if (ir_constant(value, &constant)) shape.aligned = constant ? (unsigned)__builtin_ctzll((uint64_t)constant) : 64;
  return shape;
}

void shape_offset_range(Shape shape, unsigned lanes, int64_t *lowest, int64_t *highest) {
  *lowest = *highest = shape_offset(shape, 0);
  for (unsigned lane = 1; lane < lanes; lane++) {
    *lowest = MIN(*lowest, shape_offset(shape, lane));
    *highest = MAX(*highest, shape_offset(shape, lane));
  }
}

bool points_into_parameters(Value pointer) {
  return LLVMIsAArgument(ir_strip_indexing(pointer));
}

// Offsets wrap as the value does, and are kept sign-extended.
static const int64_t *intern(const Operation *operation, const uint64_t *offsets) {
  int64_t wrapped[MOST_LANES];
  const unsigned spare = 64 - MIN(operation->bits, 64);
  bool any = false;
  for (unsigned lane = 0; lane < operation->lanes; lane++) {
    wrapped[lane] = (int64_t)(offsets[lane] << spare) >> spare;
    any |= wrapped[lane] != 0;
  }
  if (!any) return NULL;
  g_autoptr(GBytes) pattern = g_bytes_new(wrapped, operation->lanes * sizeof *wrapped);
  GBytes *kept = g_hash_table_lookup(operation->shapes->patterns, pattern);
  if (!kept) g_hash_table_add(operation->shapes->patterns, kept = g_bytes_ref(pattern));
  return g_bytes_get_data(kept, NULL);
}

// The fewest groups within each of which the value is the same; 0 if those would be too small.
static unsigned flat_groups(Shape shape, unsigned lanes) {
  if (!shape.groups || shape.guarded) return 0;
  unsigned size = lanes / shape.groups;
  for (unsigned lane = 1; shape.offsets && lane < lanes; lane++)
    if (shape.offsets[lane] != shape.offsets[lane - 1]) size = MIN(size, lane & -lane);
  return size >= SMALLEST_GROUP ? lanes / size : 0;
}

static unsigned flat_alignment(Shape shape, unsigned lanes) {
  uint64_t bits = 0;
  for (unsigned lane = 0; lane < lanes; lane++) bits |= (uint64_t)shape_offset(shape, lane);
  return bits ? MIN(shape.aligned, (unsigned)__builtin_ctzll(bits)) : shape.aligned;
}

// If the offsets only fill low bits that are 0 in the bases, how many bits that is; otherwise -1.
static int disjoint_bits(Shape shape, unsigned lanes, unsigned bits) {
  int64_t lowest = 0, highest = 0;
  shape_offset_range(shape, lanes, &lowest, &highest);
  const unsigned used = highest ? g_bit_storage((gulong)highest) : 0;
  return shape.groups && !shape.guarded && lowest >= 0 && used <= shape.aligned && used < bits ? (int)used : -1;
}

static uint64_t apply(LLVMOpcode opcode, uint64_t left, uint64_t right) {
  switch (opcode) {
  case LLVMSub: return left - right;
  case LLVMMul: return left * right;
  case LLVMShl: return right < 64 ? left << right : 0;
  case LLVMLShr:
  case LLVMAShr: return right < 64 ? left >> right : 0;
  case LLVMAnd: return left & right;
  case LLVMOr: return left | right;
  case LLVMXor: return left ^ right;
  default: return left + right;
  }
}

// Low bits that are 0 in the result, given those of the operands.
static unsigned result_alignment(const Operation *operation, unsigned left, unsigned right) {
  const unsigned shift = operation->has_constant ? (unsigned)MIN((uint64_t)operation->constant, 64) : 0;
  switch (operation->opcode) {
  case LLVMAdd:
  case LLVMSub:
  case LLVMOr:
  case LLVMXor:
  case LLVMURem: return MIN(left, right);
  case LLVMAnd: return MAX(left, right);
  case LLVMMul: return MIN(left + right, 64);
  case LLVMShl: return MIN(left + shift, 64);
  case LLVMLShr:
  case LLVMAShr: return left >= 64 ? left : operation->has_constant && left > shift ? left - shift : 0;
  case LLVMZExt:
  case LLVMSExt:
  case LLVMTrunc:
  case LLVMFreeze: return left;
  default: return 0;
  }
}

static Shape on_bases(const Operation *operation, Rule rule, const uint64_t *offsets) {
  return (Shape){.groups = MAX(operation->left.groups, operation->right.groups),
                 .offsets = offsets ? intern(operation, offsets) : NULL,
                 .aligned = result_alignment(operation, operation->left.aligned, operation->right.aligned),
                 .guarded = operation->left.guarded || operation->right.guarded,
                 .rule = rule};
}

// Sums, differences and constant multiples keep the pattern, whether they wrap or not.
static Shape linear_rule(const Operation *operation) {
  const LLVMOpcode opcode = operation->opcode;
  const bool sums = opcode == LLVMAdd || opcode == LLVMGetElementPtr ||
                    (opcode == LLVMOr && LLVMGetIsDisjoint(operation->instruction));
  const bool scales = (opcode == LLVMMul || opcode == LLVMShl) && operation->has_constant;
  const bool copies = opcode == LLVMTrunc || opcode == LLVMFreeze || opcode == LLVMAddrSpaceCast ||
                      ((opcode == LLVMPtrToInt || opcode == LLVMPtrToAddr) && operation->bits <= 64) ||
                      (opcode == LLVMIntToPtr &&
                       LLVMTypeOf(LLVMGetOperand(operation->instruction, 0)) == operation->shapes->compilation->ir.i64);
  const bool inverts = opcode == LLVMXor && operation->has_constant && operation->constant == -1;
  if (!sums && !scales && !copies && !inverts && opcode != LLVMSub) return VARYING;
  uint64_t offsets[MOST_LANES];
  for (unsigned lane = 0; lane < operation->lanes; lane++) {
    const uint64_t left = (uint64_t)shape_offset(operation->left, lane);
    const uint64_t right = scales ? (uint64_t)operation->constant : (uint64_t)shape_offset(operation->right, lane);
    offsets[lane] = inverts ? -left : apply(sums || copies ? LLVMAdd : opcode, left, right);
  }
  return on_bases(operation, sums ? RULE_SUM : RULE_BASES, offsets);
}

// Where the offsets and the base share no bit, an operation with a constant treats the two apart.
static Shape bitwise_rule(const Operation *operation) {
  const int low_bits = disjoint_bits(operation->left, operation->lanes, operation->bits);
  if (low_bits < 0 || !operation->has_constant) return VARYING;
  const LLVMOpcode opcode = operation->opcode;
  const uint64_t low = (UINT64_C(1) << low_bits) - 1, constant = (uint64_t)operation->constant;
  if ((opcode == LLVMUDiv || opcode == LLVMURem) && operation->constant > 0 && !(constant & low))
    return on_bases(operation, RULE_BASES, opcode == LLVMURem ? (const uint64_t *)operation->left.offsets : NULL);
  const bool shifts = opcode == LLVMLShr || opcode == LLVMAShr;
  if (!shifts && opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor) return VARYING;
  uint64_t offsets[MOST_LANES];
  for (unsigned lane = 0; lane < operation->lanes; lane++)
    offsets[lane] = apply(opcode, (uint64_t)shape_offset(operation->left, lane), constant) & low;
  Shape shape = on_bases(operation, shifts ? RULE_BASES : RULE_HIGH_BITS, offsets);
  const unsigned high_aligned = constant & ~low ? (unsigned)__builtin_ctzll(constant & ~low) : 64;
  if (!shifts) shape.aligned = result_alignment(operation, operation->left.aligned, high_aligned);
  shape.low_bits = (unsigned)low_bits;
  return shape;
}

static Shape extension_rule(const Operation *operation) {
  const unsigned from_bits = LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(operation->instruction, 0)));
  const uint64_t *offsets = (const uint64_t *)operation->left.offsets;
  if (!offsets || disjoint_bits(operation->left, operation->lanes, from_bits) >= 0)
    return on_bases(operation, RULE_BASES, offsets);
  int64_t lowest = 0, highest = 0;
  shape_offset_range(operation->left, operation->lanes, &lowest, &highest);
  if (((uint64_t)highest - (uint64_t)lowest) >> (from_bits - 1)) return VARYING;
  Shape shape = on_bases(operation, RULE_EXTEND, offsets);
  shape.aligned = MIN(shape.aligned, from_bits);
  // Lanes that are known not to be negative cannot lie on the far side of the signed wrap.
  shape.guarded |= operation->opcode == LLVMSExt || !LLVMGetNNeg(operation->instruction);
  return shape;
}

// `tid < 64` is the same for a whole warp: no group straddles a multiple of its own size.
static Shape comparison_rule(const Operation *operation) {
  const Shape left = operation->left, right = operation->right;
  if (left.guarded || right.guarded) return VARYING;
  const LLVMIntPredicate predicate = LLVMGetICmpPredicate(operation->instruction);
  if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
    return left.offsets == right.offsets ? on_bases(operation, RULE_BASES, NULL) : VARYING;
  if (left.offsets && right.offsets) return VARYING;
  const bool bound_is_right = !right.offsets;
  const int low_bits = disjoint_bits(bound_is_right ? left : right, operation->lanes, operation->bits);
  if (low_bits < 0) return VARYING;
  const bool tests_below =
      predicate == LLVMIntULT || predicate == LLVMIntSLT || predicate == LLVMIntUGE || predicate == LLVMIntSGE;
  const bool whole = tests_below == bound_is_right
                         ? (bound_is_right ? right : left).aligned >= (unsigned)low_bits
                         : operation->has_constant && !(~(uint64_t)operation->constant & ((1ULL << low_bits) - 1));
  return whole ? on_bases(operation, RULE_BASES, NULL) : VARYING;
}

static Shape either(Shape one, Shape other) {
  if (!one.groups || !other.groups || one.offsets != other.offsets) return VARYING;
  return (Shape){MAX(one.groups, other.groups), one.offsets, MIN(one.aligned, other.aligned),
                 one.guarded || other.guarded,  RULE_BASES,  0};
}

static Shape selection_rule(const Operation *operation) {
  Shape shape = either(operation->right, shape_of(operation->shapes, LLVMGetOperand(operation->instruction, 2)));
  if (!shape.groups || operation->left.offsets || operation->left.guarded) return VARYING;
  shape.groups = MAX(shape.groups, operation->left.groups);
  return shape;
}

// Any operation without side effects may be done once a group. For floats, one vector operation is cheaper.
static Shape group_rule(const Operation *operation, unsigned first, unsigned end) {
  Shape shape = UNIFORM;
  for (unsigned i = first; i < end; i++) {
    const Shape operand = shape_of(operation->shapes, LLVMGetOperand(operation->instruction, i));
    const unsigned groups = flat_groups(operand, operation->lanes);
    if (!groups) return VARYING;
    shape.groups = MAX(shape.groups, groups);
  }
  if (shape.groups > 1 && ir_is_float(LLVMTypeOf(operation->instruction)) && operation->opcode != LLVMExtractValue)
    return VARYING;
  shape.aligned = result_alignment(operation, flat_alignment(operation->left, operation->lanes),
                                   flat_alignment(operation->right, operation->lanes));
  return shape;
}

static Shape call_rule(const Operation *operation) {
  const ShapeMode mode = operation->shapes->mode;
  const Primitive primitive = dialect_primitive(operation->instruction);
  if (primitive == PRIMITIVE_LANE) {
    uint64_t numbers[MOST_LANES];
    for (unsigned lane = 0; lane < operation->lanes; lane++) numbers[lane] = lane;
    return mode == SHAPES_ONLY_UNIFORM ? VARYING : (Shape){1, intern(operation, numbers), 64, false, RULE_GROUPS, 0};
  }
  if (primitive <= PRIMITIVE_MATH) return group_rule(operation, 0, LLVMGetNumArgOperands(operation->instruction));
  if (mode != SHAPES_CONVERGED) return VARYING;
  switch (primitive) {
  case PRIMITIVE_BARRIER_VOTES:
  case PRIMITIVE_ACTIVE_LANES: return UNIFORM;
  case PRIMITIVE_BALLOT: return group_rule(operation, 0, 1);
  case PRIMITIVE_SHUFFLE: return group_rule(operation, 2, 3);
  default: return VARYING;
  }
}

static Shape load_rule(const Operation *operation) {
  if (ir_is_wide_access(operation->instruction)) return VARYING;
  const Shape shape = group_rule(operation, 0, 1);
  if (operation->shapes->mode == SHAPES_CONVERGED) return shape;
  return shape.groups == 1 && points_into_parameters(LLVMGetOperand(operation->instruction, 0)) ? shape : VARYING;
}

static Shape phi_rule(const Shapes *shapes, Value phi) {
  if (shapes->mode != SHAPES_CONVERGED || shapes->frontiers.merges[cfg_number_of(shapes->cfg, phi)]) return VARYING;
  // Starting from the last round's shape makes the iteration end.
  bool started = g_hash_table_contains(shapes->known, phi);
  Shape shape = shape_of(shapes, phi);
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    Value incoming = LLVMGetIncomingValue(phi, i);
    if (LLVMIsUndef(incoming) || (LLVMIsAInstruction(incoming) && !g_hash_table_contains(shapes->known, incoming)))
      continue;
    shape = either(started ? shape : shape_of(shapes, incoming), shape_of(shapes, incoming));
    started = true;
  }
  return shape;
}

static Shape infer(Shapes *shapes, Value instruction) {
  const Ir *ir = &shapes->compilation->ir;
  const unsigned operands = (unsigned)LLVMGetNumOperands(instruction);
  Operation operation = {shapes,          instruction,     ir_opcode(instruction), shapes->compilation->lanes,
                         .left = UNIFORM, .right = UNIFORM};
  if (operation.opcode == LLVMPHI) return phi_rule(shapes, instruction);
  operation.bits = ir_bits(ir, LLVMTypeOf(operation.opcode == LLVMICmp ? LLVMGetOperand(instruction, 0) : instruction));
  operation.left = shape_of(shapes, LLVMGetOperand(instruction, 0));
  if (operands > 1) {
    operation.right = shape_of(shapes, LLVMGetOperand(instruction, 1));
    operation.has_constant = ir_constant(LLVMGetOperand(instruction, 1), &operation.constant);
  }
  if (operation.opcode == LLVMCall) return call_rule(&operation);
  if (operation.opcode == LLVMLoad) return load_rule(&operation);
  if (ir_accessed_pointer(instruction) || !operation.left.groups || !operation.right.groups) return VARYING;

  Shape shape = VARYING;
  if (operation.bits >= 8 && operation.bits <= 64 && !ir_is_float(LLVMTypeOf(instruction))) {
    if (operation.opcode == LLVMICmp)
      shape = comparison_rule(&operation);
    else if (operation.opcode == LLVMSelect)
      shape = selection_rule(&operation);
    else if (operation.opcode == LLVMZExt || operation.opcode == LLVMSExt)
      shape = extension_rule(&operation);
    else if (!(shape = bitwise_rule(&operation)).groups)
      shape = linear_rule(&operation);
  }
  // A guard costs a test at each access, which operands that are flat in each group can do without.
  const Shape grouped = !shape.groups || shape.guarded ? group_rule(&operation, 0, operands) : VARYING;
  return grouped.groups ? grouped : shape;
}

static bool update(Shapes *shapes, Value instruction) {
  const Shape shape = infer(shapes, instruction);
  Shape *known = g_hash_table_lookup(shapes->known, instruction);
  const bool changed = !known || known->groups != shape.groups || known->offsets != shape.offsets ||
                       known->aligned != shape.aligned || known->guarded != shape.guarded;
  if (!known) g_hash_table_insert(shapes->known, instruction, known = g_new(Shape, 1));
  *known = shape;
  return changed;
}

static bool update_all(Shapes *shapes) {
  bool changed = false;
  for (int node = 0; node < shapes->cfg->count; node++) {
    Block block = shapes->cfg->nodes[node].block;
    EACH_INSTRUCTION (instruction, block)
      if (ir_kind(instruction) != LLVMVoidTypeKind) changed |= update(shapes, instruction);
    if (shapes->mode != SHAPES_CONVERGED || shapes->cfg->nodes[node].successor_count < 2) continue;
    shapes->frontiers.divergent[node] |=
        !shape_is_uniform(shape_of(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(block))));
  }
  return changed;
}

Shapes *shapes_new(const Compilation *compilation, ShapeMode mode) {
  Shapes *shapes = g_new0(Shapes, 1);
  shapes->compilation = compilation;
  shapes->mode = mode;
  shapes->cfg = cfg_new(compilation->kernel);
  shapes->known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  shapes->patterns = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  if (mode != SHAPES_CONVERGED) {
    update_all(shapes);
    return shapes;
  }
  // Divergent branches make phis vary, which makes more branches diverge.
  frontiers_init(&shapes->frontiers, shapes->cfg);
  for (bool changed = true; changed;) {
    changed = update_all(shapes);
    while (frontiers_grow(&shapes->frontiers)) changed = true;
  }
  return shapes;
}

void shapes_free(Shapes *shapes) {
  frontiers_clear(&shapes->frontiers);
  cfg_free(shapes->cfg);
  g_hash_table_unref(shapes->known);
  g_hash_table_unref(shapes->patterns);
  g_free(shapes);
}
