// Moves the functions that were not inlined into the kernel, with a stack for each thread in private memory. A call
// becomes a jump and a return a switch on the number of the call, so later stages see one function and no calls.
//
// Jumps hide that a call ends where it began, so lanes that return early may run on past a place where others should
// meet them. Independent lanes wait for each other on the general tier. Lanes in lockstep cannot, so there each of the
// kernel's calls gets its own copy of the functions, with one way out: they move into a host function, which is
// inlined.
#include "simt/compilation.h"

enum { FRAME_ALIGNMENT = 16 };

typedef struct Frame {
  uint64_t bytes; // starts with the number of the call to return to
  uint64_t alignment;
  uint64_t result_offset;
  uint64_t *argument_offsets;
  int number;
  Block entry;
  Value returns; // the switch
} Frame;

typedef struct Stack {
  const Ir *ir;
  Value top; // an alloca that holds the address of the running function's frame
  Value end;
  GHashTable *frames; // function -> Frame
  Value host;         // if set, a call goes through it; it takes `top`, `end` and the callee's number
} Stack;

static void frame_free(void *frame) {
  g_free(((Frame *)frame)->argument_offsets);
  g_free(frame);
}

static bool calls_body(Value instruction) {
  return ir_callee(instruction) && !LLVMIsDeclaration(ir_callee(instruction));
}

static uint64_t reserve(Frame *frame, uint64_t bytes) {
  const uint64_t offset = align_up(frame->bytes, bytes > 8 ? FRAME_ALIGNMENT : bytes > 4 ? 8 : 4);
  frame->bytes = offset + bytes;
  return offset;
}

static Value slot(const Stack *stack, int64_t offset) {
  return ir_offset_int(stack->ir, ir_load(stack->ir, stack->ir->pointer, stack->top, 8), offset);
}

// Each use finds the frame anew, because a call may lie between two of them. `loaded` is NULL to use the address.
static void move_into_frame(const Stack *stack, Value value, uint64_t offset, Type loaded) {
  const Ir *ir = stack->ir;
  g_autoptr(GPtrArray) users = ir_users(value);
  EACH_ITEM (user, users) {
    if (g_str_has_prefix(ir_callee_name(user), "llvm.lifetime.")) {
      ir_replace(user, NULL);
      continue;
    }
    ir_before(ir, user);
    Value address = slot(stack, (int64_t)offset);
    Value moved =
        loaded ? ir_load(ir, loaded, address, 4) : LLVMBuildPointerCast(ir->builder, address, LLVMTypeOf(value), "");
    for (int i = 0; i < LLVMGetNumOperands(user); i++)
      if (LLVMGetOperand(user, i) == value) LLVMSetOperand(user, i, moved);
  }
}

static Frame *build_frame(const Stack *stack, Value function) {
  const Ir *ir = stack->ir;
  Frame *frame = g_new0(Frame, 1);
  Type result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  frame->bytes = 4;
  frame->result_offset = reserve(frame, result == ir->none ? 0 : ir_bytes(ir, result));
  frame->argument_offsets = g_new(uint64_t, LLVMCountParams(function) + 1);
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    Value parameter = LLVMGetParam(function, i);
    Type copied = ir_type_attribute(function, i, "byval");
    frame->argument_offsets[i] = reserve(frame, ir_bytes(ir, copied ? copied : LLVMTypeOf(parameter)));
    move_into_frame(stack, parameter, frame->argument_offsets[i], copied ? NULL : LLVMTypeOf(parameter));
  }
  g_autoptr(GPtrArray) locals = g_ptr_array_new();
  EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
    if (LLVMIsAAllocaInst(instruction)) g_ptr_array_add(locals, instruction);
  EACH_ITEM (local, locals) {
    int64_t count = 0;
    if (!ir_constant(LLVMGetOperand(local, 0), &count)) continue;
    frame->bytes = align_up(frame->bytes, LLVMGetAlignment(local));
    frame->alignment = MAX(frame->alignment, LLVMGetAlignment(local));
    move_into_frame(stack, local, reserve(frame, (uint64_t)count * ir_bytes(ir, LLVMGetAllocatedType(local))), NULL);
    ir_replace(local, NULL);
  }
  frame->entry = LLVMGetEntryBasicBlock(function);
  return frame;
}

static Block trap_block(const Ir *ir, const char *reason) {
  Block here = ir_here(ir), block = ir_new_block(ir, "");
  ir_at_end(ir, block);
  dialect_trap(ir, reason);
  LLVMBuildUnreachable(ir->builder);
  ir_at_end(ir, here);
  return block;
}

