// Walks an asm statement's instructions: finds each one's translator, and deals with guards, labels and refusals.
#include "simt/ptx_translate.h"

#include <string.h>

// clang-format off
static const PtxType TYPES[] = {
    {"pred", 'p', 1, 1, 0, 0},
    {"b1", 'b', 1, 1, 0, 0}, {"b8", 'b', 8, 1, 0, 0}, {"b16", 'b', 16, 1, 0, 0}, {"b32", 'b', 32, 1, 0, 0},
    {"b64", 'b', 64, 1, 0, 0}, {"b128", 'b', 128, 1, 0, 0},
    {"u2", 'u', 2, 1, 0, 0}, {"u4", 'u', 4, 1, 0, 0}, {"u8", 'u', 8, 1, 0, 0}, {"u16", 'u', 16, 1, 0, 0},
    {"u32", 'u', 32, 1, 0, 0}, {"u64", 'u', 64, 1, 0, 0}, {"u16x2", 'u', 16, 2, 0, 0},
    {"s2", 's', 2, 1, 0, 0}, {"s4", 's', 4, 1, 0, 0}, {"s8", 's', 8, 1, 0, 0}, {"s16", 's', 16, 1, 0, 0},
    {"s32", 's', 32, 1, 0, 0}, {"s64", 's', 64, 1, 0, 0}, {"s16x2", 's', 16, 2, 0, 0},
    {"e4m3", 'f', 8, 1, 4, 3}, {"e4m3x2", 'f', 8, 2, 4, 3}, {"e5m2", 'f', 8, 1, 5, 2}, {"e5m2x2", 'f', 8, 2, 5, 2},
    {"f16", 'f', 16, 1, 5, 10}, {"f16x2", 'f', 16, 2, 5, 10}, {"bf16", 'f', 16, 1, 8, 7}, {"bf16x2", 'f', 16, 2, 8, 7},
    {"tf32", 'f', 32, 1, 8, 10}, {"f32", 'f', 32, 1, 8, 23}, {"f64", 'f', 64, 1, 11, 52},
};
// clang-format on

const PtxType *ptx_type(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
    if (strcmp(TYPES[i].name, name) == 0) return &TYPES[i];
  return NULL;
}

Type ptx_integer(const Ptx *ptx, unsigned bits) {
  return LLVMIntTypeInContext(ptx->ir->context, bits);
}

void ptx_fail(Ptx *ptx, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!ptx->failure) ptx->failure = g_strdup_vprintf(format, arguments);
  va_end(arguments);
}

static int position_among(const char *word, const char *choices) {
  for (int position = 0; *choices; position++) {
    const size_t length = strcspn(choices, " ");
    if (strlen(word) == length && strncmp(word, choices, length) == 0) return position;
    choices += length + (choices[length] == ' ');
  }
  return -1;
}

int ptx_choice(Ptx *ptx, const char *choices) {
  for (unsigned i = 0; i < ptx->statement->modifier_count; i++) {
    const int position = position_among(ptx->statement->modifiers[i], choices);
    if (position < 0) continue;
    ptx->understood |= 1U << i;
    return position;
  }
  return -1;
}

int ptx_required_choice(Ptx *ptx, const char *choices) {
  const int position = ptx_choice(ptx, choices);
  if (position < 0) ptx_fail(ptx, "it must have one of the modifiers %s", choices);
  return MAX(position, 0);
}

bool ptx_has(Ptx *ptx, const char *modifier) {
  return ptx_choice(ptx, modifier) >= 0;
}

void ptx_allow(Ptx *ptx, const char *choices) {
  for (unsigned i = 0; i < ptx->statement->modifier_count; i++)
    if (position_among(ptx->statement->modifiers[i], choices) >= 0) ptx->understood |= 1U << i;
}

Block ptx_if(const Ptx *ptx, Value condition) {
  Block after = ir_new_block(ptx->ir, ""), body = ir_new_block(ptx->ir, "");
  LLVMBuildCondBr(ptx->ir->builder, condition, body, after);
  ir_at_end(ptx->ir, body);
  return after;
}

void ptx_end_if(const Ptx *ptx, Block after) {
  LLVMBuildBr(ptx->ir->builder, after);
  ir_at_end(ptx->ir, after);
}

static bool match_name(Ptx *ptx, const char *name) {
  const PtxStatement *statement = ptx->statement;
  if (!g_str_has_prefix(name, statement->opcode)) return false;
  name += strlen(statement->opcode);
  ptx->understood = 0;
  for (unsigned i = 0; *name; i++) {
    if (*name != '.' || i == statement->modifier_count || !g_str_has_prefix(name + 1, statement->modifiers[i]))
      return false;
    name += 1 + strlen(statement->modifiers[i]);
    ptx->understood |= 1U << i;
  }
  return true;
}

