// Values in their lane-parallel forms, and the variables that carry them from block to block.
#include "simt/emit.h"

#include <string.h>

static Type map_type(const Emitter *emitter, Type source, bool vector) {
  if (LLVMGetTypeKind(source) == LLVMStructTypeKind) {
    Type fields[] = {map_type(emitter, LLVMStructGetTypeAtIndex(source, 0), vector),
                     map_type(emitter, LLVMStructGetTypeAtIndex(source, 1), vector)};
    return LLVMStructTypeInContext(emitter->ir->context, fields, G_N_ELEMENTS(fields), false);
  }
  Type scalar = LLVMGetTypeKind(source) == LLVMPointerTypeKind ? emitter->ir->i64 : source;
  return vector ? LLVMVectorType(scalar, emitter->lanes) : scalar;
}

Type emit_scalar_type(const Emitter *emitter, Type source) {
  return map_type(emitter, source, false);
}

Type emit_vector_type(const Emitter *emitter, Type source) {
  return map_type(emitter, source, true);
}

Value emit_shuffle_by(const Emitter *emitter, Value left, Value right, const int *indices, unsigned count) {
  g_autofree Value *elements = g_new(Value, count);
  for (unsigned i = 0; i < count; i++)
    elements[i] = indices[i] < 0 ? LLVMGetPoison(emitter->ir->i32) : ir_int(emitter->ir->i32, indices[i]);
  return LLVMBuildShuffleVector(emitter->ir->builder, left, right ? right : LLVMGetPoison(LLVMTypeOf(left)),
                                LLVMConstVector(elements, count), "");
}

Value emit_splat(const Emitter *emitter, Value scalar, unsigned count) {
  const Ir *ir = emitter->ir;
  Value empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
  Value first = LLVMBuildInsertElement(ir->builder, empty, scalar, ir_int(ir->i64, 0), "");
  return LLVMBuildShuffleVector(ir->builder, first, empty, LLVMConstNull(LLVMVectorType(ir->i32, count)), "");
}

static Value take_range(const Emitter *emitter, Value left, Value right, unsigned first, unsigned count) {
  g_autofree int *indices = g_new(int, count);
  for (unsigned i = 0; i < count; i++) indices[i] = (int)(first + i);
  return emit_shuffle_by(emitter, left, right, indices, count);
}

Value emit_slice(const Emitter *emitter, Value vector, unsigned first, unsigned count) {
  return count == LLVMGetVectorSize(LLVMTypeOf(vector)) ? vector : take_range(emitter, vector, NULL, first, count);
}

Value emit_concatenation(const Emitter *emitter, Value *pieces, unsigned count) {
  if (count == 1) return pieces[0];
  Value low = emit_concatenation(emitter, pieces, count / 2);
  Value high = emit_concatenation(emitter, pieces + count / 2, count / 2);
  return take_range(emitter, low, high, 0, 2 * LLVMGetVectorSize(LLVMTypeOf(low)));
}

Value lanes_base(const Emitter *emitter, const Lanes *lanes, unsigned lane) {
  return lanes->bases[lane * lanes->shape.groups / emitter->lanes];
}

Value lanes_at(const Emitter *emitter, const Lanes *lanes, unsigned lane) {
  Value base = lanes_base(emitter, lanes, lane);
  return lanes->shape.offsets ? ir_op_int(emitter->ir, LLVMAdd, base, lanes->shape.offsets[lane]) : base;
}

Value lanes_vector(const Emitter *emitter, const Lanes *lanes) {
  if (lanes->vector) return lanes->vector;
  const unsigned groups = lanes->shape.groups;
  Value parts[MOST_LANES] = {0};
  for (unsigned i = 0; i < groups; i++) parts[i] = emit_splat(emitter, lanes->bases[i], emitter->lanes / groups);
  Value bases = emit_concatenation(emitter, parts, groups);
  if (!lanes->shape.offsets) return bases;
  for (unsigned i = 0; i < emitter->lanes; i++) parts[i] = ir_int(LLVMTypeOf(lanes->bases[0]), lanes->shape.offsets[i]);
  return ir_op(emitter->ir, LLVMAdd, bases, LLVMConstVector(parts, emitter->lanes));
}

static Value variable_address(Emitter *emitter, Value variable) {
  const Ir *ir = emitter->ir;
  const char *name = ir_name(variable);
  if (g_str_has_prefix(name, DIALECT_TEXT_PREFIX))
    return ir_to_bits(ir, emit_text(emitter, name + strlen(DIALECT_TEXT_PREFIX)));
  if (!symbol_is_shared(variable)) return ir_to_bits(ir, emit_import(emitter, IMPORT_VARIABLE, name));
  return ir_op_int(ir, LLVMAdd, emit_context_field(emitter, ir->i64, offsetof(BlockContext, shared)),
                   GPOINTER_TO_INT(g_hash_table_lookup(emitter->shared_offsets, variable)));
}

