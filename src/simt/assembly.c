// Inline assembly: binds an asm statement's operands to registers, and hands its text to the PTX parser and translator.
#include "simt/ptx_translate.h"

#include <stdlib.h>
#include <string.h>

typedef struct Binding {
  Value input;    // or NULL
  int result;     // which of the call's results it is, or -1
  int tied_to;    // the output whose register it shares, or -1
  bool in_memory; // "m": the argument is its address
  bool immediate;
} Binding;

typedef struct Assembly {
  Value call;
  GArray *bindings; // of $0, $1, ...
  int result_count;
  bool clobbers_memory;
} Assembly;

static void read_constraints(Assembly *assembly) {
  size_t length = 0;
  const char *constraints = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(assembly->call), &length);
  g_autofree char *list = g_strndup(constraints, length);
  g_auto(GStrv) words = g_strsplit(list, ",", -1);
  unsigned arguments = 0;
  for (char **each = words; *each; each++) {
    const char *word = *each;
    assembly->clobbers_memory |= strcmp(word, "~{memory}") == 0;
    if (word[0] == '~') continue;
    Binding binding = {.result = -1,
                       .tied_to = g_ascii_isdigit(word[0]) ? (int)strtol(word, NULL, 10) : -1,
                       .in_memory = strchr(word, '*') != NULL,
                       .immediate = word[0] == 'n' || word[0] == 'i'};
    assembly->clobbers_memory |= binding.in_memory;
    if (word[0] == '=' && !binding.in_memory)
      binding.result = assembly->result_count++;
    else
      binding.input = LLVMGetOperand(assembly->call, arguments++);
    g_array_append_val(assembly->bindings, binding);
  }
}

static const Binding *binding_at(const Assembly *assembly, size_t index) {
  return &g_array_index(assembly->bindings, Binding, index);
}

// Constants become text, since they may be part of an expression or even of an instruction's name.
static void append_operand(const Assembly *assembly, GString *text, size_t index) {
  const Binding *binding = index < assembly->bindings->len ? binding_at(assembly, index) : NULL;
  int64_t known = 0;
  if (binding && binding->immediate && ir_constant(binding->input, &known))
    g_string_append_printf(text, "%" G_GINT64_FORMAT,
                           LLVMGetIntTypeWidth(LLVMTypeOf(binding->input)) == 1 ? known & 1 : known);
  else
    g_string_append_printf(text, "$%zu", binding && binding->tied_to >= 0 ? (size_t)binding->tied_to : index);
}

// Undoes LLVM's escapes: $$, $1, ${1:modifier} and ${:uid}.
static char *expand_text(const Assembly *assembly) {
  size_t length = 0;
  const char *source = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(assembly->call), &length);
  g_autofree char *copy = g_strndup(source, length);
  GString *text = g_string_new(NULL);
  for (char *at = copy; *at;) {
    if (at[0] == '$' && g_ascii_isdigit(at[1])) {
      append_operand(assembly, text, strtoul(at + 1, &at, 10));
    } else if (at[0] == '$' && at[1] == '{' && strchr(at, '}')) {
      if (g_ascii_isdigit(at[2]))
        append_operand(assembly, text, strtoul(at + 2, NULL, 10));
      else
        g_string_append_c(text, '0'); // labels are local to the statement, so any number is unique
      at = strchr(at, '}') + 1;
    } else {
      g_string_append_c(text, *at);
      at += at[0] == '$' && at[1] == '$' ? 2 : 1;
    }
  }
  return g_strstrip(g_string_free(text, false));
}

static PtxSlot new_slot(const Ir *ir, Value first_value) {
  const PtxSlot slot = {ir_local(ir, LLVMTypeOf(first_value)), LLVMTypeOf(first_value)};
  LLVMBuildStore(ir->builder, first_value, slot.address);
  return slot;
}

