// Loads, stores and atomics.
//
// An address of known shape is cut into chunks of lanes, each of which touches one small window of memory: one vector
// access and at most a shuffle. An address without a shape is tested for being contiguous when the code runs. What
// fails a test, a guard or the arena's bounds goes lane by lane.
#include "simt/emit.h"

#include "simt/helpers.h"

enum {
  SMALLEST_CHUNK = 4,
  MOST_SPREAD = 4, // elements of a window for each lane of its chunk
  MOST_WINDOW = MOST_SPREAD * MOST_LANES,
  TESTED_GROUP = 16, // lanes; a row of the commonest two-dimensional block
};

typedef struct Access {
  Emitter *emitter;
  Value source;
  Type element; // as it is moved
  unsigned bytes;
  Lanes address;
  Value stored; // a vector; NULL for a load
  bool trusted;
} Access;

typedef struct Window {
  int64_t start;   // from the base
  unsigned length; // in elements; a power of two
  unsigned used;   // up to the last element that a lane touches
  int element_of[MOST_LANES];
  bool contiguous, shared; // lane i has element i; some element has two lanes
} Window;

static bool find_window(const Access *access, unsigned first, unsigned width, Window *window) {
  const Shape shape = access->address.shape;
  *window = (Window){.start = shape_offset(shape, first), .length = 1, .contiguous = true};
  for (unsigned i = 0; i < width; i++) window->start = MIN(window->start, shape_offset(shape, first + i));
  bool taken[MOST_WINDOW] = {false};
  for (unsigned i = 0; i < width; i++) {
    const uint64_t distance = (uint64_t)shape_offset(shape, first + i) - (uint64_t)window->start;
    const uint64_t element = distance / access->bytes;
    if (distance % access->bytes || element >= (uint64_t)MOST_SPREAD * width) return false;
    window->element_of[i] = (int)element;
    window->contiguous &= element == i;
    window->shared |= taken[element];
    taken[element] = true;
    window->used = MAX(window->used, (unsigned)element + 1);
  }
  while (window->length < window->used) window->length *= 2;
  return !(access->stored && window->shared);
}

// The widest chunks that need no shuffle, else the widest that have a window at all, else 0.
static unsigned choose_width(const Access *access) {
  const unsigned lanes = access->emitter->lanes;
  unsigned widest = 0;
  for (unsigned width = lanes / access->address.shape.groups; width >= SMALLEST_CHUNK; width /= 2) {
    bool fits = true, plain = width >= SMALLEST_GROUP;
    Window window;
    for (unsigned first = 0; fits && first < lanes; first += width) {
      fits = find_window(access, first, width, &window);
      plain &= window.contiguous || window.used == 1;
    }
    if (fits && plain) return width;
    if (fits && !widest) widest = width;
  }
  return widest;
}

static Value as_pointer(const Ir *ir, Value address) {
  return LLVMBuildIntToPtr(ir->builder, address, ir->pointer, "");
}

// The elements of the window that active lanes touch. A full load may read the gaps too: they lie within its pages.
static Value element_mask(const Access *access, const Window *window, Value mask) {
  const Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  if (window->contiguous) return mask;
  const unsigned width = LLVMGetVectorSize(LLVMTypeOf(mask));
  uint64_t lanes_of[MOST_WINDOW] = {0};
  for (unsigned i = 0; i < width; i++) lanes_of[window->element_of[i]] |= UINT64_C(1) << i;
  const bool full = emit_is_full(mask);
  Type type = full ? ir->i1 : width > 32 ? ir->i64 : ir->i32;
  Value elements[MOST_WINDOW];
  for (unsigned i = 0; i < window->length; i++)
    elements[i] = ir_int(type, full ? lanes_of[i] || (!access->stored && i < window->used) : (int64_t)lanes_of[i]);
  Value constant = LLVMConstVector(elements, window->length);
  if (full) return constant;
  Value active = emit_splat(emitter, ir_resize(ir, emit_bits(emitter, mask), type), window->length);
  return ir_compare_int(ir, LLVMIntNE, ir_op(ir, LLVMAnd, active, constant), 0);
}