// Only instructions that work element by element, and those whose pattern has an x, take packed types.
static bool match_types(Ptx *ptx, const PtxInstruction *instruction) {
  const char *pattern = instruction->types;
  unsigned count = 0;
  for (unsigned i = 0; i < ptx->statement->modifier_count; i++) {
    const PtxType *type = ptx_type(ptx->statement->modifiers[i]);
    if (!type) continue;
    const size_t length = strcspn(pattern, " ");
    if (!memchr(pattern, type->kind, length)) return false;
    if (type->count > 1 && !instruction->compute && !memchr(pattern, 'x', length)) return false;
    pattern += length + (pattern[length] == ' ');
    ptx->types[count++] = type;
    ptx->understood |= 1U << i;
  }
  return !*pattern;
}

const PtxInstruction *const PTX_TABLES[] = {PTX_INTEGERS,    PTX_BITS,        PTX_VIDEO,  PTX_REALS,
                                            PTX_COMPARISONS, PTX_CONVERSIONS, PTX_MEMORY, PTX_ATOMICS,
                                            PTX_THREADS,     PTX_MATRICES,    NULL};

static const PtxInstruction *find_instruction(Ptx *ptx) {
  for (const PtxInstruction *const *table = PTX_TABLES; *table; table++)
    for (const PtxInstruction *instruction = *table; instruction->name; instruction++)
      if (match_name(ptx, instruction->name) && match_types(ptx, instruction)) return instruction;
  return NULL;
}

static void compute_elements(Ptx *ptx, const PtxInstruction *instruction) {
  const PtxType *type = ptx->types[0];
  const bool floating = type->kind == 'f';
  Value packed[PTX_MOST_OPERANDS] = {0}, results[2];
  for (unsigned i = 1; i < ptx->operand_count; i++) packed[i - 1] = ptx_source(ptx, i, type);
  for (unsigned element = 0; element < type->count; element++) {
    Value sources[PTX_MOST_OPERANDS] = {0};
    for (unsigned i = 0; packed[i]; i++) {
      sources[i] = ptx_field(ptx, packed[i], element, type->bits);
      if (floating) sources[i] = ptx_decode(ptx, sources[i], type);
    }
    results[element] = instruction->compute(ptx, sources);
    if (floating) results[element] = ptx_encode(ptx, results[element], type, PTX_NEAREST);
  }
  ptx_result(ptx, ptx_pack(ptx, results, type->count));
}

static void translate_body(Ptx *ptx) {
  const PtxStatement *statement = ptx->statement;
  const PtxInstruction *instruction = find_instruction(ptx);
  if (!instruction) {
    ptx_fail(ptx, "%s", "");
    return;
  }
  if (ptx->operand_count < instruction->least_operands || ptx->operand_count > instruction->most_operands) {
    ptx_fail(ptx, "it has %u operands", ptx->operand_count);
    return;
  }
  ptx->variant = instruction->variant;
  if (instruction->compute)
    compute_elements(ptx, instruction);
  else
    instruction->translate(ptx);
  for (unsigned i = 0; i < statement->modifier_count; i++)
    if (!(ptx->understood >> i & 1)) ptx_fail(ptx, "because of .%s", statement->modifiers[i]);
}

// Runs `step`, and if that fails puts a refusal before all that it built.
static void attempt(Ptx *ptx, void (*step)(Ptx *ptx)) {
  const Ir *ir = ptx->ir;
  Value start = LLVMBuildFreeze(ir->builder, ir_int(ir->i1, 0), "");
  step(ptx);
  g_autofree char *failure = g_steal_pointer(&ptx->failure);
  Block end = ir_here(ir);
  if (!failure)
    ir_replace(start, NULL);
  else
    dialect_refuse(ir, start, *failure ? "the PTX instruction %s (%s)" : "the PTX instruction %s%s",
                   ptx->statement->name, failure);
  ir_at_end(ir, end);
}

static void translate_guarded(Ptx *ptx) {
  Block after = ptx_if(ptx, ptx_read(ptx, ptx->statement->guard, ptx_type("pred")));
  if (!ptx->failure) attempt(ptx, translate_body);
  ptx_end_if(ptx, after);
}

void ptx_translate(Ptx *ptx) {
  const PtxProgram *program = ptx->program;
  g_autofree Block *labels = g_new(Block, program->label_count + 1);
  for (unsigned i = program->label_count; i-- > 0;) labels[i] = ir_new_block(ptx->ir, "");
  ptx->labels = labels;
  for (guint i = 0; i < program->statements->len; i++) {
    ptx->statement = &g_array_index(program->statements, PtxStatement, i);
    ptx->operand_count = ptx->statement->operands->len;
    if (ptx->statement->is_label)
      ptx_end_if(ptx, labels[ptx->statement->label]);
    else
      attempt(ptx, ptx->statement->guard ? translate_guarded : translate_body);
  }
  ptx->labels = NULL;
}
