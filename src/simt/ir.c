#include "simt/ir.h"

#include "base/paths.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

void ir_open(Ir *ir, LLVMContextRef context, const char *name) {
  *ir = (Ir){
      .context = context,
      .module = LLVMModuleCreateWithNameInContext(name, context),
      .builder = LLVMCreateBuilderInContext(context),
      .layout = LLVMCreateTargetData(IR_DATA_LAYOUT),
      .none = LLVMVoidTypeInContext(context),
      .i1 = LLVMInt1TypeInContext(context),
      .i8 = LLVMInt8TypeInContext(context),
      .i32 = LLVMInt32TypeInContext(context),
      .i64 = LLVMInt64TypeInContext(context),
      .f32 = LLVMFloatTypeInContext(context),
      .f64 = LLVMDoubleTypeInContext(context),
      .pointer = LLVMPointerTypeInContext(context, 0),
  };
  LLVMSetDataLayout(ir->module, IR_DATA_LAYOUT);
}

void ir_close(Ir *ir) {
  LLVMDisposeBuilder(ir->builder);
  LLVMDisposeModule(ir->module);
  LLVMDisposeTargetData(ir->layout);
}

bool ir_run_passes(Ir *ir, const char *passes, LLVMTargetMachineRef machine, GError **error) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef failure = LLVMRunPasses(ir->module, passes, machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (!failure) return true;
  char *message = LLVMGetErrorMessage(failure);
  error_set(error, ERROR_INTERNAL, "LLVM refused the passes %s: %s", passes, message);
  LLVMDisposeErrorMessage(message);
  return false;
}

const char *ir_name(Value value) {
  size_t length = 0;
  return LLVMGetValueName2(value, &length);
}

LLVMOpcode ir_opcode(Value value) {
  return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

LLVMTypeKind ir_kind(Value value) {
  return LLVMGetTypeKind(LLVMTypeOf(value));
}

bool ir_is_float(Type type) {
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMHalfTypeKind || kind == LLVMBFloatTypeKind || kind == LLVMFloatTypeKind ||
         kind == LLVMDoubleTypeKind;
}

unsigned ir_bits(const Ir *ir, Type type) {
  return (unsigned)LLVMSizeOfTypeInBits(ir->layout, type);
}

uint64_t ir_bytes(const Ir *ir, Type type) {
  return LLVMABISizeOfType(ir->layout, type);
}

bool ir_constant(Value value, int64_t *result) {
  if (!LLVMIsAConstantInt(value) || ir_kind(value) != LLVMIntegerTypeKind ||
      LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
    return false;
  *result = LLVMConstIntGetSExtValue(value);
  return true;
}

Value ir_callee(Value value) {
  return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

const char *ir_callee_name(Value value) {
  Value callee = ir_callee(value);
  return callee ? ir_name(callee) : "";
}

Value ir_accessed_pointer(Value instruction) {
  switch (ir_opcode(instruction)) {
  case LLVMLoad:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return LLVMGetOperand(instruction, 0);
  case LLVMStore: return LLVMGetOperand(instruction, 1);
  default: return NULL;
  }
}

Type ir_accessed_type(Value instruction) {
  if (LLVMIsALoadInst(instruction)) return LLVMTypeOf(instruction);
  return LLVMTypeOf(LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 0 : 1));
}

bool ir_is_wide_access(Value instruction) {
  if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction)) return false;
  Type type = ir_accessed_type(instruction);
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == WIDE_ACCESS_BITS;
}

Value ir_incoming(Value phi, Block from) {
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
    if (LLVMGetIncomingBlock(phi, i) == from) return LLVMGetIncomingValue(phi, i);
  return NULL;
}

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

