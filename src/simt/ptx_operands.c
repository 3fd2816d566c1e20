// Reading and writing PTX operands. A register is a local variable, which LLVM later turns into values.
#include "simt/ptx_translate.h"

#include "simt/vendor.h"

#include <string.h>

Value ptx_extend(const Ptx *ptx, Value value, unsigned bits, bool is_signed) {
  return LLVMBuildIntCast2(ptx->ir->builder, value, ptx_integer(ptx, bits), is_signed, "");
}

Value ptx_field(const Ptx *ptx, Value packed, unsigned index, unsigned bits) {
  return ptx_extend(ptx, index ? ir_op_int(ptx->ir, LLVMLShr, packed, index * bits) : packed, bits, false);
}

Value ptx_pack(const Ptx *ptx, const Value *fields, unsigned count) {
  const Ir *ir = ptx->ir;
  const unsigned bits = ir_bits(ir, LLVMTypeOf(fields[0]));
  Value packed = ptx_extend(ptx, fields[0], count * bits, false);
  for (unsigned i = 1; i < count; i++)
    packed =
        ir_op(ir, LLVMOr, packed, ir_op_int(ir, LLVMShl, ptx_extend(ptx, fields[i], count * bits, false), i * bits));
  return packed;
}

Value ptx_saturate(const Ptx *ptx, Value value, unsigned bits, bool is_signed) {
  const Ir *ir = ptx->ir;
  Type type = LLVMTypeOf(value);
  Value highest = ir_op_int(ir, LLVMSub, ir_op_int(ir, LLVMShl, ir_int(type, 1), bits - is_signed), 1);
  Value lowest = is_signed ? LLVMBuildNot(ir->builder, highest, "") : ir_int(type, 0);
  value = ir_simple_intrinsic(ir, "llvm.smin", VALUES(value, highest));
  return ir_simple_intrinsic(ir, "llvm.smax", VALUES(value, lowest));
}

static const PtxOperand SINK = {.kind = PTX_SINK};

const PtxOperand *ptx_operand(Ptx *ptx, unsigned index) {
  if (index < ptx->operand_count) return ptx->statement->operands->pdata[index];
  ptx_fail(ptx, "it has only %u operands", ptx->operand_count);
  return &SINK;
}

const PtxOperand *ptx_part(Ptx *ptx, unsigned index, unsigned part, unsigned count) {
  const PtxOperand *operand = ptx_operand(ptx, index);
  if (operand->kind == PTX_VECTOR && operand->parts->len == count) return operand->parts->pdata[part];
  if (operand->kind != PTX_VECTOR && count == 1) return operand;
  ptx_fail(ptx, "operand %u must be a vector of %u", index + 1, count);
  return &SINK;
}

// Without an address if the operand is no register.
static PtxSlot find_slot(Ptx *ptx, const PtxOperand *operand) {
  if (operand->selector || (operand->kind != PTX_REGISTER && operand->kind != PTX_NAME)) {
    if (operand->selector) ptx_fail(ptx, "because of %s.%s", operand->name, operand->selector);
    ptx_fail(ptx, "an operand has the wrong form");
    return (PtxSlot){0};
  }
  if (operand->kind == PTX_NAME) return ptx_lasting_register(ptx->ir, operand->name, false);
  const PtxSlot slot = ptx->slots[operand->number];
  const LLVMTypeKind kind = slot.address ? LLVMGetTypeKind(slot.type) : LLVMStructTypeKind;
  if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind) return slot;
  ptx_fail(ptx, "an operand is not in a register");
  return (PtxSlot){0};
}

// In the type that it has: perhaps a pointer or a float.
static Value read_register(Ptx *ptx, const PtxOperand *operand) {
  if (operand->kind == PTX_NAME && operand->name[0] == '%') {
    g_autofree char *name = g_strjoin(".", operand->name + 1, operand->selector, NULL);
    Value special = nvidia_special_register(ptx->ir, name);
    if (special) return special;
  }
  const PtxSlot slot = find_slot(ptx, operand);
  return slot.address ? LLVMBuildLoad2(ptx->ir->builder, slot.type, slot.address, "") : ir_int(ptx->ir->i64, 0);
}

static Value read_constant(Ptx *ptx, const PtxOperand *operand, const PtxType *type) {
  const Ir *ir = ptx->ir;
  const unsigned bits = type->bits * type->count;
  if (operand->kind == PTX_INTEGER && type->kind != 'f')
    return ir_int(ptx_integer(ptx, bits), type->kind == 'p' ? operand->bits != 0 : (int64_t)operand->bits);
  Value real = operand->kind == PTX_INTEGER ? ir_real(ir->f64, (double)(int64_t)operand->bits)
                                            : ir_from_bits(ir, ir_int(ir->i64, (int64_t)operand->bits),
                                                           operand->kind == PTX_SINGLE ? ir->f32 : ir->f64);
  if (type->bits >= 32 && type->bits <= 64)
    return ir_to_bits(ir, LLVMBuildFPCast(ir->builder, real, bits == 32 ? ir->f32 : ir->f64, ""));
  if (operand->bits) ptx_fail(ptx, "a floating constant cannot have type %s", type->name);
  return ir_int(ptx_integer(ptx, bits), 0);
}

