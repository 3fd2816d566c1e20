// gputwin-infer REQUEST ANSWER_FILE BITCODE_FILE...: finds a launch for the kernels of the first module. Only gputwin
// starts it. The request is JSON:
//
//   instances[]   template instances to launch; the variable __gputwin_named_N points to each
//   words[], all  other kernels to launch, by their plain names, or all of them
//   lanes, independent_lanes, shared_bytes, seed
//
// Its memory lasts until it exits.
#include "launch/infer/answer.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <string.h>

static LLVMModuleRef read_module(const Ir *ir, const char *path) {
  LLVMMemoryBufferRef buffer = NULL;
  LLVMModuleRef module = NULL;
  char *message = NULL;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) return NULL;
  return LLVMParseBitcodeInContext2(ir->context, buffer, &module) ? NULL : module;
}

static bool is_kernel(Value function) {
  const unsigned convention = LLVMGetFunctionCallConv(function);
  return !LLVMIsDeclaration(function) &&
         (convention == LLVMPTXKernelCallConv || convention == LLVMAMDGPUKERNELCallConv);
}

// The spelling of the instance that is this function, or NULL.
static const char *instance_name(const Ir *ir, const json_t *request, Value function) {
  const json_t *instances = json_object_get(request, "instances");
  for (size_t i = 0; i < json_array_size(instances); i++) {
    g_autofree char *name = g_strdup_printf("__gputwin_named_%zu", i);
    Value variable = LLVMGetNamedGlobal(ir->module, name);
    if (variable && ir_strip_offsets(ir, LLVMGetInitializer(variable), &(int64_t){0}) == function)
      return json_string_value(json_array_get(instances, i));
  }
  return NULL;
}

// The kernels inside CUB and Thrust are not the user's.
static bool is_users(Value function) {
  unsigned length = 0;
  const char *file = LLVMGetDebugLocFilename(function, &length);
  g_autofree char *path = g_strndup(file ? file : "", length);
  return !g_regex_match_simple("(^|/)(cub|thrust|gputwin/hipcub)/.*\\.(h|cuh|inl)$", path, G_REGEX_RAW, 0);
}

static bool is_requested(const json_t *request, const Kernel *kernel) {
  const json_t *words = json_object_get(request, "words");
  for (size_t i = 0; i < json_array_size(words); i++)
    if (g_strcmp0(json_string_value(json_array_get(words, i)), kernel->word) == 0) return true;
  return json_is_true(json_object_get(request, "all")) && is_users(kernel->function);
}

static void find_kernels(const Ir *ir, LLVMModuleRef module, const json_t *request, GPtrArray *kernels) {
  EACH_FUNCTION (function, module) {
    if (!is_kernel(function)) continue;
    Kernel *kernel = g_memdup2(&(Kernel){.ir = ir, .function = function}, sizeof(Kernel));
    signature_read(kernel);
    const char *instance = instance_name(ir, request, function);
    if (instance) kernel->name = g_strdup(instance);
    if (module != ir->module) kernel->problem = g_strdup("one run launches the kernels of one file");
    for (guint i = 0; i < kernels->len; i++) {
      Kernel *other = kernels->pdata[i];
      if (g_str_equal(other->name, kernel->name)) other->overloaded = kernel->overloaded = true;
    }
    if (instance || is_requested(request, kernel)) g_ptr_array_add(kernels, kernel);
  }
}

static int by_line(const void *left, const void *right) {
  return (int)LLVMGetDebugLocLine((*(Kernel *const *)left)->function) -
         (int)LLVMGetDebugLocLine((*(Kernel *const *)right)->function);
}

static bool load(Ir *ir, char **paths, const json_t *request, GPtrArray *kernels) {
  if (!(ir->module = read_module(ir, *paths))) return false;
  ir->layout = LLVMGetModuleDataLayout(ir->module);
  find_kernels(ir, ir->module, request, kernels);
  g_ptr_array_sort(kernels, by_line);
  while (*++paths) {
    LLVMModuleRef other = read_module(ir, *paths);
    if (!other) return false;
    find_kernels(ir, other, request, kernels);
    EACH_FUNCTION (function, other)
      if (is_kernel(function)) LLVMSetLinkage(function, LLVMInternalLinkage); // so that ours stay as they are
    if (LLVMLinkModules2(ir->module, other)) return false;
  }
  return true;
}

// Leaves each kernel as one function whose variables are values, with every access that the source makes.
static bool flatten(Ir *ir, GError **error) {
  EACH_GLOBAL (variable, ir->module)
    if (g_str_has_prefix(ir_name(variable), "__gputwin_named_"))
      LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
  EACH_FUNCTION (function, ir->module) {
    if (LLVMIsDeclaration(function) || is_kernel(function)) continue;
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
  }
  return ir_run_passes(ir, "always-inline,function(sroa,sccp,simplifycfg,sroa,sccp,simplifycfg)", NULL, error);
}

static json_t *infer(Ir *ir, const GPtrArray *kernels, const ProbeOptions *options, GError **error) {
  if (!flatten(ir, error)) return NULL;
  for (guint i = 0; i < kernels->len; i++) {
    Kernel *kernel = kernels->pdata[i];
    if (kernel->problem) continue;
    instrument_shape(kernel);
    flow_analyse(kernel);
    instrument_accesses(kernel);
  }
  if (!probe_open(ir->module, options, error)) return NULL;
  Answer *answer = answer_new();
  for (guint i = 0; i < kernels->len; i++) {
    const Kernel *kernel = kernels->pdata[i];
    if (kernel->problem) {
      answer_add_problem(answer, kernel);
      continue;
    }
    Guess guess;
    Outcome outcome;
    search_launch(kernel, options->lanes, &guess, &outcome);
    answer_add_launch(answer, kernel, &guess, &outcome);
  }
  return answer_finish(answer);
}

int main(int argc, char **argv) {
  json_t *request = argc > 3 ? json_loads(argv[1], 0, NULL) : NULL;
  int lanes = 0, independent_lanes = 0;
  json_int_t shared_bytes = 0, seed = 0;
  if (json_unpack(request, "{s:i, s:b, s:I, s:I}", "lanes", &lanes, "independent_lanes", &independent_lanes,
                  "shared_bytes", &shared_bytes, "seed", &seed)) {
    fputs("gputwin-infer is a part of gputwin, which starts it\n", stderr);
    return ERROR_INPUT;
  }
  Ir ir;
  ir_open(&ir, LLVMContextCreate(), "");
  GPtrArray *kernels = g_ptr_array_new();
  GError *error = NULL;
  const ProbeOptions options = {(unsigned)lanes, independent_lanes, (size_t)shared_bytes, (uint64_t)seed};
  json_t *answer = load(&ir, argv + 3, request, kernels) ? infer(&ir, kernels, &options, &error) : NULL;
  if (error) fprintf(stderr, "gputwin: %s\n", error->message);
  return answer && json_dump_file(answer, argv[2], JSON_COMPACT) == 0 ? 0 : ERROR_INTERNAL;
}