Type ir_type_attribute(Value function, unsigned parameter, const char *name) {
  LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(function, parameter + 1, attribute_kind(name));
  return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

GPtrArray *ir_instructions(Value function) {
  GPtrArray *instructions = g_ptr_array_new();
  EACH_BLOCK (block, function)
    EACH_INSTRUCTION (instruction, block) g_ptr_array_add(instructions, instruction);
  return instructions;
}

GPtrArray *ir_users(Value value) {
  GPtrArray *users = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  EACH_USE (use, value)
    if (g_hash_table_add(seen, LLVMGetUser(use))) g_ptr_array_add(users, LLVMGetUser(use));
  return users;
}

// clang splits a path wherever it leaves the directory of the compilation.
static char *whole_path(LLVMMetadataRef file) {
  unsigned name_length = 0, directory_length = 0;
  const char *name = LLVMDIFileGetFilename(file, &name_length),
             *directory = LLVMDIFileGetDirectory(file, &directory_length);
  g_autofree char *tail = g_strndup(name, name_length), *head = g_strndup(directory, directory_length);
  return g_canonicalize_filename(tail, head && g_path_is_absolute(head) ? head : NULL);
}

char *ir_source_position(Value instruction, unsigned *line, unsigned *column) {
  char *path = NULL;
  for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at; at = LLVMDILocationGetInlinedAt(at)) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(at));
    if (!file || !LLVMDILocationGetLine(at)) continue;
    g_free(path);
    path = whole_path(file);
    *line = LLVMDILocationGetLine(at);
    *column = LLVMDILocationGetColumn(at);
    if (!paths_is_library(path)) break;
  }
  return path;
}

char *ir_site(Value instruction) {
  unsigned line = 0, column = 0;
  g_autofree char *file = ir_source_position(instruction, &line, &column);
  return file ? g_strdup_printf("%s:%u", file, line) : g_strdup("an unknown line");
}

void ir_visit_offsets(const Ir *ir, Value gep, IrOffsetVisitor visit, void *context) {
  Type type = LLVMGetGEPSourceElementType(gep);
  for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
    Value index = LLVMGetOperand(gep, i);
    int64_t known = 0;
    const bool is_known = ir_constant(index, &known);
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      visit(context, NULL, (int64_t)LLVMOffsetOfElement(ir->layout, type, (unsigned)known));
      type = LLVMStructGetTypeAtIndex(type, (unsigned)known);
      continue;
    }
    if (i > 1) type = LLVMGetElementType(type);
    const uint64_t scale = ir_bytes(ir, type);
    visit(context, is_known ? NULL : index, (int64_t)(is_known ? scale * (uint64_t)known : scale));
  }
}

typedef struct OffsetSum {
  uint64_t bytes;
  bool variable;
} OffsetSum;

static void sum_offset(void *context, Value index, int64_t bytes) {
  OffsetSum *sum = context;
  sum->bytes += (uint64_t)bytes;
  sum->variable |= index != NULL;
}

Value ir_strip_offsets(const Ir *ir, Value pointer, int64_t *offset) {
  for (;; pointer = LLVMGetOperand(pointer, 0)) {
    const LLVMOpcode opcode = ir_opcode(pointer);
    if (opcode == LLVMAddrSpaceCast) continue;
    if (opcode != LLVMGetElementPtr) return pointer;
    OffsetSum sum = {(uint64_t)*offset, false};
    ir_visit_offsets(ir, pointer, sum_offset, &sum);
    if (sum.variable) return pointer;
    *offset = (int64_t)sum.bytes;
  }
}

Value ir_strip_indexing(Value pointer) {
  while (ir_opcode(pointer) == LLVMGetElementPtr || ir_opcode(pointer) == LLVMAddrSpaceCast)
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

GPtrArray *ir_origins(Value pointer) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) work = g_ptr_array_new();
  GPtrArray *origins = g_ptr_array_new();
  g_ptr_array_add(work, pointer);
  for (guint i = 0; i < work->len; i++) {
    Value value = ir_strip_indexing(work->pdata[i]);
    if (LLVMIsUndef(value) || !g_hash_table_add(seen, value)) continue;
    const LLVMOpcode opcode = ir_opcode(value);
    if (opcode != LLVMPHI && opcode != LLVMSelect && opcode != LLVMFreeze) {
      g_ptr_array_add(origins, value);
      continue;
    }
    for (int k = opcode == LLVMSelect ? 1 : 0; k < LLVMGetNumOperands(value); k++)
      g_ptr_array_add(work, LLVMGetOperand(value, k));
  }
  return origins;
}

