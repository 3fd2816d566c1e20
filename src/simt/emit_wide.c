// Indivisible loads and stores of 16 bytes, lane by lane. A processor with AVX moves an aligned vector of that size in
// one piece.
#include "simt/emit.h"

typedef struct WideAccess {
  Value source;
  Value addresses, stored; // vectors; the second is NULL for a load
} WideAccess;

static Value access_for_lane(Emitter *emitter, Value lane, void *data) {
  const Ir *ir = emitter->ir;
  const WideAccess *access = data;
  Type moved = LLVMVectorType(ir->i64, 2);
  Value address = LLVMBuildExtractElement(ir->builder, access->addresses, lane, "");
  ir_call_pointer(ir, emit_import(emitter, IMPORT_HELPER, "check"), ir->none,
                  VALUES(emitter->context, address, ir_int(ir->i32, WIDE_ACCESS_BITS / 8),
                         ir_int(ir->i32, access->stored != NULL), emit_site(emitter, access->source)));
  Value pointer = LLVMBuildIntToPtr(ir->builder, address, ir->pointer, "");
  if (access->stored) {
    Value value = LLVMBuildExtractElement(ir->builder, access->stored, lane, "");
    LLVMSetVolatile(ir_store(ir, LLVMBuildBitCast(ir->builder, value, moved, ""), pointer, 1), true);
    return NULL;
  }
  Value value = ir_load(ir, moved, pointer, 1);
  LLVMSetVolatile(value, true);
  return LLVMBuildBitCast(ir->builder, value, LLVMTypeOf(access->source), "");
}

Value emit_wide_access(Emitter *emitter, Value source) {
  WideAccess access = {source, emit_vector(emitter, ir_accessed_pointer(source)),
                       LLVMIsAStoreInst(source) ? emit_vector(emitter, LLVMGetOperand(source, 0)) : NULL};
  emitter->compilation->code->info.accesses++;
  emitter->compilation->code->info.gathers++;
  return emit_for_each_lane(emitter, LLVMTypeOf(source), access_for_lane, &access);
}