// Anything that is not an instruction is uniform.
static Value fixed_value(Emitter *emitter, Value source) {
  const Ir *ir = emitter->ir;
  if (LLVMIsAArgument(source)) return emit_context_field(emitter, ir->i64, offsetof(BlockContext, parameters));
  if (LLVMIsAGlobalVariable(source)) return variable_address(emitter, source);
  if (LLVMIsAConstantInt(source) || LLVMIsAConstantFP(source)) return source;
  if (!LLVMIsAConstantExpr(source)) return LLVMConstNull(emit_scalar_type(emitter, LLVMTypeOf(source)));
  int64_t offset = 0;
  Value root = ir_strip_offsets(ir, source, &offset);
  if (root != source) return ir_op_int(ir, LLVMAdd, fixed_value(emitter, root), offset);
  Value operands[2] = {0};
  for (int i = 0; i < MIN(LLVMGetNumOperands(source), 2); i++)
    operands[i] = fixed_value(emitter, LLVMGetOperand(source, i));
  return emit_operation(emitter, source, operands, false);
}

static Value new_slot(Emitter *emitter, Type type) {
  const Ir *ir = emitter->ir;
  if (!emitter->frame) return ir_local(ir, type);
  uint32_t *used = &emitter->compilation->code->frame_bytes;
  const uint64_t bytes = ir_bytes(ir, type), offset = align_up(*used, MIN(bytes, 64));
  *used = (uint32_t)(offset + bytes);
  return ir_int(ir->i64, (int64_t)offset);
}

static Value slot_address(const Emitter *emitter, Value slot) {
  return emitter->frame ? ir_offset(emitter->ir, emitter->frame, slot) : slot;
}

static Value read_slot(const Emitter *emitter, Type type, Value slot) {
  return ir_load(emitter->ir, type, slot_address(emitter, slot), 1);
}

static void write_slot(const Emitter *emitter, Value slot, Value value) {
  ir_store(emitter->ir, value, slot_address(emitter, slot), 1);
}

Lanes *emit_new_variable(Emitter *emitter, Value source) {
  Lanes *variable = g_new0(Lanes, 1);
  const Shape shape = variable->shape = shape_of(emitter->shapes, source);
  for (unsigned i = 0; i < shape.groups; i++)
    variable->bases[i] = new_slot(emitter, emit_scalar_type(emitter, LLVMTypeOf(source)));
  if (!shape.groups || shape.guarded)
    variable->vector = new_slot(emitter, emit_vector_type(emitter, LLVMTypeOf(source)));
  if (shape.guarded) variable->guard = new_slot(emitter, emitter->ir->i1);
  return variable;
}

Lanes *emit_variable(Emitter *emitter, Value source) {
  Lanes *variable = g_hash_table_lookup(emitter->variables, source);
  if (!variable) g_hash_table_insert(emitter->variables, source, variable = emit_new_variable(emitter, source));
  return variable;
}

Lanes emit_read(const Emitter *emitter, const Lanes *variable, Value source) {
  Lanes lanes = {.shape = variable->shape};
  for (unsigned i = 0; i < lanes.shape.groups; i++)
    lanes.bases[i] = read_slot(emitter, emit_scalar_type(emitter, LLVMTypeOf(source)), variable->bases[i]);
  if (variable->vector)
    lanes.vector = read_slot(emitter, emit_vector_type(emitter, LLVMTypeOf(source)), variable->vector);
  if (variable->guard) lanes.guard = read_slot(emitter, emitter->ir->i1, variable->guard);
  return lanes;
}

void emit_write(const Emitter *emitter, const Lanes *variable, const Lanes *value, Value mask) {
  const Ir *ir = emitter->ir;
  const unsigned groups = variable->shape.groups;
  for (unsigned i = 0; i < groups; i++)
    write_slot(emitter, variable->bases[i], lanes_base(emitter, value, i * emitter->lanes / groups));
  if (variable->guard) write_slot(emitter, variable->guard, value->guard ? value->guard : ir_int(ir->i1, 1));
  if (!variable->vector) return;
  Value vector = lanes_vector(emitter, value);
  if (mask && !groups) vector = ir_select(ir, mask, vector, read_slot(emitter, LLVMTypeOf(vector), variable->vector));
  write_slot(emitter, variable->vector, vector);
}

Lanes emit_lanes(Emitter *emitter, Value source) {
  const Lanes *known = g_hash_table_lookup(emitter->values, source);
  if (known) return *known;
  if (LLVMIsAInstruction(source)) return emit_read(emitter, emit_variable(emitter, source), source);
  return (Lanes){.shape = shape_of(emitter->shapes, source), .bases = {fixed_value(emitter, source)}};
}

Value emit_vector(Emitter *emitter, Value source) {
  const Lanes lanes = emit_lanes(emitter, source);
  return lanes_vector(emitter, &lanes);
}

static bool is_used_elsewhere(Value source) {
  Block home = LLVMGetInstructionParent(source);
  EACH_USE (use, source) {
    Value user = LLVMGetUser(use);
    if (!LLVMIsAPHINode(user) && LLVMGetInstructionParent(user) != home) return true;
    // A phi's operand is read at the end of the block that it comes from.
    for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
      if (LLVMGetIncomingValue(user, i) == source && LLVMGetIncomingBlock(user, i) != home) return true;
  }
  return false;
}

void emit_define(Emitter *emitter, Value source, const Lanes *lanes) {
  g_hash_table_insert(emitter->values, source, g_memdup2(lanes, sizeof *lanes));
  if (is_used_elsewhere(source))
    emit_write(emitter, emit_variable(emitter, source), lanes, emitter->frame ? emitter->mask : NULL);
}