static void merge_returns(const Stack *stack, Value function, Frame *frame) {
  const Ir *ir = stack->ir;
  Block exit = LLVMAppendBasicBlockInContext(ir->context, function, "");
  EACH_BLOCK (block, function) {
    Value last = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsAReturnInst(last)) continue;
    ir_before(ir, last);
    if (LLVMGetNumOperands(last)) ir_store(ir, LLVMGetOperand(last, 0), slot(stack, (int64_t)frame->result_offset), 4);
    ir_replace(last, LLVMBuildBr(ir->builder, exit));
  }
  ir_at_end(ir, exit);
  Block stray = trap_block(ir, "return through an overwritten stack");
  frame->returns = LLVMBuildSwitch(ir->builder, ir_load(ir, ir->i32, slot(stack, 0), 4), stray, 2);
}

static void replace_call(const Stack *stack, Value call, int64_t caller_bytes) {
  const Ir *ir = stack->ir;
  Value callee = ir_callee(call);
  const Frame *frame = g_hash_table_lookup(stack->frames, callee);
  Value number = ir_int(ir->i32, stack->host ? 0 : LLVMGetNumSuccessors(frame->returns));
  ir_split_before(ir, call);
  Value next = slot(stack, caller_bytes);
  Block fits = ir_new_block(ir, "");
  Value overflows = ir_compare(ir, LLVMIntUGT, ir_offset_int(ir, next, (int64_t)frame->bytes), stack->end);
  LLVMBuildCondBr(ir->builder, overflows, trap_block(ir, "stack overflow (raise cudaLimitStackSize)"), fits);

  ir_at_end(ir, fits);
  ir_store(ir, number, next, 4);
  for (unsigned i = 0; i < LLVMCountParams(callee); i++) {
    Value to = ir_offset_int(ir, next, (int64_t)frame->argument_offsets[i]), argument = LLVMGetOperand(call, i);
    Type copied = ir_type_attribute(callee, i, "byval");
    if (copied)
      LLVMBuildMemCpy(ir->builder, to, 4, argument, LLVMABIAlignmentOfType(ir->layout, copied),
                      ir_int(ir->i64, (int64_t)ir_bytes(ir, copied)));
    else
      ir_store(ir, argument, to, 4);
  }
  ir_store(ir, next, stack->top, 8);
  if (stack->host) {
    ir_call_pointer(ir, stack->host, ir->none, VALUES(stack->top, stack->end, ir_int(ir->i32, frame->number)));
    LLVMBuildBr(ir->builder, LLVMGetInstructionParent(call));
  } else {
    LLVMBuildBr(ir->builder, frame->entry);
    LLVMAddCase(frame->returns, number, LLVMGetInstructionParent(call));
  }

  ir_before(ir, call);
  Value result =
      LLVMGetFirstUse(call) ? ir_load(ir, LLVMTypeOf(call), slot(stack, (int64_t)frame->result_offset), 4) : NULL;
  ir_store(ir, slot(stack, -caller_bytes), stack->top, 8);
  ir_replace(call, result);
}

// Ends a block at each call. reg2mem then leaves no value alive across one, and none in a phi.
static bool demote_around_calls(Ir *ir, GError **error) {
  EACH_FUNCTION (function, ir->module) {
    g_autoptr(GPtrArray) instructions = ir_instructions(function);
    EACH_ITEM (call, instructions) {
      if (!calls_body(call)) continue;
      Value next = LLVMGetNextInstruction(call);
      ir_split_before(ir, next);
      LLVMBuildBr(ir->builder, LLVMGetInstructionParent(next));
    }
  }
  return ir_run_passes(ir, "function(reg2mem)", NULL, error);
}

static Value find_meeting(Value function) {
  EACH_BLOCK (block, function)
    EACH_INSTRUCTION (instruction, block)
      if (dialect_is_meeting(dialect_primitive(instruction)) ||
          dialect_primitive(instruction) == PRIMITIVE_ACTIVE_LANES)
        return instruction;
  return NULL;
}

bool only_kernel_calls(const Compilation *compilation, Value function) {
  EACH_USE (use, function)
    if (LLVMGetBasicBlockParent(LLVMGetInstructionParent(LLVMGetUser(use))) != compilation->kernel) return false;
  return true;
}

// Which lanes of a wave are together at some depth of a recursion is lost with the calls.
static void refuse_nested_wave_operations(const Compilation *compilation, Value function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  EACH_ITEM (instruction, instructions) {
    const Primitive primitive = dialect_primitive(instruction);
    if (primitive == PRIMITIVE_ACTIVE_LANES ||
        (dialect_is_warp_operation(primitive) && primitive != PRIMITIVE_SYNC_WARP))
      dialect_refuse(&compilation->ir, instruction, "on AMD, a shuffle or vote inside a recursive function");
  }
}

