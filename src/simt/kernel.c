// What a kernel takes and reaches, and linking just that out of the program's modules.
#include "simt/code.h"
#include "simt/program.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

typedef struct Walk {
  SimtKernel *kernel;
  const SimtProgram *program;
  GHashTable *seen;
  bool calls_pointers;
} Walk;

static void reach(Walk *walk, Value value) {
  if (!LLVMIsAConstant(value) || (!LLVMIsAGlobalValue(value) && LLVMGetNumOperands(value) == 0)) return;
  if (LLVMIsAGlobalValue(value)) value = program_resolve(walk->program, value);
  if (!g_hash_table_add(walk->seen, value)) return;
  if (!LLVMIsAGlobalValue(value))
    for (int i = 0; i < LLVMGetNumOperands(value); i++) reach(walk, LLVMGetOperand(value, i));
  else if (!LLVMIsDeclaration(value))
    g_ptr_array_add(walk->kernel->reached, value);
}

bool symbol_is_kernel(Value function) {
  const unsigned convention = LLVMGetFunctionCallConv(function);
  return convention == LLVMPTXKernelCallConv || convention == LLVMAMDGPUKERNELCallConv;
}

static bool escapes(Value value) {
  EACH_USE (use, value) {
    Value user = LLVMGetUser(use);
    if (LLVMIsACallInst(user) && use == LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1)) continue;
    if (LLVMIsAInstruction(user) || (LLVMIsAGlobalVariable(user) ? !symbol_is_bookkeeping(user) : escapes(user)))
      return true;
  }
  return false;
}

// A pointer may come from the host or from another kernel, so it may lead to any function whose address is taken.
static void reach_pointed_functions(Walk *walk) {
  for (guint i = 0; i < walk->program->read_count; i++) {
    const SimtModule *module = walk->program->modules->pdata[i];
    EACH_FUNCTION (function, module->parsed) {
      Value definition = program_resolve(walk->program, function);
      if (LLVMIsDeclaration(definition) || symbol_is_kernel(definition) || !escapes(function) ||
          g_ptr_array_find(walk->kernel->pointed, definition, NULL))
        continue;
      g_ptr_array_add(walk->kernel->pointed, definition);
      reach(walk, definition);
    }
  }
}

static void reach_from_function(Walk *walk, Value function) {
  EACH_BLOCK (block, function)
    EACH_INSTRUCTION (instruction, block) {
      for (int i = 0; i < LLVMGetNumOperands(instruction); i++) reach(walk, LLVMGetOperand(instruction, i));
      if (!LLVMIsACallInst(instruction) || walk->calls_pointers) continue;
      Value callee = LLVMGetCalledValue(instruction);
      walk->calls_pointers = !LLVMIsAGlobalValue(callee) && !LLVMIsAInlineAsm(callee);
      if (walk->calls_pointers) reach_pointed_functions(walk);
    }
}

static void find_reached(SimtKernel *kernel) {
  const SimtProgram *program = kernel->module->program;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  Walk walk = {kernel, program, seen, false};
  reach(&walk, kernel->function);
  for (guint i = 0; i < kernel->reached->len; i++) {
    Value symbol = kernel->reached->pdata[i];
    if (LLVMIsAFunction(symbol))
      reach_from_function(&walk, symbol);
    else if (symbol_is_shared(symbol))
      kernel->info.static_shared_bytes = align_up(kernel->info.static_shared_bytes, MAX(LLVMGetAlignment(symbol), 1)) +
                                         ir_bytes(&program->ir, LLVMGlobalGetValueType(symbol));
    else
      reach(&walk, LLVMGetInitializer(symbol));
  }
}

static void lay_out_parameters(SimtKernel *kernel) {
  const Ir *ir = &kernel->module->program->ir;
  SimtKernelInfo *info = &kernel->info;
  info->parameter_count = LLVMCountParams(kernel->function);
  SimtParameter *parameters = g_new0(SimtParameter, info->parameter_count + 1);
  for (unsigned i = 0; i < info->parameter_count; i++) {
    Type type = ir_type_attribute(kernel->function, i, "byval");
    if (!type) type = ir_type_attribute(kernel->function, i, "byref");
    LLVMAttributeRef stated =
        type ? LLVMGetEnumAttributeAtIndex(kernel->function, i + 1, LLVMGetEnumAttributeKindForName("align", 5)) : NULL;
    if (!type) type = LLVMTypeOf(LLVMGetParam(kernel->function, i));
    const uint64_t alignment = stated ? LLVMGetEnumAttributeValue(stated) : LLVMABIAlignmentOfType(ir->layout, type);
    parameters[i] = (SimtParameter){align_up(info->parameter_bytes, alignment), ir_bytes(ir, type)};
    info->parameter_bytes = parameters[i].offset + parameters[i].bytes;
  }
  info->parameters = parameters;
}

