// Splits what LLVM's scalarizer leaves of vectors, and all structs and arrays, into scalars. The only aggregates that
// remain are the results of cmpxchg and of intrinsics, each followed at once by the extraction of its fields.
#include "simt/cfg.h"
#include "simt/compilation.h"

typedef struct Leaf {
  Type type;
  int64_t offset;
} Leaf;

typedef struct Splitter {
  const Ir *ir;
  GHashTable *parts; // value -> GPtrArray of its scalars
} Splitter;

static bool is_composite(Type type) {
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

static unsigned field_count(Type type) {
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind) return LLVMCountStructElementTypes(type);
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? (unsigned)LLVMGetArrayLength2(type) : LLVMGetVectorSize(type);
}

static Type field_type(Type type, unsigned index) {
  return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

static void add_leaves(const Ir *ir, GArray *leaves, Type type, uint64_t offset) {
  if (!is_composite(type)) {
    g_array_append_vals(leaves, &(Leaf){type, (int64_t)offset}, 1);
    return;
  }
  for (unsigned i = 0; i < field_count(type); i++) {
    Type field = field_type(type, i);
    const bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    add_leaves(ir, leaves, field,
               offset + (is_struct ? LLVMOffsetOfElement(ir->layout, type, i) : i * ir_bytes(ir, field)));
  }
}

static GArray *leaves_of(const Ir *ir, Type type) {
  GArray *leaves = g_array_new(false, false, sizeof(Leaf));
  add_leaves(ir, leaves, type, 0);
  return leaves;
}

static unsigned leaf_count(const Ir *ir, Type type) {
  g_autoptr(GArray) leaves = leaves_of(ir, type);
  return leaves->len;
}

static void add_constant(GPtrArray *parts, Value value) {
  Type type = LLVMTypeOf(value);
  if (!is_composite(type)) g_ptr_array_add(parts, value);
  for (unsigned i = 0; is_composite(type) && i < field_count(type); i++) {
    Value field = LLVMIsAConstant(value) ? LLVMGetAggregateElement(value, i) : NULL;
    add_constant(parts, field ? field : LLVMConstNull(field_type(type, i)));
  }
}

// A scalar is its own only part. Never kept for scalars, which may yet be replaced.
static GPtrArray *parts_of(const Splitter *splitter, Value value) {
  GPtrArray *parts = g_hash_table_lookup(splitter->parts, value);
  if (parts) return g_ptr_array_ref(parts);
  parts = g_ptr_array_new();
  add_constant(parts, value);
  return parts;
}

// The position among the aggregate's leaves of the first that an extractvalue or insertvalue names.
static unsigned first_named_leaf(const Ir *ir, Value instruction) {
  Type type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
  unsigned position = 0;
  for (unsigned depth = 0; depth < LLVMGetNumIndices(instruction); depth++) {
    const unsigned index = LLVMGetIndices(instruction)[depth];
    for (unsigned i = 0; i < index; i++) position += leaf_count(ir, field_type(type, i));
    type = field_type(type, index);
  }
  return position;
}

// Rebuilds each leaf of a bitcast's result from the pieces of the source that overlap it.
static Value reinterpret(const Ir *ir, GPtrArray *from, Type type, unsigned position) {
  const int64_t from_bits = ir_bits(ir, LLVMTypeOf(from->pdata[0])), bits = ir_bits(ir, type), start = position * bits;
  Type integer = LLVMIntTypeInContext(ir->context, (unsigned)bits);
  Value result = NULL;
  for (int64_t i = start / from_bits; i * from_bits < start + bits; i++) {
    Value piece = ir_to_bits(ir, from->pdata[i]);
    const int64_t shift = i * from_bits - start;
    if (shift < 0) piece = ir_op_int(ir, LLVMLShr, piece, -shift);
    piece = ir_resize(ir, LLVMBuildFreeze(ir->builder, piece, ""), integer);
    if (shift > 0) piece = ir_op_int(ir, LLVMShl, piece, shift);
    result = result ? ir_op(ir, LLVMOr, result, piece) : piece;
  }
  return ir_from_bits(ir, result, type);
}

static Value access_leaf(const Ir *ir, Value access, const Leaf *leaf, Value stored) {
  Value pointer = ir_offset_int(ir, ir_accessed_pointer(access), leaf->offset);
  unsigned alignment = LLVMGetAlignment(access);
  while (leaf->offset % alignment) alignment /= 2;
  Value part = stored ? ir_store(ir, stored, pointer, alignment) : ir_load(ir, leaf->type, pointer, alignment);
  LLVMSetVolatile(part, LLVMGetVolatile(access));
  return part;
}

static Value pick_element(const Ir *ir, GPtrArray *elements, Value index) {
  int64_t known = 0;
  if (ir_constant(index, &known)) return elements->pdata[(uint64_t)known % elements->len];
  Value picked = elements->pdata[0];
  for (guint i = 1; i < elements->len; i++)
    picked = ir_select(ir, ir_compare_int(ir, LLVMIntEQ, index, i), elements->pdata[i], picked);
  return picked;
}

// Leaf `i` of the instruction's result, or NULL if the instruction cannot be split.
static Value split_leaf(const Ir *ir, Value instruction, GPtrArray *const operands[3], const Leaf *leaf, unsigned i) {
  switch (ir_opcode(instruction)) {
  case LLVMPHI: return LLVMBuildPhi(ir->builder, leaf->type, "");
  case LLVMLoad: return access_leaf(ir, instruction, leaf, NULL);
  case LLVMStore: return access_leaf(ir, instruction, leaf, operands[0]->pdata[i]);
  case LLVMFreeze: return LLVMBuildFreeze(ir->builder, operands[0]->pdata[i], "");
  case LLVMBitCast: return reinterpret(ir, operands[0], leaf->type, i);
  case LLVMSelect:
    return ir_select(ir, operands[0]->pdata[i % operands[0]->len], operands[1]->pdata[i], operands[2]->pdata[i]);
  case LLVMExtractValue: return operands[0]->pdata[first_named_leaf(ir, instruction) + i];
  case LLVMInsertValue: {
    const unsigned position = i - first_named_leaf(ir, instruction);
    return position < operands[1]->len ? operands[1]->pdata[position] : operands[0]->pdata[i];
  }
  case LLVMExtractElement: return pick_element(ir, operands[0], operands[1]->pdata[0]);
  case LLVMInsertElement:
    return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, operands[2]->pdata[0], i), operands[1]->pdata[0],
                     operands[0]->pdata[i]);
  default: return NULL;
  }
}