// Returns whether the functions need a host.
static bool provide_for_meetings(Compilation *compilation) {
  bool meets = false;
  EACH_FUNCTION (function, compilation->ir.module) {
    if (!compilation->options->independent_lanes && !LLVMIsDeclaration(function) &&
        !only_kernel_calls(compilation, function))
      refuse_nested_wave_operations(compilation, function);
    Value meeting = find_meeting(function);
    meets |= meeting != NULL;
    if (meeting && (compilation->options->independent_lanes || function != compilation->kernel))
      require_general_tier(compilation, "threads synchronise in or around a function that is not inlined", meeting);
  }
  return meets && !compilation->options->independent_lanes;
}

static Value add_host(const Ir *ir) {
  Type parameters[] = {ir->pointer, ir->pointer, ir->i32};
  Value host = LLVMAddFunction(ir->module, "gputwin.functions", LLVMFunctionType(ir->none, parameters, 3, false));
  LLVMSetLinkage(host, LLVMInternalLinkage);
  ir_add_attribute(ir, host, LLVMAttributeFunctionIndex, "alwaysinline", 0);
  ir_add_attribute(ir, host, LLVMAttributeFunctionIndex, "convergent", 0);
  return host;
}

static void fill_host(const Stack *stack, GPtrArray *functions) {
  const Ir *ir = stack->ir;
  ir_at_end(ir, LLVMAppendBasicBlockInContext(ir->context, stack->host, ""));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  Block done = ir_new_block(ir, "");
  Value choice = LLVMBuildSwitch(ir->builder, LLVMGetParam(stack->host, 2), done, functions->len);
  EACH_ITEM (function, functions) {
    const Frame *frame = g_hash_table_lookup(stack->frames, function);
    LLVMAddCase(choice, ir_int(ir->i32, frame->number), frame->entry);
    LLVMAddCase(frame->returns, ir_int(ir->i32, 0), done);
  }
  ir_at_end(ir, done);
  LLVMBuildRetVoid(ir->builder);
}

static void replace_calls(const Stack *stack, Value function) {
  const Frame *frame = g_hash_table_lookup(stack->frames, function);
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  EACH_ITEM (call, instructions)
    if (calls_body(call)) replace_call(stack, call, frame ? (int64_t)frame->bytes : 0);
}

static void move_blocks(Value function, Value to) {
  for (Block block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetFirstBasicBlock(function)) {
    LLVMRemoveBasicBlockFromParent(block);
    LLVMAppendExistingBasicBlock(to, block);
  }
}

bool stack_calls(Compilation *compilation, GError **error) {
  Ir *ir = &compilation->ir;
  g_autoptr(GPtrArray) functions = g_ptr_array_new();
  EACH_FUNCTION (function, ir->module)
    if (!LLVMIsDeclaration(function) && function != compilation->kernel) g_ptr_array_add(functions, function);
  if (!functions->len) return true;
  if (!demote_around_calls(ir, error)) return false;

  g_autoptr(GHashTable) frames = g_hash_table_new_full(NULL, NULL, NULL, frame_free);
  Value host = provide_for_meetings(compilation) ? add_host(ir) : NULL;
  ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(compilation->kernel)));
  Stack outer = {ir, LLVMBuildAlloca(ir->builder, ir->pointer, ""), NULL, frames, host};
  Stack inner = {ir, host ? LLVMGetParam(host, 0) : outer.top, NULL, frames, NULL};
  uint64_t bytes = compilation->variant->stack_bytes, alignment = FRAME_ALIGNMENT;
  EACH_ITEM (function, functions) {
    Frame *frame = build_frame(&inner, function);
    merge_returns(&inner, function, frame);
    frame->number = (int)g_hash_table_size(frames);
    g_hash_table_insert(frames, function, frame);
    alignment = MAX(alignment, frame->alignment);
  }
  EACH_ITEM (function, functions) {
    Frame *frame = g_hash_table_lookup(frames, function);
    frame->bytes = align_up(frame->bytes, alignment);
    bytes += frame->bytes;
  }
  ir_after(ir, outer.top);
  Value memory = LLVMBuildAlloca(ir->builder, LLVMArrayType2(ir->i8, bytes), "");
  LLVMSetAlignment(memory, (unsigned)alignment);
  ir_store(ir, memory, outer.top, 8);
  outer.end = ir_offset_int(ir, memory, (int64_t)bytes);
  inner.end = host ? LLVMGetParam(host, 1) : outer.end;

  replace_calls(&outer, compilation->kernel);
  EACH_ITEM (function, functions) replace_calls(&inner, function);
  if (host) fill_host(&outer, functions);
  EACH_ITEM (function, functions) move_blocks(function, host ? host : compilation->kernel);
  EACH_ITEM (function, functions) LLVMDeleteFunction(function);
  return ir_run_passes(ir, "always-inline,globaldce,function(unreachableblockelim,mem2reg,early-cse)", NULL, error);
}
