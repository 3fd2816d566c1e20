// Leaves the accesses that a GPU compiler would: it knows which memories and restricted pointers cannot overlap, keeps
// values in registers, and merges neighbours into vectors.
#include "simt/count.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { CONSTANT_ADDRESS_SPACE = 4, WIDEST_BYTES = 16, LONGEST_UNROLLED_COPY = 256 };

// What the pointer may be an offset from.
static GPtrArray *find_roots(Value pointer) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) work = g_ptr_array_new();
  GPtrArray *roots = g_ptr_array_new();
  g_ptr_array_add(work, pointer);
  for (guint i = 0; i < work->len; i++) {
    Value value = work->pdata[i];
    if (LLVMIsUndef(value) || LLVMIsNull(value) || !g_hash_table_add(seen, value)) continue;
    const LLVMOpcode opcode = ir_opcode(value);
    const bool derived = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMPHI ||
                         opcode == LLVMSelect || opcode == LLVMFreeze;
    if (!derived) g_ptr_array_add(roots, value);
    for (int k = 0; derived && k < LLVMGetNumOperands(value); k++)
      if (ir_kind(LLVMGetOperand(value, k)) == LLVMPointerTypeKind) g_ptr_array_add(work, LLVMGetOperand(value, k));
  }
  return roots;
}

// Where in the parameters the value was loaded from, or -1.
static int64_t parameter_offset(const Ir *ir, Value value) {
  int64_t offset = 0;
  return LLVMIsALoadInst(value) && LLVMIsAArgument(ir_strip_offsets(ir, LLVMGetOperand(value, 0), &offset)) ? offset
                                                                                                            : -1;
}

// 0 if it is not known.
static unsigned root_space(const Ir *ir, Value root) {
  if (LLVMIsAAllocaInst(root)) return 1U << SIMT_LOCAL;
  if (LLVMIsAArgument(root)) return 1U << SIMT_CONSTANT;
  if (dialect_primitive(root) == PRIMITIVE_SHARED_BASE) return 1U << SIMT_SHARED;
  if (!LLVMIsAGlobalVariable(root)) return parameter_offset(ir, root) >= 0 ? 1U << SIMT_GLOBAL : 0;
  if (symbol_is_shared(root)) return 1U << SIMT_SHARED;
  return 1U << (LLVMGetPointerAddressSpace(LLVMTypeOf(root)) == CONSTANT_ADDRESS_SPACE ? SIMT_CONSTANT : SIMT_GLOBAL);
}

static unsigned reachable_spaces(const Compilation *compilation) {
  unsigned spaces = 1U << SIMT_GLOBAL;
  EACH_GLOBAL (variable, compilation->ir.module)
    if (symbol_is_shared(variable) && LLVMGetFirstUse(variable)) spaces |= 1U << SIMT_SHARED;
  EACH_FUNCTION (function, compilation->ir.module)
    if (dialect_function(function) == PRIMITIVE_SHARED_BASE) spaces |= 1U << SIMT_SHARED;
  EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(compilation->kernel))
    if (LLVMIsAAllocaInst(instruction)) spaces |= 1U << SIMT_LOCAL;
  return spaces;
}

unsigned count_spaces(const Compilation *compilation, Value pointer) {
  g_autoptr(GPtrArray) roots = find_roots(pointer);
  unsigned spaces = 0;
  EACH_ITEM (root, roots) {
    const unsigned space = root_space(&compilation->ir, root);
    spaces |= space ? space : reachable_spaces(compilation);
  }
  // A pointer that may also lead elsewhere reads constant memory as it does global memory.
  if (spaces != 1U << SIMT_CONSTANT && spaces & 1U << SIMT_CONSTANT)
    spaces ^= 1U << SIMT_CONSTANT, spaces |= 1U << SIMT_GLOBAL;
  return spaces ? spaces : 1U << SIMT_GLOBAL;
}

unsigned count_access_width(uint64_t bytes, uint64_t done, unsigned alignment) {
  unsigned width = CLAMP(alignment, 1, WIDEST_BYTES);
  while (width > bytes || done % width) width /= 2;
  return width;
}

// Memory falls into regions that cannot overlap: the spaces, then one for each restricted parameter.
enum { FIRST_RESTRICTED = SIMT_LOCAL + 1, REGION_COUNT = 32 };

static int root_region(const Compilation *compilation, Value root) {
  const SimtKernel *source = compilation->source;
  const int64_t offset = parameter_offset(&compilation->ir, root);
  const unsigned restricted = LLVMGetEnumAttributeKindForName("noalias", strlen("noalias"));
  for (unsigned i = 0; i < MIN(source->info.parameter_count, REGION_COUNT - FIRST_RESTRICTED); i++)
    if ((int64_t)source->info.parameters[i].offset == offset && !ir_type_attribute(source->function, i, "byval") &&
        !ir_type_attribute(source->function, i, "byref") &&
        LLVMGetEnumAttributeAtIndex(source->function, i + 1, restricted))
      return FIRST_RESTRICTED + (int)i;
  const unsigned space = root_space(&compilation->ir, root);
  return space ? __builtin_ctz(space) : -1;
}