Value ptx_read(Ptx *ptx, const PtxOperand *operand, const PtxType *type) {
  if (operand->kind == PTX_INTEGER || operand->kind == PTX_SINGLE || operand->kind == PTX_DOUBLE)
    return read_constant(ptx, operand, type);
  Value bits = ir_to_bits(ptx->ir, read_register(ptx, operand));
  if (type->kind == 'p') return ir_compare_int(ptx->ir, operand->negated ? LLVMIntEQ : LLVMIntNE, bits, 0);
  if (operand->negated) ptx_fail(ptx, "only a predicate can be negated");
  return ptx_extend(ptx, bits, type->bits * type->count, type->kind == 's' && LLVMTypeOf(bits) != ptx->ir->i1);
}

Value ptx_source(Ptx *ptx, unsigned index, const PtxType *type) {
  return ptx_read(ptx, ptx_operand(ptx, index), type);
}

Value ptx_word(Ptx *ptx, unsigned index) {
  return ptx_source(ptx, index, ptx_type("b32"));
}

Value ptx_predicate(Ptx *ptx, unsigned index) {
  return ptx_source(ptx, index, ptx_type("pred"));
}

int64_t ptx_constant(Ptx *ptx, unsigned index) {
  const PtxOperand *operand = ptx_operand(ptx, index);
  if (operand->kind != PTX_INTEGER) ptx_fail(ptx, "operand %u must be a constant", index + 1);
  return (int64_t)operand->bits;
}

void ptx_write(Ptx *ptx, const PtxOperand *operand, Value value, bool is_signed) {
  if (operand->kind == PTX_SINK) return;
  const Ir *ir = ptx->ir;
  const PtxSlot slot = find_slot(ptx, operand);
  if (operand->negated) ptx_fail(ptx, "a result cannot be negated");
  if (!slot.address) return;
  value = ptx_extend(ptx, ir_to_bits(ir, value), ir_bits(ir, slot.type), is_signed);
  LLVMBuildStore(ir->builder, ir_from_bits(ir, value, slot.type), slot.address);
}

void ptx_result(Ptx *ptx, Value value) {
  ptx_write(ptx, ptx_operand(ptx, 0), value, false);
}

void ptx_results(Ptx *ptx, Value value, Value predicate) {
  const PtxOperand *operand = ptx_operand(ptx, 0);
  const bool pair = operand->kind == PTX_PAIR;
  ptx_write(ptx, pair ? operand->parts->pdata[0] : operand, value, false);
  if (pair) ptx_write(ptx, operand->parts->pdata[1], predicate, false);
}

Value ptx_shared_base(const Ptx *ptx) {
  return dialect_call(ptx->ir, PRIMITIVE_SHARED_BASE, ptx->ir->pointer, NULL, 0);
}

// An address that came in as a pointer stays one, so that the engine still knows where it leads.
Value ptx_address(Ptx *ptx, unsigned index, bool is_shared) {
  const Ir *ir = ptx->ir;
  const PtxOperand *address = ptx_operand(ptx, index);
  ptx->touches_memory = true;
  if (address->kind != PTX_ADDRESS) {
    ptx_fail(ptx, "operand %u must be an address", index + 1);
    return LLVMConstNull(ir->pointer);
  }
  const PtxOperand *first = address->parts->pdata[0];
  Value base = first->kind == PTX_INTEGER ? ir_int(ir->i64, (int64_t)first->bits) : read_register(ptx, first);
  Value offset = ir_int(ir->i64, 0);
  for (guint i = 1; i < address->parts->len; i++)
    offset = ir_op(ir, LLVMAdd, offset, ptx_read(ptx, address->parts->pdata[i], ptx_type("s64")));
  if (ir_kind(base) == LLVMPointerTypeKind)
    return ir_offset(ir, LLVMBuildPointerCast(ir->builder, base, ir->pointer, ""), offset);
  base = ir_to_bits(ir, base);
  if (is_shared) {
    offset = ir_op(ir, LLVMAdd, ptx_extend(ptx, ir_resize(ir, base, ir->i32), 64, true), offset);
    return ir_offset(ir, ptx_shared_base(ptx), offset);
  }
  if (LLVMTypeOf(base) != ir->i64) ptx_fail(ptx, "only a shared address can have 32 bits");
  return ir_offset(ir, ir_from_bits(ir, base, ir->pointer), offset);
}
