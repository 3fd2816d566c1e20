// What each value of a kernel depends on, and where each pointer leads. Calls are inlined by now. A variable in memory
// counts as one value, and everything is repeated until nothing more is learned.
#include "launch/infer/kernel.h"

#include "simt/dialect.h"

typedef struct Flow {
  Kernel *kernel;
  GHashTable *stored; // origin -> the Causes of what is stored there; NULL stands for unknown places
  GHashTable *ruled;  // a branch -> the Blocks that only some of its ways lead to
  bool changed;
} Flow;

bool causes_meet(Causes one, Causes other) {
  for (size_t i = 0; i < G_N_ELEMENTS(one.bits); i++)
    if (one.bits[i] & other.bits[i]) return true;
  return false;
}

bool causes_add(Causes *causes, Causes more) {
  bool grew = false;
  for (size_t i = 0; i < G_N_ELEMENTS(more.bits); i++) {
    grew |= (more.bits[i] & ~causes->bits[i]) != 0;
    causes->bits[i] |= more.bits[i];
  }
  return grew;
}

static Causes only(unsigned cause) {
  Causes causes = {0};
  causes.bits[cause / 64] = 1ULL << cause % 64;
  return causes;
}

static void *entry_of(GHashTable *table, const void *key, size_t bytes) {
  void *entry = g_hash_table_lookup(table, key);
  if (!entry) g_hash_table_insert(table, (void *)key, entry = g_malloc0(bytes));
  return entry;
}

static Causes *causes_of(GHashTable *table, const void *key) {
  return entry_of(table, key, sizeof(Causes));
}

Facts flow_facts(const Kernel *kernel, Value value) {
  while (LLVMIsAConstantExpr(value)) value = LLVMGetOperand(value, 0);
  const Facts *facts = g_hash_table_lookup(kernel->facts, value);
  return facts ? *facts : (Facts){.origin = LLVMIsAGlobalVariable(value)};
}

Causes flow_control(const Kernel *kernel, Value instruction) {
  return *causes_of(kernel->control, LLVMGetInstructionParent(instruction));
}

static bool merge(Facts *facts, Facts more) {
  const Facts before = *facts;
  facts->many_origins |= more.many_origins || (facts->origin && more.origin && facts->origin != more.origin);
  facts->origin = facts->many_origins ? NULL : more.origin ? more.origin : facts->origin;
  return causes_add(&facts->causes, more.causes) || before.origin != facts->origin ||
         before.many_origins != facts->many_origins;
}

static const Slot *as_slot(const Kernel *kernel, const void *origin) {
  const size_t offset = (uintptr_t)origin - (uintptr_t)kernel->slots->data;
  return offset < kernel->slots->len * sizeof(Slot) ? origin : NULL;
}

static Value as_value(const Kernel *kernel, const void *origin) {
  return as_slot(kernel, origin) ? NULL : (Value)origin;
}

// Of `value`, which holds these bytes of a parameter.
static Facts parameter_facts(const Kernel *kernel, Value value, Value parameter, size_t offset, size_t bytes) {
  Facts facts = {0};
  for (unsigned i = 0; i < kernel->slots->len; i++) {
    const Slot *slot = kernel_slot(kernel, i);
    if (LLVMGetParam(kernel->function, slot->parameter) != parameter || slot->offset + slot->type.bytes <= offset ||
        slot->offset >= offset + bytes)
      continue;
    merge(&facts, slot->kind == SLOT_BUFFER ? (Facts){.origin = slot} : (Facts){.causes = only(CAUSE_SLOT + i)});
    if (slot->kind != SLOT_BUFFER && slot->type.bytes == bytes)
      g_hash_table_insert(kernel->exact, value, GUINT_TO_POINTER(CAUSE_SLOT + i + 1));
  }
  return facts;
}

static Facts loaded_facts(const Flow *flow, Value instruction, Value pointer) {
  const Kernel *kernel = flow->kernel;
  const Facts address = flow_facts(kernel, pointer);
  Value variable = as_value(kernel, address.origin);
  Facts facts = {.causes = address.causes, .many_origins = ir_kind(instruction) == LLVMPointerTypeKind};
  if (LLVMIsAArgument(variable)) {
    int64_t offset = 0;
    const bool known = LLVMIsALoadInst(instruction) && ir_strip_offsets(kernel->ir, pointer, &offset) == variable;
    facts = parameter_facts(kernel, instruction, variable, known ? (size_t)offset : 0,
                            known ? ir_bytes(kernel->ir, LLVMTypeOf(instruction)) : G_MAXINT);
    causes_add(&facts.causes, address.causes);
  } else if (address.origin && !variable) {
    causes_add(&facts.causes, only(CAUSE_SLOT + (as_slot(kernel, address.origin) - kernel_slot(kernel, 0))));
    return facts;
  } else if (address.many_origins || (LLVMIsAGlobalVariable(variable) && LLVMIsExternallyInitialized(variable))) {
    causes_add(&facts.causes, only(CAUSE_UNKNOWN));
  }
  causes_add(&facts.causes, *causes_of(flow->stored, NULL));
  causes_add(&facts.causes, *causes_of(flow->stored, address.origin));
  return facts;
}