// For a group or chunk that may have no active lane, and so no valid address.
static Value address_if_active(const Emitter *emitter, Value address, Value mask) {
  if (emit_is_full(mask) || LLVMGetVectorSize(LLVMTypeOf(mask)) == emitter->lanes) return address;
  return ir_select(emitter->ir, emit_any(emitter, mask), address, ir_to_bits(emitter->ir, emitter->context));
}

static Value load_scalar(const Access *access, Value address) {
  const Ir *ir = access->emitter->ir;
  Value load = ir_load(ir, access->element, as_pointer(ir, address), 1);
  LLVMSetVolatile(load, LLVMGetVolatile(access->source) || LLVMGetOrdering(access->source));
  return load;
}

static Value load_window(const Access *access, const Window *window, Value start, Value mask) {
  const Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  const unsigned width = LLVMGetVectorSize(LLVMTypeOf(mask));
  if (window->used == 1)
    return emit_splat(emitter, load_scalar(access, address_if_active(emitter, start, mask)), width);
  Type type = LLVMVectorType(access->element, window->length);
  Value wanted = element_mask(access, window, mask), pointer = as_pointer(ir, start);
  Value loaded = emit_is_full(wanted) ? ir_load(ir, type, pointer, 1)
                                      : ir_intrinsic(ir, "llvm.masked.load", (Type[]){type, ir->pointer}, 2,
                                                     VALUES(pointer, wanted, LLVMConstNull(type)));
  return window->contiguous ? loaded : emit_shuffle_by(emitter, loaded, NULL, window->element_of, width);
}

static void store_window(const Access *access, const Window *window, Value start, Value mask, Value values) {
  const Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  if (!window->contiguous) {
    int lane_of[MOST_WINDOW];
    for (unsigned i = 0; i < window->length; i++) lane_of[i] = -1;
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(mask)); i++) lane_of[window->element_of[i]] = (int)i;
    values = emit_shuffle_by(emitter, values, NULL, lane_of, window->length);
  }
  Value wanted = element_mask(access, window, mask), pointer = as_pointer(ir, start);
  if (emit_is_full(wanted))
    ir_store(ir, values, pointer, 1);
  else
    ir_intrinsic(ir, "llvm.masked.store", (Type[]){LLVMTypeOf(values), ir->pointer}, 2,
                 VALUES(values, pointer, wanted));
}

static Value access_windows(const Access *access, unsigned width, Value mask) {
  const Emitter *emitter = access->emitter;
  Value pieces[MOST_LANES / SMALLEST_CHUNK];
  for (unsigned first = 0; first < emitter->lanes; first += width) {
    Window window;
    find_window(access, first, width, &window);
    Value start = ir_op_int(emitter->ir, LLVMAdd, lanes_base(emitter, &access->address, first), window.start);
    Value own_mask = emit_slice(emitter, mask, first, width);
    if (access->stored)
      store_window(access, &window, start, own_mask, emit_slice(emitter, access->stored, first, width));
    else
      pieces[first / width] = load_window(access, &window, start, own_mask);
  }
  return access->stored ? NULL : emit_concatenation(emitter, pieces, emitter->lanes / width);
}

static Value active_bits(const Emitter *emitter) {
  return ir_resize(emitter->ir, emit_bits(emitter, emitter->mask), emitter->ir->i64);
}

static Value access_by_helper(const Access *access) {
  Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  g_autofree char *name = g_strdup_printf("%s%u", access->stored ? "scatter" : "gather", access->bytes);
  Value addresses = emit_in_buffer(emitter, 0, lanes_vector(emitter, &access->address));
  Value values = emit_in_buffer(emitter, 1, access->stored);
  ir_call_pointer(
      ir, emit_import(emitter, IMPORT_HELPER, name), ir->none,
      VALUES(emitter->context, addresses, values, active_bits(emitter), emit_site(emitter, access->source)));
  return access->stored ? NULL : ir_load(ir, LLVMVectorType(access->element, emitter->lanes), values, 64);
}