// The last number of a function attribute such as "1,256"; 0 without it.
static unsigned attribute_number(Value function, const char *name) {
  LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  if (!attribute) return 0;
  unsigned length = 0;
  const char *value = LLVMGetStringAttributeValue(attribute, &length);
  g_autofree char *text = g_strndup(value, length);
  const char *comma = strrchr(text, ',');
  return (unsigned)strtoul(comma ? comma + 1 : text, NULL, 10);
}

SimtKernel *kernel_new(SimtModule *module, Value function) {
  SimtKernel *kernel = g_new0(SimtKernel, 1);
  kernel->module = module;
  kernel->function = function;
  kernel->reached = g_ptr_array_new();
  kernel->pointed = g_ptr_array_new();
  kernel->codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
  kernel->info.name = ir_name(function);
  kernel->info.max_threads =
      MAX(attribute_number(function, "nvvm.maxntid"), attribute_number(function, "amdgpu-flat-work-group-size"));
  lay_out_parameters(kernel);
  find_reached(kernel);
  return kernel;
}

void kernel_free(SimtKernel *kernel) {
  g_ptr_array_unref(kernel->codes);
  g_ptr_array_unref(kernel->pointed);
  g_ptr_array_unref(kernel->reached);
  g_free((void *)kernel->info.parameters);
  g_free(kernel);
}

const SimtKernelInfo *simt_kernel_info(const SimtKernel *kernel) {
  return &kernel->info;
}

GBytes *simt_kernel_bitcode(const SimtKernel *kernel) {
  return kernel->module->bitcode;
}

// `copy` is the same symbol as `original`, in a fresh reading of its module.
static void rename_for_linking(const SimtProgram *program, Value original, Value copy) {
  g_autofree char *name = program_full_name(program, original);
  if (strcmp(name, ir_name(copy)) != 0) LLVMSetValueName2(copy, name, strlen(name));
  if (LLVMIsDeclaration(original)) return;
  LLVMSetComdat(copy, NULL);
  LLVMSetVisibility(copy, LLVMDefaultVisibility);
  LLVMSetLinkage(copy, LLVMLinkOnceODRLinkage); // so that the linker takes only what is declared or used
}

static bool link_module(const SimtModule *module, Ir *ir, GError **error) {
  LLVMModuleRef copy = module_parse(module, ir->context, true, error);
  if (!copy) return false;
  Value twin = LLVMGetFirstFunction(copy);
  EACH_FUNCTION (function, module->parsed) {
    if (!g_str_has_prefix(ir_name(function), "llvm.")) {
      while (g_str_has_prefix(ir_name(twin), "llvm.")) twin = LLVMGetNextFunction(twin);
      rename_for_linking(module->program, function, twin);
      twin = LLVMGetNextFunction(twin);
    }
  }
  twin = LLVMGetFirstGlobal(copy);
  EACH_GLOBAL (variable, module->parsed) {
    Value next = LLVMGetNextGlobal(twin);
    if (LLVMGetLinkage(twin) == LLVMAppendingLinkage)
      LLVMDeleteGlobal(twin);
    else
      rename_for_linking(module->program, variable, twin);
    twin = next;
  }
  for (Value alias = LLVMGetFirstGlobalAlias(copy); alias; alias = LLVMGetNextGlobalAlias(alias)) {
    LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
    LLVMSetLinkage(alias, LLVMInternalLinkage);
  }
  if (!LLVMLinkModules2(ir->module, copy)) return true;
  return error_set(error, ERROR_INPUT, "the program's device code cannot be linked");
}

bool kernel_link(const SimtKernel *kernel, Ir *ir, GError **error) {
  const SimtProgram *program = kernel->module->program;
  g_autoptr(GPtrArray) modules = g_ptr_array_new();
  EACH_ITEM (symbol, kernel->reached) {
    g_autofree char *name = program_full_name(program, symbol);
    if (LLVMIsAFunction(symbol))
      LLVMAddFunction(ir->module, name, LLVMFunctionType(ir->none, NULL, 0, false));
    else
      LLVMAddGlobalInAddressSpace(ir->module, ir->i8, name, LLVMGetPointerAddressSpace(LLVMTypeOf(symbol)));
    SimtModule *owner = program_owner(program, symbol);
    if (!g_ptr_array_find(modules, owner, NULL)) g_ptr_array_add(modules, owner);
  }
  EACH_ITEM (module, modules)
    if (!link_module(module, ir, error)) return false;
  LLVMSetTarget(ir->module, ""); // so that no pass applies what it knows of a GPU
  return true;
}
