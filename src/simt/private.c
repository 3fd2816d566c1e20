// Places the private arrays that did not become registers in the warp's private memory.
//
// Where only loads and stores see an array's address, its elements are interleaved by lane, as a GPU's local memory
// is: the same index in every lane is then one vector access. An array whose address escapes stays whole for each lane.
#include "simt/compilation.h"

enum { MOST_PRIVATE_BYTES = 512 * 1024 }; // a thread's local memory on NVIDIA's GPUs

static bool passes_pointer_on(Value user) {
  const LLVMOpcode opcode = ir_opcode(user);
  return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMPHI || opcode == LLVMSelect;
}

static bool mixes_in_other_pointers(Value derived, GHashTable *pointers) {
  if (!LLVMIsAPHINode(derived) && !LLVMIsASelectInst(derived)) return false;
  for (int i = LLVMIsASelectInst(derived) ? 1 : 0; i < LLVMGetNumOperands(derived); i++) {
    Value operand = LLVMGetOperand(derived, i);
    if (!g_hash_table_contains(pointers, operand) && !LLVMIsUndef(operand)) return true;
  }
  return false;
}

// Collects the accesses and returns the bytes to interleave by, or 0 if the array must stay whole.
static unsigned find_granule(const Ir *ir, Value array, GPtrArray *accesses) {
  g_autoptr(GHashTable) pointers = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) derived = g_ptr_array_new();
  g_hash_table_add(pointers, array);
  g_ptr_array_add(derived, array);
  unsigned granule = 8;
  for (guint i = 0; i < derived->len; i++)
    EACH_USE (use, derived->pdata[i]) {
      Value user = LLVMGetUser(use);
      if (passes_pointer_on(user)) {
        if (g_hash_table_add(pointers, user)) g_ptr_array_add(derived, user);
      } else if (LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != derived->pdata[i])) {
        granule = MIN(granule, LLVMGetAlignment(user));
        while (LLVMStoreSizeOfType(ir->layout, ir_accessed_type(user)) % granule) granule /= 2;
        g_ptr_array_add(accesses, user);
      } else if (!LLVMIsAICmpInst(user)) {
        return 0;
      }
    }
  EACH_ITEM (pointer, derived)
    if (mixes_in_other_pointers(pointer, pointers)) return 0;
  return granule;
}

static void interleave(const Compilation *compilation, Value access, Value array, Value own_start, unsigned granule) {
  const Ir *ir = &compilation->ir;
  ir_before(ir, access);
  Value offset = ir_op(ir, LLVMSub, ir_to_bits(ir, ir_accessed_pointer(access)), ir_to_bits(ir, array));
  Value first = ir_offset(ir, own_start, ir_op_int(ir, LLVMMul, offset, compilation->lanes));
  Type type = ir_accessed_type(access);
  const int64_t bytes = (int64_t)LLVMStoreSizeOfType(ir->layout, type);
  if (bytes == granule) {
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, first);
    LLVMSetAlignment(access, granule);
    return;
  }
  Type whole = LLVMIntTypeInContext(ir->context, 8 * bytes), piece = LLVMIntTypeInContext(ir->context, 8 * granule);
  const bool stores = LLVMIsAStoreInst(access);
  Value bits = stores ? ir_resize(ir, ir_to_bits(ir, LLVMGetOperand(access, 0)), whole) : ir_int(whole, 0);
  for (int64_t done = 0; done < bytes; done += granule) {
    Value at = ir_offset_int(ir, first, done * compilation->lanes);
    if (stores) {
      ir_store(ir, ir_resize(ir, ir_op_int(ir, LLVMLShr, bits, 8 * done), piece), at, granule);
    } else {
      Value loaded = ir_resize(ir, ir_load(ir, piece, at, granule), whole);
      bits = ir_op(ir, LLVMOr, bits, ir_op_int(ir, LLVMShl, loaded, 8 * done));
    }
  }
  ir_replace(access, stores ? NULL : ir_from_bits(ir, bits, type));
}

static void place(Compilation *compilation, Value array, uint64_t count) {
  const Ir *ir = &compilation->ir;
  const uint64_t alignment = MAX(LLVMGetAlignment(array), 8);
  const uint64_t bytes = align_up(count * ir_bytes(ir, LLVMGetAllocatedType(array)), alignment);
  const uint64_t start = align_up(compilation->code->info.private_bytes, alignment);
  compilation->code->info.private_bytes = start + bytes;

  g_autoptr(GPtrArray) accesses = g_ptr_array_new();
  const unsigned granule = find_granule(ir, array, accesses);
  ir_before(ir, array);
  Value base = dialect_call(ir, PRIMITIVE_PRIVATE_BASE, ir->pointer, NULL, 0);
  base = ir_offset_int(ir, base, (int64_t)(start * compilation->lanes));
  Value lane = ir_resize(ir, dialect_call(ir, PRIMITIVE_LANE, ir->i32, NULL, 0), ir->i64);
  Value own_start = ir_offset(ir, base, ir_op_int(ir, LLVMMul, lane, (int64_t)(granule ? granule : bytes)));
  if (granule) {
    EACH_ITEM (access, accesses) interleave(compilation, access, array, own_start, granule);
  }
  ir_replace(array, granule ? base : own_start);
}

bool place_private_memory(Compilation *compilation, GError **error) {
  g_autoptr(GPtrArray) all = ir_instructions(compilation->kernel), arrays = g_ptr_array_new();
  EACH_ITEM (instruction, all) {
    if (LLVMIsAAllocaInst(instruction)) g_ptr_array_add(arrays, instruction);
    if (g_str_has_prefix(ir_callee_name(instruction), "llvm.lifetime.")) ir_replace(instruction, NULL);
  }
  EACH_ITEM (array, arrays) {
    int64_t count = 0;
    if (ir_constant(LLVMGetOperand(array, 0), &count))
      place(compilation, array, (uint64_t)count);
    else
      dialect_refuse(&compilation->ir, array, "alloca with a size known only at run time");
  }
  if (compilation->code->info.private_bytes <= (size_t)MOST_PRIVATE_BYTES * 2) return true;
  return error_set(error, ERROR_UNSUPPORTED, "the kernel needs %zu bytes of private memory a thread; a GPU has %d",
                   compilation->code->info.private_bytes, MOST_PRIVATE_BYTES);
}