bool ir_may_point_into(Value pointer, bool (*accepts)(Value root)) {
  g_autoptr(GPtrArray) origins = ir_origins(pointer);
  EACH_ITEM (origin, origins)
    if (accepts(origin)) return true;
  return false;
}

void ir_before(const Ir *ir, Value instruction) {
  LLVMPositionBuilderBefore(ir->builder, instruction);
}

void ir_after(const Ir *ir, Value instruction) {
  Value next = LLVMGetNextInstruction(instruction);
  while (LLVMIsAPHINode(next)) next = LLVMGetNextInstruction(next);
  ir_before(ir, next);
}

void ir_at_end(const Ir *ir, Block block) {
  LLVMPositionBuilderAtEnd(ir->builder, block);
}

Block ir_here(const Ir *ir) {
  return LLVMGetInsertBlock(ir->builder);
}

Block ir_new_block(const Ir *ir, const char *name) {
  Block block = LLVMCreateBasicBlockInContext(ir->context, name);
  LLVMInsertExistingBasicBlockAfterInsertBlock(ir->builder, block);
  return block;
}

static Value in_every_element(Type vector, Value element) {
  const unsigned count = LLVMGetVectorSize(vector);
  g_autofree Value *elements = g_new(Value, count);
  for (unsigned i = 0; i < count; i++) elements[i] = element;
  return LLVMConstVector(elements, count);
}

Value ir_int(Type type, int64_t value) {
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    return in_every_element(type, ir_int(LLVMGetElementType(type), value));
  const unsigned bits = LLVMGetIntTypeWidth(type);
  return bits < 64 ? LLVMConstInt(type, (uint64_t)value & ((UINT64_C(1) << bits) - 1), false)
                   : LLVMConstInt(type, (uint64_t)value, true);
}

Value ir_real(Type type, double value) {
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) return LLVMConstReal(type, value);
  return in_every_element(type, LLVMConstReal(LLVMGetElementType(type), value));
}

Value ir_op(const Ir *ir, LLVMOpcode opcode, Value left, Value right) {
  return LLVMBuildBinOp(ir->builder, opcode, left, right, "");
}

Value ir_op_int(const Ir *ir, LLVMOpcode opcode, Value left, int64_t right) {
  if (opcode == LLVMAdd && right == 0) return left;
  return ir_op(ir, opcode, left, ir_int(LLVMTypeOf(left), right));
}

Value ir_compare(const Ir *ir, LLVMIntPredicate predicate, Value left, Value right) {
  return LLVMBuildICmp(ir->builder, predicate, left, right, "");
}

Value ir_compare_int(const Ir *ir, LLVMIntPredicate predicate, Value left, int64_t right) {
  return ir_compare(ir, predicate, left, ir_int(LLVMTypeOf(left), right));
}

Value ir_select(const Ir *ir, Value condition, Value yes, Value no) {
  return LLVMBuildSelect(ir->builder, condition, yes, no, "");
}

Value ir_resize(const Ir *ir, Value value, Type type) {
  return LLVMBuildIntCast2(ir->builder, value, type, false, "");
}

Value ir_to_bits(const Ir *ir, Value value) {
  if (ir_kind(value) == LLVMPointerTypeKind) return LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
  return LLVMBuildBitCast(ir->builder, value, LLVMIntTypeInContext(ir->context, ir_bits(ir, LLVMTypeOf(value))), "");
}

Value ir_from_bits(const Ir *ir, Value bits, Type type) {
  bits = ir_resize(ir, bits, LLVMIntTypeInContext(ir->context, ir_bits(ir, type)));
  if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) return LLVMBuildIntToPtr(ir->builder, bits, type, "");
  return LLVMBuildBitCast(ir->builder, bits, type, "");
}

Value ir_offset(const Ir *ir, Value pointer, Value bytes) {
  return LLVMBuildGEP2(ir->builder, ir->i8, pointer, &bytes, 1, "");
}

Value ir_offset_int(const Ir *ir, Value pointer, int64_t bytes) {
  return bytes ? ir_offset(ir, pointer, ir_int(ir->i64, bytes)) : pointer;
}

Value ir_load(const Ir *ir, Type type, Value pointer, unsigned alignment) {
  Value load = LLVMBuildLoad2(ir->builder, type, pointer, "");
  LLVMSetAlignment(load, alignment);
  return load;
}