static Value access_each_lane(const Access *access) {
  const Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  if (!access->trusted || access->bytes < 4 || emitter->compilation->target->vector_bits < 512)
    return access_by_helper(access);
  Type types[] = {LLVMVectorType(access->element, emitter->lanes), LLVMVectorType(ir->pointer, emitter->lanes)};
  Value pointers = LLVMBuildIntToPtr(ir->builder, lanes_vector(emitter, &access->address), types[1], "");
  if (!access->stored)
    return ir_intrinsic(ir, "llvm.masked.gather", types, 2, VALUES(pointers, emitter->mask, LLVMConstNull(types[0])));
  ir_intrinsic(ir, "llvm.masked.scatter", types, 2, VALUES(access->stored, pointers, emitter->mask));
  return NULL;
}

// Gives a varying address the guarded shape "contiguous in each group", with each group's first lane as its base.
static void guess_contiguous(Access *access, int64_t *offsets) {
  const Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  Value actual = LLVMBuildFreeze(ir->builder, access->address.vector, "");
  for (unsigned lane = 0; lane < emitter->lanes; lane++) offsets[lane] = (int64_t)(lane % TESTED_GROUP) * access->bytes;
  Lanes guess = {.shape = {.groups = emitter->lanes / TESTED_GROUP, .offsets = offsets}};
  for (unsigned i = 0; i < guess.shape.groups; i++)
    guess.bases[i] = LLVMBuildExtractElement(ir->builder, actual, ir_int(ir->i64, (int64_t)i * TESTED_GROUP), "");
  Value strays = emit_active(emitter, ir_compare(ir, LLVMIntNE, actual, lanes_vector(emitter, &guess)));
  guess.guard = LLVMBuildNot(ir->builder, emit_any(emitter, strays), "");
  guess.vector = actual;
  access->address = guess;
}

static Value in_arena(const Emitter *emitter, Value address) {
  const Ir *ir = emitter->ir;
  Value offset = ir_op(ir, LLVMSub, address, emit_context_field(emitter, ir->i64, offsetof(BlockContext, arena)));
  Value bytes = emit_context_field(emitter, ir->i64, offsetof(BlockContext, arena_bytes));
  return LLVMBuildFreeze(ir->builder, ir_compare(ir, LLVMIntULT, offset, bytes), "");
}

static Value both(const Ir *ir, Value condition, Value more) {
  return condition ? ir_op(ir, LLVMAnd, condition, more) : more;
}

static bool has_masked_moves(const Access *access) {
  const unsigned vector_bits = access->emitter->compilation->target->vector_bits;
  return vector_bits == 512 || (vector_bits == 256 && access->bytes >= 4);
}

static Value access_lanes(Access *access) {
  Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  int64_t guessed_offsets[MOST_LANES];
  const bool guessed = !access->address.shape.groups;
  if (guessed) guess_contiguous(access, guessed_offsets);
  const unsigned width = choose_width(access), groups = access->address.shape.groups;
  if (guessed || !width) emitter->compilation->code->info.gathers++;
  if (!width) return access_each_lane(access);

  Value usable = access->address.guard, mask = emitter->mask;
  for (unsigned i = 0; !access->trusted && i < groups; i++)
    usable = both(ir, usable, in_arena(emitter, lanes_at(emitter, &access->address, i * emitter->lanes / groups)));
  if (!emit_is_full(mask) && !has_masked_moves(access)) {
    usable = both(ir, usable, ir_compare_int(ir, LLVMIntEQ, emit_bits(emitter, mask), -1));
    mask = LLVMConstAllOnes(LLVMTypeOf(mask));
  }
  if (!usable) return access_windows(access, width, mask);

  Block after = ir_new_block(ir, ""), slow = ir_new_block(ir, "scattered"), quick = ir_new_block(ir, "patterned");
  if (guessed)
    LLVMBuildCondBr(ir->builder, usable, quick, slow);
  else
    emit_likely_branch(emitter, usable, quick, slow);
  ir_at_end(ir, quick);
  Value quick_result = access_windows(access, width, mask);
  LLVMBuildBr(ir->builder, after);
  ir_at_end(ir, slow);
  Value slow_result = guessed ? access_each_lane(access) : access_by_helper(access);
  LLVMBuildBr(ir->builder, after);
  ir_at_end(ir, after);
  return access->stored ? NULL : ir_phi(ir, quick_result, quick, slow_result, slow);
}

