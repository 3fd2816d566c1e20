// Short forms of LLVM's C API, and the few edits that it lacks.
#pragma once

#include "base/error.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMBasicBlockRef Block;

typedef struct Ir {
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMTargetDataRef layout;
  Type none, i1, i8, i32, i64, f32, f64, pointer;
} Ir;

// Every address space has 64-bit pointers here, whichever GPU the module was compiled for.
#define IR_DATA_LAYOUT "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

enum { IR_SHARED_SPACE = 3, WIDE_ACCESS_BITS = 128 };

#define EACH_FUNCTION(function, module)                                                                                \
  for (Value function = LLVMGetFirstFunction(module); (function); (function) = LLVMGetNextFunction(function))
#define EACH_GLOBAL(global, module)                                                                                    \
  for (Value global = LLVMGetFirstGlobal(module); (global); (global) = LLVMGetNextGlobal(global))
#define EACH_BLOCK(block, function)                                                                                    \
  for (Block block = LLVMGetFirstBasicBlock(function); (block); (block) = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(instruction, block)                                                                           \
  for (Value instruction = LLVMGetFirstInstruction(block); (instruction);                                              \
       (instruction) = LLVMGetNextInstruction(instruction))
#define EACH_PHI(phi, block)                                                                                           \
  for (Value phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi); (phi) = LLVMGetNextInstruction(phi))
#define EACH_USE(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))
#define EACH_ITEM(item, array)                                                                                         \
  for (void **item##_at = (array)->pdata, *(item) = NULL;                                                              \
       (array)->len && item##_at < (array)->pdata + (array)->len && ((item) = *item##_at, true); item##_at++)

// Expands to the two arguments "array, count".
#define VALUES(...) (Value[]){__VA_ARGS__}, (unsigned)(sizeof((Value[]){__VA_ARGS__}) / sizeof(Value))

// Makes an empty module, owned with its builder by `ir`.
void ir_open(Ir *ir, LLVMContextRef context, const char *name);
void ir_close(Ir *ir);

bool ir_run_passes(Ir *ir, const char *passes, LLVMTargetMachineRef machine, GError **error);

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

// Looking.
const char *ir_name(Value value);
LLVMOpcode ir_opcode(Value value); // of an instruction or constant expression; 0 for anything else
LLVMTypeKind ir_kind(Value value);
bool ir_is_float(Type type);
unsigned ir_bits(const Ir *ir, Type type);
uint64_t ir_bytes(const Ir *ir, Type type);
bool ir_constant(Value value, int64_t *result); // an integer of up to 64 bits, sign-extended
Value ir_callee(Value value);                   // NULL unless it is a direct call
const char *ir_callee_name(Value value);        // "" unless it is a direct call
Value ir_accessed_pointer(Value instruction);   // of a load, store or atomic; otherwise NULL
Type ir_accessed_type(Value instruction);
bool ir_is_wide_access(Value instruction); // a load or store of an integer of WIDE_ACCESS_BITS
Value ir_incoming(Value phi, Block from);
Type ir_type_attribute(Value function, unsigned parameter, const char *name);
// Snapshots that stay valid while the IR is edited.
GPtrArray *ir_instructions(Value function);
GPtrArray *ir_users(Value value); // each once
// The innermost frame outside the system's headers: its file (NULL if unknown), or "file:line". The caller frees them.
char *ir_source_position(Value instruction, unsigned *line, unsigned *column);
char *ir_site(Value instruction);
unsigned ir_stated_alignment(Value call, unsigned argument);

// One index of a getelementptr adds index * scale bytes, or `bytes` when `index` is NULL.
typedef void (*IrOffsetVisitor)(void *context, Value index, int64_t scale_or_bytes);
void ir_visit_offsets(const Ir *ir, Value gep, IrOffsetVisitor visit, void *context);
// Looks through casts and constant offsets, adding the latter to *offset.
Value ir_strip_offsets(const Ir *ir, Value pointer, int64_t *offset);
// Whether `accepts` holds for anything that the pointer may be an offset from.
bool ir_may_point_into(Value pointer, bool (*accepts)(Value root));
// Looks through casts and offsets of any kind.
Value ir_strip_indexing(Value pointer);
// The pointers from which this one may be derived, each once.
GPtrArray *ir_origins(Value pointer);

// Building, at the builder's position.
void ir_before(const Ir *ir, Value instruction);
void ir_after(const Ir *ir, Value instruction); // after all phis, if it is one
void ir_at_end(const Ir *ir, Block block);
Block ir_here(const Ir *ir);
Block ir_new_block(const Ir *ir, const char *name); // placed after the current one
Value ir_int(Type type, int64_t value);             // in every element, if `type` is a vector
Value ir_real(Type type, double value);
Value ir_op(const Ir *ir, LLVMOpcode opcode, Value left, Value right);
Value ir_op_int(const Ir *ir, LLVMOpcode opcode, Value left, int64_t right);
Value ir_compare(const Ir *ir, LLVMIntPredicate predicate, Value left, Value right);
Value ir_compare_int(const Ir *ir, LLVMIntPredicate predicate, Value left, int64_t right);
Value ir_select(const Ir *ir, Value condition, Value yes, Value no);
Value ir_resize(const Ir *ir, Value value, Type type); // zero-extends or truncates
Value ir_to_bits(const Ir *ir, Value value);           // a scalar as an integer of its size
Value ir_from_bits(const Ir *ir, Value bits, Type type);
Value ir_offset(const Ir *ir, Value pointer, Value bytes);
Value ir_offset_int(const Ir *ir, Value pointer, int64_t bytes);
Value ir_load(const Ir *ir, Type type, Value pointer, unsigned alignment);
Value ir_store(const Ir *ir, Value value, Value pointer, unsigned alignment);
Value ir_phi(const Ir *ir, Value first, Block first_from, Value second, Block second_from);
Value ir_local(const Ir *ir, Type type); // an alloca in the entry block
Value ir_call(const Ir *ir, const char *name, Type result, Value *arguments, unsigned count);
Value ir_call_pointer(const Ir *ir, Value callee, Type result, Value *arguments, unsigned count);
Value ir_intrinsic(const Ir *ir, const char *name, Type *overloads, unsigned overload_count, Value *arguments,
                   unsigned count);
// An intrinsic whose only overloaded type is that of its first argument.
Value ir_simple_intrinsic(const Ir *ir, const char *name, Value *arguments, unsigned count);

// Editing.
void ir_replace(Value instruction, Value replacement); // `replacement` may be NULL when nothing uses the result
void ir_add_attribute(const Ir *ir, Value function, LLVMAttributeIndex index, const char *name, uint64_t value);
void ir_remove_attribute(Value function_or_call, LLVMAttributeIndex index, const char *name);
// Moves what precedes `instruction` into a new block that takes over the predecessors, and leaves the builder at its
// end, where the caller adds the way on. (The C API cannot re-label phis, so the tail keeps the old block.)
Block ir_split_before(const Ir *ir, Value instruction);