static int region_of(const Compilation *compilation, Value access) {
  if (!(LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) || LLVMGetVolatile(access) || LLVMIsAtomic(access))
    return -1;
  g_autoptr(GPtrArray) roots = find_roots(ir_accessed_pointer(access));
  const int region = roots->len ? root_region(compilation, roots->pdata[0]) : -1;
  EACH_ITEM (root, roots)
    if (root_region(compilation, root) != region) return -1;
  return region;
}

static LLVMMetadataRef named_node(const Ir *ir, const char *name, LLVMMetadataRef more) {
  LLVMMetadataRef operands[] = {LLVMMDStringInContext2(ir->context, name, strlen(name)), more};
  return LLVMMDNodeInContext2(ir->context, operands, more ? 2 : 1);
}

static unsigned metadata_kind(const Ir *ir, const char *name) {
  return LLVMGetMDKindIDInContext(ir->context, name, strlen(name));
}

static void set_list(const Ir *ir, Value instruction, const char *kind, LLVMMetadataRef *items, size_t count) {
  LLVMSetMetadata(instruction, metadata_kind(ir, kind),
                  LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, items, count)));
}

// Barriers, atomics and volatile accesses get no scope, so they still order everything.
static void separate_regions(const Compilation *compilation) {
  const Ir *ir = &compilation->ir;
  const int count = (int)MIN(FIRST_RESTRICTED + compilation->source->info.parameter_count, REGION_COUNT);
  LLVMMetadataRef scopes[REGION_COUNT], others[REGION_COUNT];
  for (int i = 0; i < count; i++) {
    g_autofree char *name = g_strdup_printf("gputwin.region.%d", i);
    scopes[i] = named_node(ir, name, named_node(ir, "gputwin.regions", NULL));
  }
  EACH_BLOCK (block, compilation->kernel)
    EACH_INSTRUCTION (instruction, block) {
      const int region = region_of(compilation, instruction);
      if (region < 0) continue;
      for (int i = 0; i < count - 1; i++) others[i] = scopes[i < region ? i : i + 1];
      set_list(ir, instruction, "alias.scope", &scopes[region], 1);
      set_list(ir, instruction, "noalias", others, (size_t)count - 1);
    }
}

static bool indexes_private_array(const Ir *ir, Value instruction) {
  Value pointer = ir_accessed_pointer(instruction);
  if (!pointer || LLVMIsAAllocaInst(ir_strip_offsets(ir, pointer, &(int64_t){0}))) return false;
  g_autoptr(GPtrArray) roots = find_roots(pointer);
  return roots->len && LLVMIsAAllocaInst(roots->pdata[0]);
}

static bool has_unroll_pragma(const Ir *ir, Value branch) {
  Value loop = LLVMGetMetadata(branch, metadata_kind(ir, "llvm.loop"));
  for (int i = 1; loop && i < LLVMGetNumOperands(loop); i++) {
    Value property = LLVMGetOperand(loop, i);
    if (!property || !LLVMIsAMDNode(property) || !LLVMGetNumOperands(property) || !LLVMGetOperand(property, 0))
      continue;
    const char *name = LLVMGetMDString(LLVMGetOperand(property, 0), &(unsigned){0});
    if (name && g_str_has_prefix(name, "llvm.loop.unroll.")) return true;
  }
  return false;
}

// GPU compilers unroll much further where that lets a private array become registers.
static void ask_to_unroll(const Compilation *compilation) {
  const Ir *ir = &compilation->ir;
  g_autoptr(Cfg) cfg = cfg_new(compilation->kernel);
  g_autofree int *found_before = g_new0(int, cfg->count + 1);
  for (int i = 0; i < cfg->count; i++) {
    found_before[i + 1] = found_before[i];
    EACH_INSTRUCTION (instruction, cfg->nodes[i].block) found_before[i + 1] += indexes_private_array(ir, instruction);
  }
  for (int i = 0; i < cfg->count; i++) {
    const CfgNode *node = &cfg->nodes[i];
    Value branch = LLVMGetBasicBlockTerminator(node->block);
    for (int k = 0; k < node->successor_count; k++) {
      const int header = node->successors[k], end = cfg->nodes[header].loop_end;
      if (header > i || end <= i || found_before[end] == found_before[header] || has_unroll_pragma(ir, branch))
        continue;
      LLVMMetadataRef self = LLVMTemporaryMDNode(ir->context, NULL, 0);
      LLVMMetadataRef loop = LLVMMDNodeInContext2(
          ir->context, (LLVMMetadataRef[]){self, named_node(ir, "llvm.loop.unroll.enable", NULL)}, 2);
      LLVMMetadataReplaceAllUsesWith(self, loop);
      LLVMSetMetadata(branch, metadata_kind(ir, "llvm.loop"), LLVMMetadataAsValue(ir->context, loop));
    }
  }
}

