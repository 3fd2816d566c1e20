// Where pointers come from. An offset from a valid pointer lands in the arena or its guards, so only pointers of
// unknown origin need a test at each access.
#include "simt/emit.h"

static bool note_parameter(const Compilation *compilation, Value load, GArray *offsets) {
  int64_t offset = 0;
  if (!LLVMIsAArgument(ir_strip_offsets(&compilation->ir, LLVMGetOperand(load, 0), &offset)) || offset < 0 ||
      (uint64_t)offset + 8 > compilation->source->info.parameter_bytes || compilation->variant->distrust_parameters)
    return false;
  g_array_append_vals(offsets, &(uint32_t){(uint32_t)offset}, 1);
  return true;
}

static void add_once(GArray *offsets, uint32_t offset) {
  for (guint i = 0; i < offsets->len; i++)
    if (g_array_index(offsets, uint32_t, i) == offset) return;
  g_array_append_val(offsets, offset);
}

Origin pointer_origin(Compilation *compilation, Value pointer) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) work = g_ptr_array_new();
  g_autoptr(GArray) parameters = g_array_new(false, false, sizeof(uint32_t));
  Origin origin = ORIGIN_BLOCK;
  g_ptr_array_add(work, pointer);
  while (work->len) {
    Value value = g_ptr_array_remove_index(work, work->len - 1);
    if (!g_hash_table_add(seen, value)) continue;
    const LLVMOpcode opcode = ir_opcode(value);
    const Primitive primitive = dialect_primitive(value);
    if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze) {
      g_ptr_array_add(work, LLVMGetOperand(value, 0));
    } else if (opcode == LLVMPHI || opcode == LLVMSelect) {
      for (int i = opcode == LLVMSelect ? 1 : 0; i < LLVMGetNumOperands(value); i++)
        g_ptr_array_add(work, LLVMGetOperand(value, i));
    } else if (LLVMIsAGlobalVariable(value) || (opcode == LLVMLoad && note_parameter(compilation, value, parameters))) {
      if (opcode == LLVMLoad || !symbol_is_shared(value)) origin = ORIGIN_DEVICE;
    } else if (!LLVMIsAArgument(value) && !LLVMIsUndef(value) && primitive != PRIMITIVE_SHARED_BASE &&
               primitive != PRIMITIVE_PRIVATE_BASE) {
      return ORIGIN_UNKNOWN;
    }
  }
  for (guint i = 0; i < parameters->len; i++)
    add_once(compilation->code->pointer_offsets, g_array_index(parameters, uint32_t, i));
  return origin;
}