Value ir_store(const Ir *ir, Value value, Value pointer, unsigned alignment) {
  Value store = LLVMBuildStore(ir->builder, value, pointer);
  LLVMSetAlignment(store, alignment);
  return store;
}

Value ir_phi(const Ir *ir, Value first, Block first_from, Value second, Block second_from) {
  Value phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(first), "");
  LLVMAddIncoming(phi, (Value[]){first, second}, (Block[]){first_from, second_from}, second ? 2 : 1);
  return phi;
}

Value ir_local(const Ir *ir, Type type) {
  Block entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(ir_here(ir)));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir->context);
  LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
  Value local = LLVMBuildAlloca(builder, type, "");
  LLVMDisposeBuilder(builder);
  return local;
}

static Type function_type(Type result, Value *arguments, unsigned count) {
  g_autofree Type *types = g_new(Type, count + 1);
  for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(arguments[i]);
  return LLVMFunctionType(result, types, count, false);
}

Value ir_call_pointer(const Ir *ir, Value callee, Type result, Value *arguments, unsigned count) {
  return LLVMBuildCall2(ir->builder, function_type(result, arguments, count), callee, arguments, count, "");
}

Value ir_call(const Ir *ir, const char *name, Type result, Value *arguments, unsigned count) {
  Value callee = LLVMGetNamedFunction(ir->module, name);
  if (!callee) callee = LLVMAddFunction(ir->module, name, function_type(result, arguments, count));
  return ir_call_pointer(ir, callee, result, arguments, count);
}

Value ir_intrinsic(const Ir *ir, const char *name, Type *overloads, unsigned overload_count, Value *arguments,
                   unsigned count) {
  const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  g_assert(id != 0);
  Value callee = LLVMGetIntrinsicDeclaration(ir->module, id, overloads, overload_count);
  return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

Value ir_simple_intrinsic(const Ir *ir, const char *name, Value *arguments, unsigned count) {
  return ir_intrinsic(ir, name, (Type[]){LLVMTypeOf(arguments[0])}, 1, arguments, count);
}

void ir_replace(Value instruction, Value replacement) {
  if (LLVMGetFirstUse(instruction))
    LLVMReplaceAllUsesWith(instruction, replacement ? replacement : LLVMConstNull(LLVMTypeOf(instruction)));
  LLVMInstructionEraseFromParent(instruction);
}

void ir_add_attribute(const Ir *ir, Value function, LLVMAttributeIndex index, const char *name, uint64_t value) {
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(ir->context, attribute_kind(name), value);
  if (LLVMIsACallInst(function))
    LLVMAddCallSiteAttribute(function, index, attribute);
  else
    LLVMAddAttributeAtIndex(function, index, attribute);
}

void ir_remove_attribute(Value function_or_call, LLVMAttributeIndex index, const char *name) {
  if (LLVMIsACallInst(function_or_call))
    LLVMRemoveCallSiteEnumAttribute(function_or_call, index, attribute_kind(name));
  else
    LLVMRemoveEnumAttributeAtIndex(function_or_call, index, attribute_kind(name));
}

Block ir_split_before(const Ir *ir, Value instruction) {
  Block tail = LLVMGetInstructionParent(instruction);
  Block head = LLVMInsertBasicBlockInContext(ir->context, tail, "");
  g_autoptr(GPtrArray) branches = ir_users(LLVMBasicBlockAsValue(tail));
  EACH_ITEM (branch, branches)
    for (unsigned i = 0; LLVMIsATerminatorInst(branch) && i < LLVMGetNumSuccessors(branch); i++)
      if (LLVMGetSuccessor(branch, i) == tail) LLVMSetSuccessor(branch, i, head);

  ir_at_end(ir, head);
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  for (Value moved = LLVMGetFirstInstruction(tail); moved != instruction; moved = LLVMGetFirstInstruction(tail)) {
    LLVMInstructionRemoveFromParent(moved);
    LLVMInsertIntoBuilder(ir->builder, moved);
  }
  LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(instruction));
  return head;
}

unsigned ir_stated_alignment(Value call, unsigned argument) {
  LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, argument + 1, attribute_kind("align"));
  return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
}
