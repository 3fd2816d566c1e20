// The dialect's calls: coordinates, the maths library and the runtime's functions.
#include "simt/emit.h"

#include <string.h>

// Uniform arguments go through the same vector function, so that a result's bits never depend on the tier.
static Value call_math(Emitter *emitter, Value call, Value *operands, bool vectors) {
  const Ir *ir = emitter->ir;
  const char *name = ir_callee_name(call) + strlen(DIALECT_MATH_PREFIX);
  Type element = LLVMTypeOf(call);
  const unsigned vector_bits = emitter->compilation->target->vector_bits, width = vector_bits / ir_bits(ir, element);
  size_t stem_length = 0;
  const char *accuracy = dialect_math_accuracy(name, &stem_length);
  g_autofree char *symbol =
      g_strdup_printf("Sleef_%.*s%c%u_%s%s", (int)stem_length, name, element == ir->f32 ? 'f' : 'd', width, accuracy,
                      vector_bits == 512   ? "avx512f"
                      : vector_bits == 256 ? "avx2"
                                           : "sse2");
  const unsigned count = LLVMGetNumArgOperands(call), pieces = vectors ? emitter->lanes / width : 1;
  // Garbage in an inactive lane could send the function down its slowest path.
  for (unsigned i = 0; i < count; i++)
    operands[i] = vectors ? ir_select(ir, emitter->mask, operands[i], ir_real(LLVMTypeOf(operands[i]), 1))
                          : emit_splat(emitter, operands[i], width);
  Value results[MOST_LANES];
  for (unsigned piece = 0; piece < pieces; piece++) {
    Value arguments[2];
    for (unsigned i = 0; i < count; i++) arguments[i] = emit_slice(emitter, operands[i], piece * width, width);
    results[piece] = ir_call_pointer(ir, emit_import(emitter, IMPORT_MATH, symbol), LLVMVectorType(element, width),
                                     arguments, count);
    ir_add_attribute(ir, results[piece], LLVMAttributeFunctionIndex, "memory", 0);
  }
  Value result = emit_concatenation(emitter, results, pieces);
  return vectors ? result : LLVMBuildExtractElement(ir->builder, result, ir_int(ir->i64, 0), "");
}

static Value lies_in(const Emitter *emitter, Value address, Value start, Value bytes) {
  const Ir *ir = emitter->ir;
  if (ir_kind(address) == LLVMVectorTypeKind) {
    start = emit_splat(emitter, start, emitter->lanes);
    bytes = emit_splat(emitter, bytes, emitter->lanes);
  }
  return ir_compare(ir, LLVMIntULT, ir_op(ir, LLVMSub, address, start), bytes);
}

static int64_t private_bytes_of_warp(const Emitter *emitter) {
  return (int64_t)align_up(emitter->compilation->code->info.private_bytes * emitter->lanes, 4096);
}

static Value memory_space(const Emitter *emitter, Value address, Type type) {
  const Ir *ir = emitter->ir;
  Value shared_bytes = emit_context_field(emitter, ir->i32, offsetof(BlockContext, shared_bytes));
  Value is_shared = lies_in(emitter, address, emit_context_field(emitter, ir->i64, offsetof(BlockContext, shared)),
                            ir_resize(ir, shared_bytes, ir->i64));
  Value is_private =
      lies_in(emitter, address, emit_context_field(emitter, ir->i64, offsetof(BlockContext, private_memory)),
              ir_int(ir->i64, private_bytes_of_warp(emitter) * emitter->compilation->code->private_warps));
  return ir_select(ir, is_shared, ir_int(type, 1), ir_select(ir, is_private, ir_int(type, 2), ir_int(type, 0)));
}

static Value private_base(const Emitter *emitter) {
  const Ir *ir = emitter->ir;
  Value base = emit_context_field(emitter, ir->i64, offsetof(BlockContext, private_memory));
  if (emitter->compilation->code->private_warps == 1) return base;
  Value warp = ir_resize(ir, emitter->warp_number, ir->i64);
  return ir_op(ir, LLVMAdd, base, ir_op_int(ir, LLVMMul, warp, private_bytes_of_warp(emitter)));
}

static Value lane_numbers(const Emitter *emitter) {
  Value numbers[MOST_LANES];
  for (unsigned lane = 0; lane < emitter->lanes; lane++) numbers[lane] = ir_int(emitter->ir->i32, lane);
  return LLVMConstVector(numbers, emitter->lanes);
}

Value emit_pure_primitive(Emitter *emitter, Value call, Value *operands, bool vectors) {
  const Ir *ir = emitter->ir;
  const Primitive primitive = dialect_primitive(call);
  switch (primitive) {
  case PRIMITIVE_MATH: return call_math(emitter, call, operands, vectors);
  case PRIMITIVE_LANE: return vectors ? lane_numbers(emitter) : ir_int(ir->i32, 0);
  case PRIMITIVE_WARP: return emitter->warp_number;
  case PRIMITIVE_PRIVATE_BASE: return private_base(emitter);
  case PRIMITIVE_SHARED_BASE: return emit_context_field(emitter, ir->i64, offsetof(BlockContext, shared));
  case PRIMITIVE_DYNAMIC_SHARED_BYTES:
    return emit_context_field(emitter, ir->i32, offsetof(BlockContext, dynamic_shared_bytes));
  case PRIMITIVE_MEMORY_SPACE:
    return memory_space(emitter, operands[0], vectors ? emit_vector_type(emitter, ir->i32) : ir->i32);
  default: {
    const size_t field =
        primitive == PRIMITIVE_GRID_SIZE ? offsetof(BlockContext, grid) : offsetof(BlockContext, block_index);
    return emit_context_field(emitter, ir->i32, field + sizeof(uint32_t) * LLVMConstIntGetZExtValue(operands[0]));
  }
  }
}