static void bind_registers(Ptx *ptx, const Assembly *assembly) {
  const Ir *ir = ptx->ir;
  Type results = LLVMTypeOf(assembly->call);
  for (guint i = 0; i < assembly->bindings->len; i++) {
    const Binding *binding = binding_at(assembly, i);
    if (binding->result >= 0) {
      Type type = assembly->result_count > 1 ? LLVMStructGetTypeAtIndex(results, binding->result) : results;
      ptx->slots[i] = new_slot(ir, LLVMConstNull(type));
    } else if (binding->tied_to >= 0) {
      const PtxSlot output = ptx->slots[binding->tied_to];
      if (!output.address) continue;
      Value value = binding->input;
      if (LLVMTypeOf(value) != output.type) value = ir_from_bits(ir, ir_to_bits(ir, value), output.type);
      LLVMBuildStore(ir->builder, value, output.address);
    } else if (!binding->in_memory) {
      ptx->slots[i] = new_slot(ir, binding->input);
    }
  }
  for (guint i = assembly->bindings->len; i < ptx->program->registers->len; i++) {
    const PtxRegister *declared = &g_array_index(ptx->program->registers, PtxRegister, i);
    ptx->slots[i] = declared->outlives && declared->bits <= 64
                        ? ptx_lasting_register(ir, declared->name, true)
                        : new_slot(ir, ir_int(ptx_integer(ptx, declared->bits), 0));
  }
}

static Value collect_results(const Ptx *ptx, const Assembly *assembly) {
  LLVMBuilderRef builder = ptx->ir->builder;
  Value all = assembly->result_count > 1 ? LLVMGetPoison(LLVMTypeOf(assembly->call)) : NULL;
  for (guint i = 0; i < assembly->bindings->len; i++) {
    const int result = binding_at(assembly, i)->result;
    if (result < 0) continue;
    Value value = LLVMBuildLoad2(builder, ptx->slots[i].type, ptx->slots[i].address, "");
    all = assembly->result_count > 1 ? LLVMBuildInsertValue(builder, all, value, result, "") : value;
  }
  return all;
}

static void translate_program(Compilation *compilation, const Assembly *assembly, const PtxProgram *program) {
  const Ir *ir = &compilation->ir;
  g_autofree PtxSlot *slots = g_new0(PtxSlot, program->registers->len + 1);
  Ptx ptx = {.compilation = compilation, .ir = ir, .program = program, .slots = slots};
  Block rest = LLVMGetInstructionParent(assembly->call);
  ir_split_before(ir, assembly->call);
  bind_registers(&ptx, assembly);
  ptx_translate(&ptx);
  // A statement with nothing else to do in memory is there to make the compiler read it again.
  if (assembly->clobbers_memory && !ptx.touches_memory)
    LLVMBuildFence(ir->builder, LLVMAtomicOrderingAcquireRelease, true, "");
  Value results = collect_results(&ptx, assembly);
  LLVMBuildBr(ir->builder, rest);
  ir_replace(assembly->call, results);
}

// On one line, and short enough for a message.
static char *excerpt(const char *text) {
  enum { MOST_CHARACTERS = 80 };
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GRegex) blanks = g_regex_new("[\\s[:cntrl:]]+", 0, 0, NULL);
  g_autofree char *line = g_regex_replace_literal(blanks, valid, -1, 0, " ", 0, NULL);
  if (g_utf8_strlen(line, -1) <= MOST_CHARACTERS) return g_steal_pointer(&line);
  *g_utf8_offset_to_pointer(line, MOST_CHARACTERS) = '\0';
  return g_strconcat(line, "...", NULL);
}

void translate_assembly(Compilation *compilation, Value call) {
  g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(Binding));
  Assembly assembly = {.call = call, .bindings = bindings};
  read_constraints(&assembly);
  g_autofree char *text = expand_text(&assembly);
  g_autoptr(GError) error = NULL;
  g_autoptr(PtxProgram) program = ptx_parse(text, bindings->len, &error);
  if (program && (compilation->from_nvptx || !program->statements->len)) {
    translate_program(compilation, &assembly, program);
    return;
  }
  g_autofree char *shown = excerpt(text);
  if (compilation->from_nvptx)
    dialect_refuse(&compilation->ir, call, "the inline PTX \"%s\" (%s)", shown, error->message);
  else
    dialect_refuse(&compilation->ir, call, "the AMD assembly \"%s\"", shown);
}
