// The last rewrite of the scalar kernel. Afterwards every instruction is one that the vectoriser knows, every
// getelementptr adds one 64-bit byte offset, branches have at most two ways, and loops are in simplified, closed form.
#include "simt/compilation.h"

#include <string.h>

typedef struct OffsetChain {
  const Ir *ir;
  Value pointer;
  int64_t constant;
} OffsetChain;

static void add_offset(void *context, Value index, int64_t scale) {
  OffsetChain *chain = context;
  const Ir *ir = chain->ir;
  if (!index) {
    chain->constant = (int64_t)((uint64_t)chain->constant + (uint64_t)scale);
    return;
  }
  Value bytes = LLVMBuildIntCast2(ir->builder, index, ir->i64, true, "");
  chain->pointer = ir_offset(ir, chain->pointer, scale == 1 ? bytes : ir_op_int(ir, LLVMMul, bytes, scale));
}

static void flatten_offsets(const Ir *ir, Value gep) {
  ir_before(ir, gep);
  OffsetChain chain = {ir, LLVMGetOperand(gep, 0), 0};
  ir_visit_offsets(ir, gep, add_offset, &chain);
  ir_replace(gep, ir_offset_int(ir, chain.pointer, chain.constant));
}

static bool is_lane_type(const Ir *ir, Type type) {
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  return ir_is_float(type) || kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind || type == ir->none;
}

// Accesses move 1, 2, 4 or 8 bytes, or 16 if they are atomic; the rest are made of such.
static void split_odd_access(const Ir *ir, Value access) {
  Type type = ir_accessed_type(access);
  const int64_t bytes = (int64_t)LLVMStoreSizeOfType(ir->layout, type);
  const bool stores = LLVMIsAStoreInst(access);
  ir_before(ir, access);
  Type whole = LLVMIntTypeInContext(ir->context, 8 * bytes);
  Value bits = stores ? ir_resize(ir, LLVMGetOperand(access, 0), whole) : ir_int(whole, 0);
  for (int64_t done = 0, step = 8; done < bytes; done += step) {
    while (done + step > bytes) step /= 2;
    Type piece = LLVMIntTypeInContext(ir->context, 8 * step);
    Value at = ir_offset_int(ir, ir_accessed_pointer(access), done);
    Value part = stores ? ir_store(ir, ir_resize(ir, ir_op_int(ir, LLVMLShr, bits, 8 * done), piece), at, 1)
                        : ir_load(ir, piece, at, 1);
    LLVMSetVolatile(part, LLVMGetVolatile(access));
    if (!stores) bits = ir_op(ir, LLVMOr, bits, ir_op_int(ir, LLVMShl, ir_resize(ir, part, whole), 8 * done));
  }
  ir_replace(access, stores ? NULL : ir_resize(ir, bits, type));
}