typedef struct HostCall {
  Value source, function;
  Value *arguments; // vectors
  Value site;       // passed last, if set
} HostCall;

static Value call_for_lane(Emitter *emitter, Value lane, void *data) {
  const Ir *ir = emitter->ir;
  const HostCall *call = data;
  unsigned count = LLVMGetNumArgOperands(call->source);
  g_autofree Value *scalars = g_new(Value, count + 1);
  for (unsigned i = 0; i < count; i++) {
    scalars[i] = LLVMBuildExtractElement(ir->builder, call->arguments[i], lane, "");
    if (LLVMTypeOf(scalars[i]) == ir->i1) scalars[i] = ir_resize(ir, scalars[i], ir->i32);
  }
  if (call->site) scalars[count++] = call->site;
  return ir_call_pointer(ir, call->function, emit_scalar_type(emitter, LLVMTypeOf(call->source)), scalars, count);
}

static Value call_host(Emitter *emitter, Value source, const char *name, bool with_site) {
  const Ir *ir = emitter->ir;
  const SimtOptions *options = emitter->compilation->options;
  Type type = emit_scalar_type(emitter, LLVMTypeOf(source));
  if (!options->find_host_function(options->context, name)) {
    ir_call_pointer(ir, emit_import(emitter, IMPORT_HOST, "unsupported"), ir->none,
                    VALUES(emit_text(emitter, name), emit_site(emitter, source)));
    return type == ir->none ? NULL : LLVMConstNull(emit_vector_type(emitter, type));
  }
  const unsigned count = LLVMGetNumArgOperands(source);
  g_autofree Value *arguments = g_new(Value, count + 1);
  for (unsigned i = 0; i < count; i++) arguments[i] = emit_vector(emitter, LLVMGetOperand(source, i));
  HostCall call = {source, emit_import(emitter, IMPORT_HOST, name), arguments,
                   with_site ? emit_site(emitter, source) : NULL};
  return emit_for_each_lane(emitter, type, call_for_lane, &call);
}

static void add_votes(Emitter *emitter, Value call) {
  const Ir *ir = emitter->ir;
  Value ayes = emit_active(emitter, ir_compare_int(ir, LLVMIntNE, emit_vector(emitter, LLVMGetOperand(call, 0)), 0));
  Value count = ir_resize(ir, ir_simple_intrinsic(ir, "llvm.ctpop", VALUES(emit_bits(emitter, ayes))), ir->i32);
  Value votes = ir_offset_int(ir, emitter->context, offsetof(BlockContext, votes));
  ir_store(ir, ir_op(ir, LLVMAdd, ir_load(ir, ir->i32, votes, 4), count), votes, 4);
}

// A value that all active lanes share. On the general tier other lanes may have had another, so it counts as varying.
static Lanes common_value(const Emitter *emitter, Value call, Value scalar) {
  const Shape shape = shape_of(emitter->shapes, call);
  return shape.groups ? (Lanes){shape, .bases = {scalar}}
                      : (Lanes){.vector = emit_splat(emitter, scalar, emitter->lanes)};
}

Lanes emit_effect_primitive(Emitter *emitter, Value call) {
  const Ir *ir = emitter->ir;
  switch (dialect_primitive(call)) {
  case PRIMITIVE_HOST:
    return (Lanes){.vector = call_host(emitter, call, ir_callee_name(call) + strlen(DIALECT_HOST_PREFIX), false)};
  case PRIMITIVE_UNSUPPORTED: return (Lanes){.vector = call_host(emitter, call, "unsupported", true)};
  case PRIMITIVE_TRAP: return (Lanes){.vector = call_host(emitter, call, "trap", true)};
  case PRIMITIVE_ACTIVE_LANES:
    return common_value(emitter, call, ir_resize(ir, emit_bits(emitter, emitter->mask), ir->i64));
  case PRIMITIVE_BARRIER_VOTES:
    return common_value(
        emitter, call,
        ir_load(ir, ir->i32, ir_offset_int(ir, emitter->context, offsetof(BlockContext, last_votes)), 4));
  case PRIMITIVE_OBSERVE: emit_observation(emitter, call); return (Lanes){0};
  case PRIMITIVE_COUNT: emit_count(emitter, call); return (Lanes){0};
  case PRIMITIVE_BARRIER_VOTE: add_votes(emitter, call); return (Lanes){0};
  case PRIMITIVE_BARRIER: ir_call(ir, EMIT_SUSPEND, ir->none, NULL, 0); return (Lanes){0};
  default: return emit_warp_operation(emitter, call);
  }
}