static void check_scalar(const Access *access, Value address, Value mask, bool stores) {
  const Emitter *emitter = access->emitter;
  const Ir *ir = emitter->ir;
  if (access->trusted) return;
  Value fine = ir_op(ir, LLVMOr, in_arena(emitter, address), LLVMBuildNot(ir->builder, emit_any(emitter, mask), ""));
  Block after = ir_new_block(ir, ""), outside = ir_new_block(ir, "outside");
  emit_likely_branch(emitter, fine, after, outside);
  ir_at_end(ir, outside);
  ir_call_pointer(ir, emit_import(emitter, IMPORT_HELPER, "check"), ir->none,
                  VALUES(emitter->context, address, ir_int(ir->i32, access->bytes), ir_int(ir->i32, stores),
                         emit_site(emitter, access->source)));
  LLVMBuildBr(ir->builder, after);
  ir_at_end(ir, after);
}

static Access begin_access(Emitter *emitter, Value source) {
  const Ir *ir = emitter->ir;
  Type type = emit_scalar_type(emitter, ir_accessed_type(source));
  const unsigned bytes = (unsigned)ir_bytes(ir, type);
  Value pointer = ir_accessed_pointer(source);
  if (!points_into_parameters(pointer)) emitter->compilation->code->info.accesses++;
  return (Access){.emitter = emitter,
                  .source = source,
                  .element = bytes == 2 ? LLVMInt16TypeInContext(ir->context) : type, // halves have no masked moves
                  .bytes = bytes,
                  .address = emit_lanes(emitter, pointer),
                  .trusted = pointer_is_trusted(emitter->compilation, pointer)};
}

Lanes emit_load(Emitter *emitter, Value load) {
  const Ir *ir = emitter->ir;
  Access access = begin_access(emitter, load);
  Lanes result = {.shape = shape_of(emitter->shapes, load)};
  const unsigned groups = result.shape.groups;
  for (unsigned i = 0; i < groups; i++) {
    const unsigned width = emitter->lanes / groups;
    Value address = lanes_at(emitter, &access.address, i * width);
    Value mask = emit_slice(emitter, emitter->mask, i * width, width);
    check_scalar(&access, address, mask, false);
    Value value = load_scalar(&access, address_if_active(emitter, address, mask));
    if (groups == 1 && points_into_parameters(LLVMGetOperand(load, 0))) emit_mark_invariant(ir, value);
    result.bases[i] = LLVMBuildBitCast(ir->builder, value, emit_scalar_type(emitter, LLVMTypeOf(load)), "");
  }
  if (groups) return result;
  if (shape_is_uniform(access.address.shape)) {
    check_scalar(&access, access.address.bases[0], emitter->mask, false);
    result.vector = emit_splat(emitter, load_scalar(&access, access.address.bases[0]), emitter->lanes);
  } else {
    result.vector = access_lanes(&access);
  }
  result.vector = LLVMBuildBitCast(ir->builder, result.vector, emit_vector_type(emitter, LLVMTypeOf(load)), "");
  return result;
}

