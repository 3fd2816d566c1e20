// Shuffles, votes and matches on the fast tier, as vector instructions. The general tier has its own, in warp.c.
#include "simt/emit.h"

static Value permute_piece(const Emitter *emitter, Value *pieces, unsigned count, Value sources) {
  const Ir *ir = emitter->ir;
  const unsigned width = LLVMGetVectorSize(LLVMTypeOf(sources));
  if (width == 16 && count == 2)
    return ir_intrinsic(ir, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0, VALUES(pieces[0], sources, pieces[1]));
  if (width == 8 && count == 1) return ir_intrinsic(ir, "llvm.x86.avx2.permd", NULL, 0, VALUES(pieces[0], sources));
  Value low = permute_piece(emitter, pieces, count / 2, sources);
  Value high = permute_piece(emitter, pieces + count / 2, count / 2, sources);
  return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, ir_op_int(ir, LLVMAnd, sources, count / 2 * (int64_t)width), 0),
                   low, high);
}

static Value fetch_for_lane(Emitter *emitter, Value lane, void *data) {
  const Value *values_and_sources = data;
  LLVMBuilderRef builder = emitter->ir->builder;
  Value source = LLVMBuildExtractElement(builder, values_and_sources[1], lane, "");
  return LLVMBuildExtractElement(builder, values_and_sources[0], source, "");
}

static Value permute(Emitter *emitter, Value values, Value sources) {
  const Ir *ir = emitter->ir;
  sources = ir_op_int(ir, LLVMAnd, sources, emitter->lanes - 1);
  if (LLVMIsAConstantDataVector(sources) || LLVMIsAConstantAggregateZero(sources))
    return LLVMBuildShuffleVector(ir->builder, values, LLVMGetPoison(LLVMTypeOf(values)), sources, "");
  const unsigned width = emitter->compilation->target->vector_bits / 32, count = emitter->lanes / width;
  if (width < 8) return emit_for_each_lane(emitter, ir->i32, fetch_for_lane, (Value[]){values, sources});
  Value pieces[MOST_GROUPS], results[MOST_GROUPS];
  for (unsigned i = 0; i < count; i++) pieces[i] = emit_slice(emitter, values, i * width, width);
  for (unsigned i = 0; i < count; i++)
    results[i] = permute_piece(emitter, pieces, count, emit_slice(emitter, sources, i * width, width));
  return emit_concatenation(emitter, results, count);
}

static Lanes shuffle(Emitter *emitter, Value call) {
  const Ir *ir = emitter->ir;
  Value values = emit_vector(emitter, LLVMGetOperand(call, 1));
  values = ir_select(ir, emitter->mask, values, LLVMConstNull(LLVMTypeOf(values)));
  const Lanes sources = emit_lanes(emitter, LLVMGetOperand(call, 2));
  Lanes result = {.shape = shape_of(emitter->shapes, call)};
  for (unsigned i = 0; i < result.shape.groups; i++) {
    Value source = lanes_at(emitter, &sources, i * emitter->lanes / result.shape.groups);
    result.bases[i] =
        LLVMBuildExtractElement(ir->builder, values, ir_op_int(ir, LLVMAnd, source, emitter->lanes - 1), "");
  }
  if (!result.shape.groups) result.vector = permute(emitter, values, lanes_vector(emitter, &sources));
  return result;
}

static Lanes ballot(Emitter *emitter, Value call) {
  const Ir *ir = emitter->ir;
  Value ayes = emit_active(emitter, ir_compare_int(ir, LLVMIntNE, emit_vector(emitter, LLVMGetOperand(call, 1)), 0));
  Value bits = ir_resize(ir, emit_bits(emitter, ayes), ir->i64);
  const Lanes members = emit_lanes(emitter, LLVMGetOperand(call, 0));
  Lanes result = {.shape = shape_of(emitter->shapes, call)};
  for (unsigned i = 0; i < result.shape.groups; i++)
    result.bases[i] = ir_op(ir, LLVMAnd, bits, lanes_at(emitter, &members, i * emitter->lanes / result.shape.groups));
  if (!result.shape.groups)
    result.vector = ir_op(ir, LLVMAnd, emit_splat(emitter, bits, emitter->lanes), lanes_vector(emitter, &members));
  return result;
}

static Value match(Emitter *emitter, Value call) {
  const Ir *ir = emitter->ir;
  Value values = emit_in_buffer(emitter, 0, emit_vector(emitter, LLVMGetOperand(call, 1)));
  Value results = emit_in_buffer(emitter, 1, NULL);
  ir_call_pointer(ir, emit_import(emitter, IMPORT_HELPER, "match"), ir->none,
                  VALUES(values, ir_resize(ir, emit_bits(emitter, emitter->mask), ir->i64), results));
  return ir_op(ir, LLVMAnd, ir_load(ir, emit_vector_type(emitter, ir->i64), results, 64),
               emit_vector(emitter, LLVMGetOperand(call, 0)));
}

Lanes emit_warp_operation(Emitter *emitter, Value call) {
  switch (dialect_primitive(call)) {
  case PRIMITIVE_SHUFFLE: return shuffle(emitter, call);
  case PRIMITIVE_BALLOT: return ballot(emitter, call);
  case PRIMITIVE_MATCH: return (Lanes){.vector = match(emitter, call)};
  default: return (Lanes){0}; // lanes in lockstep have nothing to synchronise
  }
}
