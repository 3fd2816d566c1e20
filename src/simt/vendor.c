// The intrinsics of NVPTX and AMDGCN that programs reach without our headers. Any other is refused by legalise().
#include "simt/vendor.h"

#include "simt/compilation.h"

#include <string.h>

static Value plain(const Ir *ir, Primitive primitive) {
  return dialect_call(ir, primitive, ir->i32, NULL, 0);
}

static Value along(const Ir *ir, Primitive primitive, int axis) {
  return dialect_call(ir, primitive, ir->i32, VALUES(ir_int(ir->i32, axis)));
}

// For a name such as "tid.y", given "tid.".
static Value coordinate(const Ir *ir, const char *name, const char *prefix, Primitive primitive) {
  if (!g_str_has_prefix(name, prefix)) return NULL;
  const char *axis = name + strlen(prefix);
  return *axis >= 'x' && *axis <= 'z' && !axis[1] ? along(ir, primitive, *axis - 'x') : NULL;
}

static Value lane_mask(const Ir *ir, const char *relation) {
  Value own = ir_op(ir, LLVMShl, ir_int(ir->i32, 1), plain(ir, PRIMITIVE_LANE));
  Value below = ir_op_int(ir, LLVMSub, own, 1);
  if (strcmp(relation, "eq") == 0) return own;
  if (strcmp(relation, "lt") == 0) return below;
  if (strcmp(relation, "le") == 0) return ir_op(ir, LLVMOr, below, own);
  if (strcmp(relation, "ge") == 0) return ir_op_int(ir, LLVMXor, below, -1);
  return strcmp(relation, "gt") == 0 ? ir_op_int(ir, LLVMXor, ir_op(ir, LLVMOr, below, own), -1) : NULL;
}

Value nvidia_special_register(const Ir *ir, const char *name) {
  Value value = NULL;
  if ((value = coordinate(ir, name, "tid.", PRIMITIVE_THREAD_INDEX)) ||
      (value = coordinate(ir, name, "ntid.", PRIMITIVE_BLOCK_SIZE)) ||
      (value = coordinate(ir, name, "ctaid.", PRIMITIVE_BLOCK_INDEX)) ||
      (value = coordinate(ir, name, "nctaid.", PRIMITIVE_GRID_SIZE)))
    return value;
  if (g_str_has_prefix(name, "lanemask") && name[strlen("lanemask")]) return lane_mask(ir, name + strlen("lanemask_"));
  if (strcmp(name, "laneid") == 0) return plain(ir, PRIMITIVE_LANE);
  if (strcmp(name, "warpid") == 0) return plain(ir, PRIMITIVE_WARP);
  if (strcmp(name, "warpsize") == 0) return plain(ir, PRIMITIVE_WARP_SIZE);
  if (strcmp(name, "dynamic_smem_size") == 0) return plain(ir, PRIMITIVE_DYNAMIC_SHARED_BYTES);
  if (strcmp(name, "globaltimer") == 0) return ir_call(ir, DIALECT_HOST_PREFIX "nanoseconds", ir->i64, NULL, 0);
  if (strcmp(name, "clock") != 0 && strcmp(name, "clock64") != 0) return NULL;
  value = ir_call(ir, DIALECT_HOST_PREFIX "clock", ir->i64, NULL, 0);
  return strcmp(name, "clock") == 0 ? ir_resize(ir, value, ir->i32) : value;
}

static Value shuffle(const Ir *ir, Value members, Value value, Value source) {
  return dialect_call(ir, PRIMITIVE_SHUFFLE, ir->i32, VALUES(ir_resize(ir, members, ir->i64), value, source));
}

static Value ballot(const Ir *ir, Value members, Value predicate) {
  return dialect_call(ir, PRIMITIVE_BALLOT, ir->i64,
                      VALUES(ir_resize(ir, members, ir->i64), ir_resize(ir, predicate, ir->i32)));
}