static void note_store(Flow *flow, Value instruction, Value pointer, Causes causes) {
  const Facts address = flow_facts(flow->kernel, pointer);
  causes_add(&causes, address.causes);
  if (causes_meet(flow_control(flow->kernel, instruction), flow->kernel->guesses))
    causes_add(&causes, only(CAUSE_UNKNOWN));
  if (address.origin || address.many_origins)
    flow->changed |= causes_add(causes_of(flow->stored, address.origin), causes);
}

static Facts computed_facts(const Kernel *kernel, Value instruction) {
  const LLVMOpcode opcode = ir_opcode(instruction);
  const bool keeps_origin = ir_kind(instruction) == LLVMPointerTypeKind || opcode == LLVMPtrToInt ||
                            opcode == LLVMAdd || opcode == LLVMAnd || opcode == LLVMPHI;
  Facts facts = {.origin = LLVMIsAAllocaInst(instruction)};
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    const Facts part = flow_facts(kernel, LLVMGetOperand(instruction, i));
    merge(&facts, keeps_origin && (opcode != LLVMGetElementPtr || !i) ? part : (Facts){.causes = part.causes});
  }
  // Data that picks the way to a phi picks its value.
  for (unsigned i = 0; opcode == LLVMPHI && i < LLVMCountIncoming(instruction); i++) {
    Causes control = *causes_of(kernel->control, LLVMGetIncomingBlock(instruction, i));
    for (size_t word = 0; word < G_N_ELEMENTS(control.bits); word++)
      control.bits[word] &= kernel->guesses.bits[word] & ~kernel->scalars.bits[word];
    causes_add(&facts.causes, control);
  }
  const Primitive primitive = dialect_primitive(instruction);
  if (primitive == PRIMITIVE_LANE || primitive == PRIMITIVE_WARP) causes_add(&facts.causes, only(CAUSE_THREAD));
  if (opcode == LLVMCall && (primitive == PRIMITIVE_NONE || primitive == PRIMITIVE_HOST) &&
      !g_str_has_prefix(ir_callee_name(instruction), "llvm."))
    merge(&facts, (Facts){only(CAUSE_UNKNOWN), .many_origins = keeps_origin});
  return facts;
}

static void follow_branch(Flow *flow, Value branch, const GPtrArray *blocks) {
  const Kernel *kernel = flow->kernel;
  Causes causes =
      flow_facts(kernel, LLVMIsASwitchInst(branch) ? LLVMGetOperand(branch, 0) : LLVMGetCondition(branch)).causes;
  if (causes_axes(causes, CAUSE_THREAD) && !causes_axes(causes, CAUSE_BLOCK) && !causes_meet(causes, kernel->guesses))
    causes_add(&causes, only(CAUSE_THREAD_TEST));
  EACH_ITEM (block, blocks) flow->changed |= causes_add(causes_of(kernel->control, block), causes);
}

static void follow(Flow *flow, Value instruction) {
  const Kernel *kernel = flow->kernel;
  const unsigned exact = GPOINTER_TO_UINT(g_hash_table_lookup(kernel->exact, instruction));
  Value pointer = ir_accessed_pointer(instruction);
  Facts facts = exact ? (Facts){.causes = only(exact - 1)} : computed_facts(kernel, instruction);
  if (pointer && !LLVMIsALoadInst(instruction)) note_store(flow, instruction, pointer, facts.causes);
  if (pointer && !exact) facts = loaded_facts(flow, instruction, pointer);
  if (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction))
    note_store(flow, instruction, LLVMGetOperand(instruction, 0),
               loaded_facts(flow, instruction, LLVMGetOperand(instruction, 1)).causes);
  flow->changed |= merge(entry_of(kernel->facts, instruction, sizeof(Facts)), facts);
  const GPtrArray *blocks = g_hash_table_lookup(flow->ruled, instruction);
  if (blocks) follow_branch(flow, instruction, blocks);
}

