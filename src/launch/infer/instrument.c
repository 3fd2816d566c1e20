#include "launch/infer/kernel.h"

#include "simt/dialect.h"

typedef struct Coordinates {
  Value thread[AXES], size[AXES];
} Coordinates;

static void mark_exact(const Kernel *kernel, Value value, unsigned cause) {
  g_hash_table_insert(kernel->exact, value, GUINT_TO_POINTER(cause + 1));
}

static Value linear_thread(const Ir *ir) {
  return dialect_call(ir, PRIMITIVE_THREAD_INDEX, ir->i32, VALUES(ir_int(ir->i32, 0)));
}

static Coordinates add_entry(const Kernel *kernel) {
  const Ir *ir = kernel->ir;
  Value shape = LLVMGetNamedGlobal(ir->module, SHAPE_VARIABLE);
  if (!shape) {
    shape = LLVMAddGlobalInAddressSpace(ir->module, LLVMArrayType2(ir->i32, AXES), SHAPE_VARIABLE, 1);
    LLVMSetInitializer(shape, LLVMConstNull(LLVMGlobalGetValueType(shape)));
    LLVMSetExternallyInitialized(shape, true);
  }
  Block body = LLVMGetEntryBasicBlock(kernel->function), entry = LLVMInsertBasicBlockInContext(ir->context, body, "");
  Block leave = LLVMAppendBasicBlockInContext(ir->context, kernel->function, "");
  LLVMPositionBuilderAtEnd(ir->builder, leave);
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  LLVMBuildRetVoid(ir->builder);
  LLVMPositionBuilderAtEnd(ir->builder, entry);
  for (Value instruction = LLVMGetFirstInstruction(body), next; instruction; instruction = next) {
    next = LLVMGetNextInstruction(instruction);
    if (!LLVMIsAAllocaInst(instruction) || !LLVMIsConstant(LLVMGetOperand(instruction, 0))) continue;
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(ir->builder, instruction);
  }
  Coordinates coordinates;
  Value rest = linear_thread(ir);
  for (unsigned axis = 0; axis < AXES; axis++) {
    coordinates.size[axis] = ir_load(ir, ir->i32, ir_offset_int(ir, shape, 4L * axis), 4);
    coordinates.thread[axis] = ir_op(ir, LLVMURem, rest, coordinates.size[axis]);
    rest = ir_op(ir, LLVMUDiv, rest, coordinates.size[axis]);
    mark_exact(kernel, coordinates.thread[axis], CAUSE_THREAD + axis);
    mark_exact(kernel, coordinates.size[axis], CAUSE_BLOCK_SIZE + axis);
  }
  LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntEQ, rest, 0), body, leave);
  return coordinates;
}

static bool is_made_of(const Kernel *kernel, Value value, unsigned first_cause) {
  if (LLVMIsACastInst(value)) return is_made_of(kernel, LLVMGetOperand(value, 0), first_cause);
  if (ir_opcode(value) == LLVMMul)
    return is_made_of(kernel, LLVMGetOperand(value, 0), first_cause) &&
           is_made_of(kernel, LLVMGetOperand(value, 1), first_cause);
  return GPOINTER_TO_UINT(g_hash_table_lookup(kernel->exact, value)) - 1 - first_cause < AXES;
}

// An assertion's message holds every coordinate.
static bool is_assertion(Value user) {
  return g_str_equal(ir_callee_name(user), DIALECT_HOST_PREFIX "assert_fail");
}

static bool is_used(Value value) {
  EACH_USE (use, value)
    if (!is_assertion(LLVMGetUser(use))) return true;
  return false;
}

// Whether a coordinate only goes into a flat index such as `y * blockDim.x + x`, which suits any shape. Cooperative
// groups and CUB compute one in kernels that were written for one axis.
static bool is_only_flattened(const Kernel *kernel, Value value, unsigned size_cause) {
  EACH_USE (use, value) {
    Value user = LLVMGetUser(use);
    if (is_assertion(user)) continue;
    if (ir_opcode(user) == LLVMMul
            ? !is_made_of(kernel, LLVMGetOperand(user, LLVMGetOperand(user, 0) == value), size_cause)
            : !((LLVMIsACastInst(user) || ir_opcode(user) == LLVMAdd) && is_only_flattened(kernel, user, size_cause)))
      return false;
  }
  return true;
}

static void find_axes(Kernel *kernel) {
  GHashTableIter values;
  g_hash_table_iter_init(&values, kernel->exact);
  for (void *value, *mark; g_hash_table_iter_next(&values, &value, &mark);) {
    const unsigned cause = GPOINTER_TO_UINT(mark) - 1, axis = cause % AXES;
    if (cause >= CAUSE_BLOCK_SIZE || !is_used(value)) continue;
    const bool of_thread = cause < CAUSE_BLOCK;
    if (!axis || !is_only_flattened(kernel, value, of_thread ? CAUSE_BLOCK_SIZE : CAUSE_GRID_SIZE))
      *(of_thread ? &kernel->thread_axes : &kernel->block_axes) |= 1U << axis;
  }
  if (kernel->uses_warps) kernel->thread_axes |= 1;
}

void instrument_shape(Kernel *kernel) {
  kernel->exact = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) instructions = ir_instructions(kernel->function);
  const Coordinates coordinates = add_entry(kernel);
  EACH_ITEM (instruction, instructions) {
    const Primitive primitive = dialect_primitive(instruction);
    kernel->uses_warps |=
        dialect_is_warp_operation(primitive) || primitive == PRIMITIVE_LANE || primitive == PRIMITIVE_WARP;
    int64_t axis = 0;
    if (primitive == PRIMITIVE_NONE || LLVMGetNumArgOperands(instruction) != 1 ||
        !ir_constant(LLVMGetOperand(instruction, 0), &axis) || axis < 0 || axis >= AXES)
      continue;
    if (primitive == PRIMITIVE_BLOCK_INDEX) mark_exact(kernel, instruction, CAUSE_BLOCK + axis);
    if (primitive == PRIMITIVE_GRID_SIZE) mark_exact(kernel, instruction, CAUSE_GRID_SIZE + axis);
    if (primitive == PRIMITIVE_THREAD_INDEX) ir_replace(instruction, coordinates.thread[axis]);
    if (primitive == PRIMITIVE_BLOCK_SIZE) ir_replace(instruction, coordinates.size[axis]);
  }
  find_axes(kernel);
}

static Value as_generic(const Ir *ir, const void *pointer) {
  return LLVMBuildPointerCast(ir->builder, (Value)pointer, ir->pointer, "");
}

void instrument_accesses(const Kernel *kernel) {
  const Ir *ir = kernel->ir;
  // A pointer of unknown origin may lead into dynamic shared memory, too.
  const void *dynamic = LLVMConstNull(ir->pointer);
  EACH_GLOBAL (variable, ir->module)
    if (LLVMIsDeclaration(variable) && LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == IR_SHARED_SPACE)
      dynamic = variable;
  for (guint i = 0; i < kernel->accesses->len; i++) {
    const Access *access = kernel_access(kernel, i);
    ir_before(ir, access->instruction);
    const void *origin = access->place > PLACE_BUFFER ? access->origin : dynamic;
    ir_call(ir, DIALECT_HOST_PREFIX "probe_access", ir->none,
            VALUES(ir_int(ir->i32, i), linear_thread(ir), as_generic(ir, access->pointer),
                   ir_resize(ir, access->bytes, ir->i64), as_generic(ir, origin),
                   dialect_call(ir, PRIMITIVE_SHARED_BASE, ir->pointer, NULL, 0)));
  }
}