Value nvidia_shuffle(const Ir *ir, const char *mode, Value members, Value value, Value lane_or_delta, Value clamp,
                     Value *in_range) {
  Value lane = plain(ir, PRIMITIVE_LANE), amount = ir_op_int(ir, LLVMAnd, lane_or_delta, 31);
  Value segment = ir_op_int(ir, LLVMAnd, ir_op_int(ir, LLVMLShr, clamp, 8), 31);
  Value within = ir_op_int(ir, LLVMXor, segment, 31), first = ir_op(ir, LLVMAnd, lane, segment);
  Value limit = ir_op(ir, LLVMOr, first, ir_op(ir, LLVMAnd, clamp, within));
  const bool up = strcmp(mode, "up") == 0;
  Value source = up                          ? ir_op(ir, LLVMSub, lane, amount)
                 : strcmp(mode, "down") == 0 ? ir_op(ir, LLVMAdd, lane, amount)
                 : strcmp(mode, "bfly") == 0 ? ir_op(ir, LLVMXor, lane, amount)
                 : strcmp(mode, "idx") == 0  ? ir_op(ir, LLVMOr, first, ir_op(ir, LLVMAnd, amount, within))
                                             : NULL;
  if (!source) return NULL;
  *in_range = ir_compare(ir, up ? LLVMIntSGE : LLVMIntSLE, source, limit);
  return shuffle(ir, members, value, ir_select(ir, *in_range, source, lane));
}

Value nvidia_vote(const Ir *ir, const char *mode, Value members, Value predicate) {
  Value negated = LLVMBuildNot(ir->builder, predicate, "");
  if (strcmp(mode, "ballot") == 0) return ir_resize(ir, ballot(ir, members, predicate), ir->i32);
  if (strcmp(mode, "any") == 0) return ir_compare_int(ir, LLVMIntNE, ballot(ir, members, predicate), 0);
  if (strcmp(mode, "all") == 0) return ir_compare_int(ir, LLVMIntEQ, ballot(ir, members, negated), 0);
  if (strcmp(mode, "uni") != 0) return NULL;
  Value all = nvidia_vote(ir, "all", members, predicate);
  return ir_op(ir, LLVMOr, all, nvidia_vote(ir, "all", members, negated));
}

Value nvidia_barrier_reduction(const Ir *ir, const char *mode, Value predicate) {
  const bool all = strcmp(mode, "and") == 0, any = strcmp(mode, "or") == 0;
  if (!all && !any && strcmp(mode, "popc") != 0) return NULL;
  if (all) predicate = LLVMBuildNot(ir->builder, predicate, "");
  Value count = dialect_call(ir, PRIMITIVE_BARRIER_COUNT, ir->i32, VALUES(ir_resize(ir, predicate, ir->i32)));
  return all || any ? ir_compare_int(ir, all ? LLVMIntEQ : LLVMIntNE, count, 0) : count;
}

static Value active_lanes(const Ir *ir) {
  return dialect_call(ir, PRIMITIVE_ACTIVE_LANES, ir->i64, NULL, 0);
}

Value nvidia_active_mask(const Ir *ir) {
  return ir_resize(ir, active_lanes(ir), ir->i32);
}

Value nvidia_sync_warp(const Ir *ir, Value members) {
  return dialect_call(ir, PRIMITIVE_SYNC_WARP, ir->none, VALUES(ir_resize(ir, members, ir->i64)));
}

Value nvidia_match(const Ir *ir, bool all, Value members, Value value) {
  Value same = dialect_call(ir, PRIMITIVE_MATCH, ir->i64,
                            VALUES(ir_resize(ir, members, ir->i64), ir_resize(ir, value, ir->i64)));
  if (all) {
    Value present = ballot(ir, members, ir_int(ir->i1, 1));
    same = ir_select(ir, ir_compare(ir, LLVMIntEQ, same, present), same, ir_int(ir->i64, 0));
  }
  return ir_resize(ir, same, ir->i32);
}