static Type piece_type(const Ir *ir, unsigned width) {
  return width > 4 ? LLVMVectorType(ir->i32, width / 4) : LLVMIntTypeInContext(ir->context, 8 * width);
}

// A short copy, such as that of a float4, in the widest pieces that each side's alignment allows.
static void unroll_copy(const Ir *ir, Value call, int64_t bytes) {
  const bool fills = LLVMIsAMemSetInst(call);
  const unsigned to_alignment = ir_stated_alignment(call, 0), from_alignment = fills ? 0 : ir_stated_alignment(call, 1);
  Value pieces[LONGEST_UNROLLED_COPY];
  ir_before(ir, call);
  for (int storing = 0; storing < 2; storing++)
    for (int64_t done = 0, width = 0; done < bytes; done += width) {
      width = count_access_width(bytes - done, done, fills ? to_alignment : MIN(to_alignment, from_alignment));
      const unsigned alignment = count_access_width(WIDEST_BYTES, done, storing ? to_alignment : from_alignment);
      if (storing)
        ir_store(ir, pieces[done], ir_offset_int(ir, LLVMGetOperand(call, 0), done), alignment);
      else if (fills)
        pieces[done] = LLVMConstNull(piece_type(ir, width));
      else
        pieces[done] = ir_load(ir, piece_type(ir, width), ir_offset_int(ir, LLVMGetOperand(call, 1), done), alignment);
    }
  ir_replace(call, NULL);
}

static void unroll_short_copies(const Compilation *compilation) {
  g_autoptr(GPtrArray) instructions = ir_instructions(compilation->kernel);
  EACH_ITEM (call, instructions) {
    int64_t bytes = 0;
    if (LLVMIsAMemIntrinsic(call) && ir_constant(LLVMGetOperand(call, 2), &bytes) && bytes >= 0 &&
        bytes <= LONGEST_UNROLLED_COPY && (!LLVMIsAMemSetInst(call) || LLVMIsNull(LLVMGetOperand(call, 1))))
      unroll_copy(&compilation->ir, call, bytes);
  }
}

// A GPU compiler lays out shared memory itself, and so knows its alignment. LLVM does not see that through the cast to
// a generic pointer, so for the one pass an ordinary variable stands in.
static bool infer_alignments(Compilation *compilation, GError **error) {
  Ir *ir = &compilation->ir;
  g_autoptr(GPtrArray) variables = g_ptr_array_new(), stand_ins = g_ptr_array_new();
  EACH_GLOBAL (variable, ir->module)
    if (symbol_is_shared(variable)) g_ptr_array_add(variables, variable);
  EACH_ITEM (variable, variables) {
    if (ir_bytes(ir, LLVMGlobalGetValueType(variable)) >= WIDEST_BYTES)
      LLVMSetAlignment(variable, MAX(LLVMGetAlignment(variable), WIDEST_BYTES));
    Value stand_in = LLVMAddGlobal(ir->module, ir->i8, "gputwin.aligned");
    LLVMSetAlignment(stand_in, MAX(LLVMGetAlignment(variable), 1));
    LLVMReplaceAllUsesWith(LLVMConstAddrSpaceCast(variable, ir->pointer), stand_in);
    g_ptr_array_add(stand_ins, stand_in);
  }
  const bool inferred = ir_run_passes(ir, "function(infer-alignment)", NULL, error);
  for (guint i = 0; i < variables->len; i++) {
    LLVMReplaceAllUsesWith(stand_ins->pdata[i], LLVMConstAddrSpaceCast(variables->pdata[i], ir->pointer));
    LLVMDeleteGlobal(stand_ins->pdata[i]);
  }
  return inferred;
}

bool refine_for_counting(Compilation *compilation, GError **error) {
  if (!compilation->variant->counted) return true;
  Ir *ir = &compilation->ir;
  unroll_short_copies(compilation);
  if (!must_keep_control_flow(compilation)) {
    ask_to_unroll(compilation);
    separate_regions(compilation);
    if (!ir_run_passes(ir,
                       "function(loop(loop-unroll-full),sroa<modify-cfg>," INSTCOMBINE
                       ",simplifycfg,loop-mssa(licm),gvn," INSTCOMBINE ",dse,adce,simplifycfg)",
                       NULL, error))
      return false;
    unroll_short_copies(compilation);
  }
  return expand_copies(compilation, error) && infer_alignments(compilation, error) &&
         ir_run_passes(ir, "function(load-store-vectorizer,dce,lower-switch,unreachableblockelim)", NULL, error);
}