static void legalise_access(const Ir *ir, Value access) {
  Type type = ir_accessed_type(access);
  const unsigned bits = ir_bits(ir, type);
  const bool atomic = LLVMIsAAtomicCmpXchgInst(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
  if (!is_lane_type(ir, type))
    dialect_refuse(ir, access, "long double and 128-bit floating point");
  else if (LLVMIsAAtomicRMWInst(access) && ir_is_float(type) &&
           LLVMGetAtomicRMWBinOp(access) != LLVMAtomicRMWBinOpXchg &&
           (bits < 32 || LLVMGetAtomicRMWBinOp(access) > LLVMAtomicRMWBinOpFMin))
    dialect_refuse(ir, access, "this floating-point atomic builtin on %u bits", bits);
  else if (bits == 8 || bits == 16 || bits == 32 || bits == 64 || (atomic && ir_is_wide_access(access)))
    return;
  else if (atomic)
    dialect_refuse(ir, access, "an atomic operation on %u bits", bits);
  else
    split_odd_access(ir, access);
}

static void legalise_call(const Ir *ir, Value call) {
  const char *name = ir_callee_name(call);
  if (dialect_primitive(call) != PRIMITIVE_NONE || dialect_elementwise(call)) return;
  if (strcmp(name, "llvm.assume") == 0 || g_str_has_prefix(name, "llvm.experimental.noalias")) {
    ir_replace(call, NULL);
  } else if (g_str_has_prefix(name, "llvm.ptrmask")) {
    ir_before(ir, call);
    Value bits = ir_op(ir, LLVMAnd, ir_to_bits(ir, LLVMGetOperand(call, 0)), LLVMGetOperand(call, 1));
    ir_replace(call, ir_from_bits(ir, bits, LLVMTypeOf(call)));
  } else if (g_str_has_prefix(name, "llvm.")) {
    dialect_refuse(ir, call, "the intrinsic %s", name);
  } else {
    g_autofree char *spelled = simt_demangle(name);
    dialect_refuse(ir, call, "a call of %s, which has no device code", spelled);
  }
}

static void legalise_instruction(const Ir *ir, Value instruction) {
  const LLVMOpcode opcode = ir_opcode(instruction);
  if (ir_accessed_pointer(instruction))
    legalise_access(ir, instruction);
  else if (!is_lane_type(ir, LLVMTypeOf(instruction)) && ir_kind(instruction) != LLVMStructTypeKind)
    dialect_refuse(ir, instruction, "long double and 128-bit floating point");
  else if (opcode == LLVMGetElementPtr)
    flatten_offsets(ir, instruction);
  else if (opcode == LLVMCall)
    legalise_call(ir, instruction);
  else if (opcode == LLVMVAArg || opcode == LLVMFRem)
    dialect_refuse(ir, instruction, opcode == LLVMVAArg ? "va_arg" : "a remainder of vectors");
}

// The way that a branch takes instead of leading to `dead_end`, its only way in; NULL if there is none such.
static Block sibling(Block dead_end, Block *from) {
  LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(dead_end));
  Value branch = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
  if (!branch || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch)) return NULL;
  *from = LLVMGetInstructionParent(branch);
  return LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == dead_end ? 1 : 0);
}

// A failed assertion never comes back, but pretending that it does keeps it from counting as an exit of its loop. The
// trap then runs at once, and the lanes around it still count as converged.
static void rejoin_dead_ends(const Ir *ir, Value kernel) {
  EACH_BLOCK (block, kernel) {
    Value last = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsAUnreachableInst(last)) continue;
    ir_before(ir, last);
    dialect_trap(ir, "code that was marked unreachable, such as the end of a function that returns no value");
    Block from = NULL, other = sibling(block, &from);
    if (!other) continue;
    EACH_PHI (phi, other) LLVMAddIncoming(phi, (Value[]){ir_incoming(phi, from)}, &block, 1);
    ir_replace(last, LLVMBuildBr(ir->builder, other));
  }
}

// loop-simplify may split a loop with several back edges into two nested ones, unless it holds a convergent call. In
// lockstep, lanes that retry a lock in the inner one would starve its holder.
static bool simplify_loops(Compilation *compilation, GError **error) {
  Ir *ir = &compilation->ir;
  g_autoptr(GPtrArray) pins = g_ptr_array_new();
  if (!compilation->options->independent_lanes && has_polls(compilation)) {
    EACH_BLOCK (block, compilation->kernel) {
      ir_before(ir, LLVMGetBasicBlockTerminator(block));
      g_ptr_array_add(pins, dialect_call(ir, PRIMITIVE_ACTIVE_LANES, ir->i64, NULL, 0));
    }
  }
  if (!ir_run_passes(ir, "function(loop-simplify,lcssa)", NULL, error)) return false;
  EACH_ITEM (pin, pins) ir_replace(pin, NULL);
  return true;
}

bool legalise(Compilation *compilation, GError **error) {
  Ir *ir = &compilation->ir;
  g_autoptr(GPtrArray) instructions = ir_instructions(compilation->kernel);
  EACH_ITEM (instruction, instructions) legalise_instruction(ir, instruction);
  EACH_BLOCK (block, compilation->kernel) {
    const LLVMOpcode opcode = ir_opcode(LLVMGetBasicBlockTerminator(block));
    if (opcode != LLVMBr && opcode != LLVMSwitch && opcode != LLVMRet && opcode != LLVMUnreachable)
      return error_set(error, ERROR_UNSUPPORTED, "exceptions and computed goto in device code are not supported");
  }
  if (!ir_run_passes(ir, "function(early-cse,dce,lower-switch,unreachableblockelim,mergereturn)", NULL, error))
    return false;
  rejoin_dead_ends(ir, compilation->kernel);
  return simplify_loops(compilation, error);
}