static Value combine(const Ir *ir, const char *mode, Value left, Value right) {
  static const struct {
    const char *mode, *intrinsic;
    LLVMOpcode opcode;
  } modes[] = {{"add", NULL, LLVMAdd},  {"and", NULL, LLVMAnd},  {"or", NULL, LLVMOr},     {"xor", NULL, LLVMXor},
               {"min", "llvm.smin", 0}, {"max", "llvm.smax", 0}, {"umin", "llvm.umin", 0}, {"umax", "llvm.umax", 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
    if (strcmp(modes[i].mode, mode) == 0)
      return modes[i].opcode ? ir_op(ir, modes[i].opcode, left, right)
                             : ir_simple_intrinsic(ir, modes[i].intrinsic, VALUES(left, right));
  return NULL;
}

// 32 if there is none.
static Value lowest_lane(const Ir *ir, Value lanes) {
  return ir_simple_intrinsic(ir, "llvm.cttz", VALUES(lanes, ir_int(ir->i1, 0)));
}

// The members form a list, and in each round every one doubles the stretch of it that it has combined.
Value nvidia_reduce(const Ir *ir, const char *mode, Value members, Value value) {
  if (!combine(ir, mode, value, value)) return NULL;
  Value present = nvidia_vote(ir, "ballot", members, ir_int(ir->i1, 1)), lane = plain(ir, PRIMITIVE_LANE);
  Value next = lowest_lane(ir, ir_op(ir, LLVMAnd, present, lane_mask(ir, "gt")));
  for (int stretch = 1; stretch < 32; stretch *= 2) {
    Value more = ir_compare_int(ir, LLVMIntULT, next, 32), source = ir_select(ir, more, next, lane);
    value = ir_select(ir, more, combine(ir, mode, value, shuffle(ir, members, value, source)), value);
    next = shuffle(ir, members, next, source);
  }
  return shuffle(ir, members, value, lowest_lane(ir, present));
}

static Value translate_nvvm(const Ir *ir, const char *name, Value call) {
  g_auto(GStrv) words = g_strsplit(name, ".", -1);
  const guint count = g_strv_length(words);
  Value first = LLVMGetOperand(call, 0);
  if (g_str_has_prefix(name, "read.ptx.sreg.")) return nvidia_special_register(ir, name + strlen("read.ptx.sreg."));
  if (strcmp(name, "activemask") == 0) return nvidia_active_mask(ir);
  if (strcmp(name, "nanosleep") == 0) return first;
  if (g_str_has_prefix(name, "membar."))
    return LLVMBuildFence(ir->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
  if (strcmp(name, "bar.warp.sync") == 0) return nvidia_sync_warp(ir, first);
  if (g_str_has_prefix(name, "match.any.sync.")) return nvidia_match(ir, false, first, LLVMGetOperand(call, 1));
  if (count == 3 && g_str_has_prefix(name, "redux.sync."))
    return nvidia_reduce(ir, words[2], LLVMGetOperand(call, 1), first);
  if (g_str_has_prefix(name, "barrier.cta.") && g_str_has_suffix(name, ".all")) {
    if (strcmp(words[2], "sync") == 0) return dialect_call(ir, PRIMITIVE_BARRIER, ir->none, NULL, 0);
    return strcmp(words[2], "red") == 0 ? nvidia_barrier_reduction(ir, words[3], LLVMGetOperand(call, 1)) : NULL;
  }
  if (count == 3 && strcmp(words[0], "vote") == 0) return nvidia_vote(ir, words[1], first, LLVMGetOperand(call, 1));
  if (count != 4 || !g_str_has_prefix(name, "shfl.sync.") || ir_kind(call) == LLVMStructTypeKind) return NULL;
  Value bits = nvidia_shuffle(ir, words[2], first, ir_to_bits(ir, LLVMGetOperand(call, 1)), LLVMGetOperand(call, 2),
                              LLVMGetOperand(call, 3), &(Value){NULL});
  return bits ? ir_from_bits(ir, bits, LLVMTypeOf(call)) : NULL;
}

// The hidden arguments and the dispatch packet, as far as clang's builtins read them: sizes of the grid and block.
static Value launch_packet(const Ir *ir, Type type, bool is_dispatch) {
  Value packet = ir_local(ir, LLVMArrayType2(ir->i64, 32));
  Type i16 = LLVMInt16TypeInContext(ir->context);
  LLVMBuildMemSet(ir->builder, packet, ir_int(ir->i8, 0), ir_int(ir->i64, 256), 8);
  for (int axis = 0; axis < 3; axis++) {
    Value threads = along(ir, PRIMITIVE_BLOCK_SIZE, axis), blocks = along(ir, PRIMITIVE_GRID_SIZE, axis);
    ir_store(ir, ir_resize(ir, threads, i16), ir_offset_int(ir, packet, (is_dispatch ? 4 : 12) + 2 * axis), 2);
    ir_store(ir, is_dispatch ? ir_op(ir, LLVMMul, blocks, threads) : blocks,
             ir_offset_int(ir, packet, (is_dispatch ? 12 : 0) + 4 * axis), 4);
  }
  return LLVMBuildPointerCast(ir->builder, packet, type, "");
}

// mbcnt: the second operand plus the bits of the first that stand for lanes below this one, in one half of the wave.
static Value count_lower_lanes(const Ir *ir, Value call, int64_t half_start) {
  Value own = ir_op(ir, LLVMShl, ir_int(ir->i64, 1), ir_resize(ir, plain(ir, PRIMITIVE_LANE), ir->i64));
  Value below = ir_resize(ir, ir_op_int(ir, LLVMLShr, ir_op_int(ir, LLVMSub, own, 1), half_start), ir->i32);
  Value count = ir_simple_intrinsic(ir, "llvm.ctpop", VALUES(ir_op(ir, LLVMAnd, below, LLVMGetOperand(call, 0))));
  return ir_op(ir, LLVMAdd, count, LLVMGetOperand(call, 1));
}

static Value translate_amdgcn(const Ir *ir, const char *name, Value call) {
  Value value = NULL, first = LLVMGetOperand(call, 0), everyone = ir_int(ir->i64, -1);
  if ((value = coordinate(ir, name, "workitem.id.", PRIMITIVE_THREAD_INDEX)) ||
      (value = coordinate(ir, name, "workgroup.id.", PRIMITIVE_BLOCK_INDEX)))
    return value;
  if (strcmp(name, "implicitarg.ptr") == 0) return launch_packet(ir, LLVMTypeOf(call), false);
  if (strcmp(name, "dispatch.ptr") == 0) return launch_packet(ir, LLVMTypeOf(call), true);
  if (strcmp(name, "wavefrontsize") == 0) return plain(ir, PRIMITIVE_WARP_SIZE);
  if (strcmp(name, "s.barrier") == 0) return dialect_call(ir, PRIMITIVE_BARRIER, ir->none, NULL, 0);
  if (strcmp(name, "wave.barrier") == 0) return dialect_call(ir, PRIMITIVE_SYNC_WARP, ir->none, VALUES(everyone));
  if (strcmp(name, "s.sleep") == 0 || strcmp(name, "s.waitcnt") == 0 || strcmp(name, "s.setprio") == 0 ||
      g_str_has_prefix(name, "sched."))
    return first;
  if (strcmp(name, "mbcnt.lo") == 0) return count_lower_lanes(ir, call, 0);
  if (strcmp(name, "mbcnt.hi") == 0) return count_lower_lanes(ir, call, 32);
  if (g_str_has_prefix(name, "ballot.")) return ir_resize(ir, ballot(ir, everyone, first), LLVMTypeOf(call));
  if (strcmp(name, "ds.bpermute") == 0)
    return shuffle(ir, everyone, LLVMGetOperand(call, 1), ir_op_int(ir, LLVMLShr, first, 2));
  if (strcmp(name, "readlane.i32") == 0) return shuffle(ir, everyone, first, LLVMGetOperand(call, 1));
  if (strcmp(name, "readfirstlane.i32") != 0) return NULL;
  Value lowest = ir_simple_intrinsic(ir, "llvm.cttz", VALUES(active_lanes(ir), ir_int(ir->i1, 0)));
  return shuffle(ir, everyone, first, ir_resize(ir, lowest, ir->i32));
}

Value translate_vendor_intrinsic(Compilation *compilation, Value call) {
  const char *name = ir_callee_name(call);
  if (g_str_has_prefix(name, "llvm.nvvm.")) return translate_nvvm(&compilation->ir, name + strlen("llvm.nvvm."), call);
  return translate_amdgcn(&compilation->ir, name + strlen("llvm.amdgcn."), call);
}