static bool involves_composite(Value instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    if (is_composite(LLVMTypeOf(LLVMGetOperand(instruction, i)))) return true;
  return is_composite(LLVMTypeOf(instruction));
}

static bool keeps_its_struct(Value instruction) {
  return ir_kind(instruction) == LLVMStructTypeKind &&
         (LLVMIsAAtomicCmpXchgInst(instruction) || dialect_elementwise(instruction)) &&
         !is_composite(field_type(LLVMTypeOf(instruction), 0));
}

// Returns whether the instruction can go once all are split.
static bool split(const Splitter *splitter, Value instruction) {
  const Ir *ir = splitter->ir;
  GPtrArray *parts = g_ptr_array_new();
  if (keeps_its_struct(instruction)) {
    ir_after(ir, instruction);
    for (unsigned i = 0; i < field_count(LLVMTypeOf(instruction)); i++)
      g_ptr_array_add(parts, LLVMBuildExtractValue(ir->builder, instruction, i, ""));
    g_hash_table_insert(splitter->parts, instruction, parts);
    return false;
  }
  GPtrArray *operands[3] = {0};
  const int operand_count = LLVMIsAPHINode(instruction) ? 0 : MIN(LLVMGetNumOperands(instruction), 3);
  for (int i = 0; i < operand_count; i++) operands[i] = parts_of(splitter, LLVMGetOperand(instruction, i));
  g_autoptr(GArray) leaves =
      leaves_of(ir, LLVMIsAStoreInst(instruction) ? ir_accessed_type(instruction) : LLVMTypeOf(instruction));
  ir_before(ir, instruction);
  for (unsigned i = 0; i < leaves->len && parts->len == i; i++) {
    Value part = split_leaf(ir, instruction, operands, &g_array_index(leaves, Leaf, i), i);
    if (part) g_ptr_array_add(parts, part);
  }
  for (int i = 0; i < operand_count; i++) g_ptr_array_unref(operands[i]);
  if (parts->len < leaves->len) {
    const char *callee = ir_callee_name(instruction);
    dialect_refuse(ir, instruction, "%s%s", *callee ? "the function " : "this operation on a vector or struct", callee);
    g_ptr_array_unref(parts);
    return false;
  }
  if (LLVMGetFirstUse(instruction) && !is_composite(LLVMTypeOf(instruction)))
    LLVMReplaceAllUsesWith(instruction, parts->pdata[0]);
  g_hash_table_insert(splitter->parts, instruction, parts);
  return true;
}

static void fill_phis(const Splitter *splitter, Value phi) {
  const GPtrArray *phis = g_hash_table_lookup(splitter->parts, phi);
  for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
    g_autoptr(GPtrArray) incoming = parts_of(splitter, LLVMGetIncomingValue(phi, edge));
    Block from = LLVMGetIncomingBlock(phi, edge);
    for (guint i = 0; i < phis->len; i++) LLVMAddIncoming(phis->pdata[i], (Value *)&incoming->pdata[i], &from, 1);
  }
}

bool split_into_scalars(Compilation *compilation, GError **error) {
  Ir *ir = &compilation->ir;
  if (!ir_run_passes(ir, "function(scalarizer<load-store>,dce,unreachableblockelim)", NULL, error)) return false;
  g_autoptr(GHashTable) parts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  const Splitter splitter = {ir, parts};
  g_autoptr(Cfg) cfg = cfg_new(compilation->kernel);
  g_autoptr(GPtrArray) composites = g_ptr_array_new(), replaced = g_ptr_array_new();
  for (int i = 0; i < cfg->count; i++)
    EACH_INSTRUCTION (instruction, cfg->nodes[i].block)
      if (involves_composite(instruction)) g_ptr_array_add(composites, instruction);
  EACH_ITEM (instruction, composites)
    if (split(&splitter, instruction)) g_ptr_array_add(replaced, instruction);
  EACH_ITEM (instruction, replaced)
    if (LLVMIsAPHINode(instruction)) fill_phis(&splitter, instruction);
  EACH_ITEM (instruction, replaced) ir_replace(instruction, NULL);
  return true;
}