static void reach(Block block, Block stop, GHashTable *seen) {
  if (!g_hash_table_add(seen, block) || block == stop) return;
  Value last = LLVMGetBasicBlockTerminator(block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) reach(LLVMGetSuccessor(last, i), stop, seen);
}

// Ways that end in a trap do not count, or all that follows an assertion would depend on it.
static GPtrArray *ruled_blocks(Value branch) {
  Block home = LLVMGetInstructionParent(branch);
  g_autoptr(GPtrArray) ways = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
    if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(LLVMGetSuccessor(branch, i)))) continue;
    g_ptr_array_add(ways, g_hash_table_new(NULL, NULL));
    reach(LLVMGetSuccessor(branch, i), home, ways->pdata[ways->len - 1]);
  }
  GPtrArray *blocks = g_ptr_array_new();
  EACH_BLOCK (block, LLVMGetBasicBlockParent(home)) {
    unsigned count = 0;
    EACH_ITEM (seen, ways) count += g_hash_table_contains(seen, block);
    if (count && count < ways->len) g_ptr_array_add(blocks, block);
  }
  return blocks;
}

static void add_access(const Kernel *kernel, Access access) {
  access.origin = flow_facts(kernel, access.pointer).origin;
  Value variable = as_value(kernel, access.origin);
  if (LLVMIsAArgument(variable)) return;
  if (access.origin && !variable) access.place = PLACE_BUFFER;
  if (LLVMIsAAllocaInst(variable) && LLVMGetInstructionParent(variable) == LLVMGetEntryBasicBlock(kernel->function)) {
    access.place = PLACE_PRIVATE;
    access.limit_bytes = ir_bytes(kernel->ir, LLVMGetAllocatedType(variable));
  } else if (LLVMIsAGlobalVariable(variable)) {
    const bool shared = LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == IR_SHARED_SPACE;
    access.place = !shared ? PLACE_VARIABLE : LLVMIsDeclaration(variable) ? PLACE_DYNAMIC_SHARED : PLACE_SHARED;
    access.limit_bytes = LLVMIsDeclaration(variable) ? 0 : ir_bytes(kernel->ir, LLVMGlobalGetValueType(variable));
  }
  g_array_append_val(kernel->accesses, access);
}

static void list_accesses(const Kernel *kernel, Value instruction) {
  const Ir *ir = kernel->ir;
  Access access = {instruction, ir_accessed_pointer(instruction), .reads = !LLVMIsAStoreInst(instruction),
                   .writes = !LLVMIsALoadInst(instruction)};
  if (access.pointer) {
    access.bytes = ir_int(ir->i64, (int64_t)LLVMStoreSizeOfType(ir->layout, ir_accessed_type(instruction)));
    add_access(kernel, access);
  } else if (LLVMIsAMemIntrinsic(instruction)) {
    Value bytes = LLVMGetOperand(instruction, 2);
    if (!LLVMIsAMemSetInst(instruction))
      add_access(kernel, (Access){instruction, LLVMGetOperand(instruction, 1), bytes, .reads = true});
    add_access(kernel, (Access){instruction, LLVMGetOperand(instruction, 0), bytes, .writes = true});
  }
}

void flow_analyse(Kernel *kernel) {
  g_autoptr(GHashTable) stored = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) ruled = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  Flow flow = {kernel, stored, ruled, true};
  kernel->facts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  kernel->control = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  kernel->accesses = g_array_new(FALSE, FALSE, sizeof(Access));
  for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
    Value parameter = LLVMGetParam(kernel->function, i);
    const bool in_memory =
        ir_type_attribute(kernel->function, i, "byval") || ir_type_attribute(kernel->function, i, "byref");
    *(Facts *)entry_of(kernel->facts, parameter, sizeof(Facts)) =
        in_memory ? (Facts){.origin = parameter}
                  : parameter_facts(kernel, parameter, parameter, 0, ir_bytes(kernel->ir, LLVMTypeOf(parameter)));
  }
  g_autoptr(GPtrArray) instructions = ir_instructions(kernel->function);
  Block entry = LLVMGetEntryBasicBlock(kernel->function); // instrument_shape()'s
  EACH_ITEM (instruction, instructions)
    if ((LLVMIsASwitchInst(instruction) || (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))) &&
        LLVMGetInstructionParent(instruction) != entry)
      g_hash_table_insert(ruled, instruction, ruled_blocks(instruction));
  while (flow.changed) {
    flow.changed = false;
    EACH_ITEM (instruction, instructions) follow(&flow, instruction);
  }
  EACH_ITEM (instruction, instructions)
    if (LLVMGetInstructionParent(instruction) != entry) list_accesses(kernel, instruction);
}