// Of lanes that store to one address the highest wins, as it does lane by lane.
static Value last_active_value(const Emitter *emitter, const Lanes *values) {
  const Ir *ir = emitter->ir;
  if (shape_is_uniform(values->shape)) return values->bases[0];
  Value above = ir_simple_intrinsic(ir, "llvm.ctlz", VALUES(emit_bits(emitter, emitter->mask), ir_int(ir->i1, 1)));
  return LLVMBuildExtractElement(ir->builder, lanes_vector(emitter, values),
                                 ir_op_int(ir, LLVMXor, above, emitter->lanes - 1), "");
}

void emit_store(Emitter *emitter, Value store) {
  const Ir *ir = emitter->ir;
  Access access = begin_access(emitter, store);
  const Lanes values = emit_lanes(emitter, LLVMGetOperand(store, 0));
  if (shape_is_uniform(access.address.shape)) {
    check_scalar(&access, access.address.bases[0], emitter->mask, true);
    Value stored = ir_store(ir, last_active_value(emitter, &values), as_pointer(ir, access.address.bases[0]), 1);
    LLVMSetVolatile(stored, LLVMGetVolatile(store) || LLVMGetOrdering(store));
  } else {
    access.stored = LLVMBuildBitCast(ir->builder, lanes_vector(emitter, &values),
                                     LLVMVectorType(access.element, emitter->lanes), "");
    access_lanes(&access);
  }
  if (LLVMGetOrdering(store) == LLVMAtomicOrderingSequentiallyConsistent)
    LLVMBuildFence(ir->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
}

static Value widened_operand(Emitter *emitter, Value atomic, int index, Type integers) {
  const Ir *ir = emitter->ir;
  Value bits = LLVMBuildBitCast(ir->builder, emit_vector(emitter, LLVMGetOperand(atomic, index)), integers, "");
  return ir_resize(ir, bits, emit_vector_type(emitter, ir->i64));
}

Value emit_atomic(Emitter *emitter, Value atomic) {
  const Ir *ir = emitter->ir;
  const bool swaps = LLVMIsAAtomicCmpXchgInst(atomic);
  Type type = emit_vector_type(emitter, ir_accessed_type(atomic));
  const unsigned bytes = (unsigned)ir_bytes(ir, ir_accessed_type(atomic));
  Type integers = emit_vector_type(emitter, LLVMIntTypeInContext(ir->context, 8 * bytes));
  Value expected = swaps ? widened_operand(emitter, atomic, 1, integers) : NULL;
  Value addresses = emit_in_buffer(emitter, 0, emit_vector(emitter, LLVMGetOperand(atomic, 0)));
  Value operands = emit_in_buffer(emitter, 1, widened_operand(emitter, atomic, swaps ? 2 : 1, integers));
  Value expectations = emit_in_buffer(emitter, 2, expected), results = emit_in_buffer(emitter, 3, NULL);
  const int operation = swaps ? HELPER_COMPARE_AND_SWAP : (int)LLVMGetAtomicRMWBinOp(atomic);
  ir_call_pointer(ir, emit_import(emitter, IMPORT_HELPER, "atomic"), ir->none,
                  VALUES(emitter->context, addresses, operands, expectations, results, active_bits(emitter),
                         emit_site(emitter, atomic), ir_int(ir->i32, operation), ir_int(ir->i32, bytes)));
  Value wide = ir_load(ir, emit_vector_type(emitter, ir->i64), results, 64);
  Value old = LLVMBuildBitCast(ir->builder, ir_resize(ir, wide, integers), type, "");
  if (!swaps) return old;
  Value pair =
      LLVMBuildInsertValue(ir->builder, LLVMGetPoison(emit_vector_type(emitter, LLVMTypeOf(atomic))), old, 0, "");
  return LLVMBuildInsertValue(ir->builder, pair, ir_compare(ir, LLVMIntEQ, wide, expected), 1, "");
}
