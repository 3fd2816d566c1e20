// Recursive descent. The first error is kept and moves the parser to the end, so that callers need not test each step.
#include "simt/ptx_parse.h"

#include "simt/ptx_lex.h"

#include <stdlib.h>
#include <string.h>

typedef struct Parser {
  PtxProgram *program;
  const PtxToken *at, *end;
  GError *error;
  GArray *parents;     // of each scope; scope 0 is the function around the asm statement
  GArray *scope_of;    // each register
  GHashTable *symbols; // "scope name" -> PtxOperand
  unsigned scope, depth;
} Parser;

G_GNUC_PRINTF(2, 3) static void fail(Parser *parser, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!parser->error) parser->error = g_error_new_valist(GPUTWIN_ERROR, ERROR_UNSUPPORTED, format, arguments);
  va_end(arguments);
  parser->at = parser->end;
}

static void fail_expecting(Parser *parser, const char *wanted) {
  if (parser->at == parser->end)
    fail(parser, "expected %s at the end", wanted);
  else
    fail(parser, "expected %s before \"%s\"", wanted, parser->at->text);
}

static bool accept(Parser *parser, const char *text) {
  const bool found = strcmp(parser->at->text, text) == 0;
  parser->at += found;
  return found;
}

static void expect(Parser *parser, const char *text) {
  if (!accept(parser, text)) fail_expecting(parser, text);
}

static const char *word(Parser *parser) {
  if (parser->at->kind == PTX_TOKEN_WORD) return parser->at++->text;
  fail_expecting(parser, "a name");
  return "";
}

static bool descend(Parser *parser) {
  if (++parser->depth > PTX_DEEPEST_NESTING) fail(parser, "it nests more than %d deep", PTX_DEEPEST_NESTING);
  return !parser->error;
}

static PtxOperand *new_operand(const Parser *parser, PtxOperandKind kind) {
  PtxOperand *operand = g_new0(PtxOperand, 1);
  operand->kind = kind;
  g_ptr_array_add(parser->program->operands, operand);
  return operand;
}

static GPtrArray *new_list(const Parser *parser) {
  GPtrArray *list = g_ptr_array_new();
  g_ptr_array_add(parser->program->lists, list);
  return list;
}

static unsigned parent_of(const Parser *parser, unsigned scope) {
  return g_array_index(parser->parents, unsigned, scope);
}

static void declare(Parser *parser, const char *name, PtxOperandKind kind, unsigned number) {
  PtxOperand *symbol = new_operand(parser, kind);
  symbol->number = number;
  if (!g_hash_table_insert(parser->symbols, g_strdup_printf("%u %s", parser->scope, name), symbol))
    fail(parser, "%s is declared twice", name);
}

static void resolve(const Parser *parser, unsigned scope, PtxOperand *operand, PtxOperandKind kind) {
  for (; operand->kind == PTX_NAME; scope = parent_of(parser, scope)) {
    g_autofree char *key = g_strdup_printf("%u %s", scope, operand->name);
    const PtxOperand *symbol = g_hash_table_lookup(parser->symbols, key);
    if (symbol && symbol->kind == kind) {
      operand->kind = kind;
      operand->number = symbol->number;
    }
    if (!scope) return;
  }
}

static void declare_register(Parser *parser, const char *name, unsigned bits) {
  PtxProgram *program = parser->program;
  if (program->registers->len == PTX_MOST_REGISTERS) fail(parser, "it has over %d registers", PTX_MOST_REGISTERS);
  declare(parser, name, PTX_REGISTER, program->registers->len);
  g_array_append_vals(program->registers, &(PtxRegister){g_string_chunk_insert(program->strings, name), bits, false},
                      1);
  g_array_append_val(parser->scope_of, parser->scope);
}

static uint64_t expression(Parser *parser, int least_precedence);

static uint64_t unary(Parser *parser) {
  uint64_t value = 0;
  if (!descend(parser)) return 0;
  if (accept(parser, "(")) {
    value = expression(parser, 1);
    expect(parser, ")");
  } else if (accept(parser, "-")) {
    value = -unary(parser);
  } else if (accept(parser, "+")) {
    value = unary(parser);
  } else if (accept(parser, "~")) {
    value = ~unary(parser);
  } else if (accept(parser, "!")) {
    value = !unary(parser);
  } else if (accept(parser, "WARP_SZ")) {
    value = 32;
  } else if (parser->at->kind == PTX_TOKEN_INTEGER) {
    value = parser->at++->bits;
  } else {
    fail_expecting(parser, "an operand");
  }
  parser->depth--;
  return value;
}

// 0 for a token that is no binary operator.
static int precedence(const PtxToken *token) {
  static const char *const levels[] = {"|", "^", "&", "<>", "+-", "*/%"};
  for (int i = 0; token->kind == PTX_TOKEN_SYMBOL && i < (int)G_N_ELEMENTS(levels); i++)
    if (strchr(levels[i], token->text[0]) && (i != 3 || token->text[1])) return i + 1;
  return 0;
}

static uint64_t apply(Parser *parser, char operation, uint64_t left, uint64_t right) {
  switch (operation) {
  case '|': return left | right;
  case '^': return left ^ right;
  case '&': return left & right;
  case '<': return right < 64 ? left << right : 0;
  case '>': return (uint64_t)((int64_t)left >> MIN(right, 63));
  case '+': return left + right;
  case '-': return left - right;
  case '*': return left * right;
  default: break;
  }
  if (!right) {
    fail(parser, "a constant divides by zero");
    return 0;
  }
  if (operation == '%') return left % right;
  return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
}

static uint64_t expression(Parser *parser, int least_precedence) {
  uint64_t value = unary(parser);
  for (int level = 0; (level = precedence(parser->at)) >= least_precedence;) {
    const char operation = parser->at++->text[0];
    value = apply(parser, operation, value, expression(parser, level + 1));
  }
  return value;
}

static PtxOperand *named_operand(Parser *parser) {
  const char *text = word(parser), *dot = strchr(text, '.');
  PtxOperand *operand = new_operand(parser, strcmp(text, "_") == 0 ? PTX_SINK : PTX_NAME);
  operand->name = dot ? g_string_chunk_insert_len(parser->program->strings, text, dot - text) : text;
  operand->selector = dot ? dot + 1 : NULL;
  resolve(parser, parser->scope, operand, PTX_REGISTER);
  return operand;
}

static bool is_name(const PtxToken *token) {
  return token->kind == PTX_TOKEN_WORD && strcmp(token->text, "WARP_SZ") != 0;
}

static PtxOperand *scalar(Parser *parser) {
  const bool negated = strcmp(parser->at->text, "!") == 0, minus = strcmp(parser->at->text, "-") == 0;
  if (is_name(parser->at + negated)) {
    parser->at += negated;
    PtxOperand *operand = named_operand(parser);
    operand->negated = negated;
    return operand;
  }
  const PtxToken *real = parser->at + minus;
  const bool single = real->kind == PTX_TOKEN_SINGLE;
  PtxOperand *constant = new_operand(parser, single ? PTX_SINGLE : PTX_DOUBLE);
  if (single || real->kind == PTX_TOKEN_DOUBLE) {
    constant->bits = real->bits ^ (uint64_t)minus << (single ? 31 : 63);
    parser->at = real + 1;
  } else {
    constant->kind = PTX_INTEGER;
    constant->bits = expression(parser, 1);
  }
  return constant;
}

static PtxOperand *compound(const Parser *parser, PtxOperandKind kind) {
  PtxOperand *operand = new_operand(parser, kind);
  operand->parts = new_list(parser);
  return operand;
}

static PtxOperand *operand(Parser *parser);

// Textures and tensors have lists in their brackets. They are read, so that the refusal can name the instruction.
static PtxOperand *address(Parser *parser) {
  PtxOperand *sum = compound(parser, PTX_ADDRESS);
  do {
    g_ptr_array_add(sum->parts, operand(parser));
  } while (accept(parser, "+") || accept(parser, ",") || strcmp(parser->at->text, "-") == 0);
  expect(parser, "]");
  return sum;
}

static PtxOperand *vector(Parser *parser) {
  PtxOperand *elements = compound(parser, PTX_VECTOR);
  do {
    g_ptr_array_add(elements->parts, scalar(parser));
  } while (accept(parser, ","));
  expect(parser, "}");
  return elements;
}

static PtxOperand *operand(Parser *parser) {
  descend(parser);
  PtxOperand *first = accept(parser, "[") ? address(parser) : accept(parser, "{") ? vector(parser) : scalar(parser);
  parser->depth--;
  if (!accept(parser, "|")) return first;
  PtxOperand *pair = compound(parser, PTX_PAIR);
  g_ptr_array_add(pair->parts, first);
  g_ptr_array_add(pair->parts, scalar(parser));
  return pair;
}

// 0 for anything but a scalar type.
static unsigned type_bits(const char *type) {
  if (strcmp(type, ".pred") == 0) return 1;
  if (!g_regex_match_simple("^\\.([bus](8|16|32|64)|b128|f(16|32|64)|b?f16x2|bf16)$", type, 0, 0)) return 0;
  return g_str_has_suffix(type, "x2") ? 32 : (unsigned)strtoul(type + strcspn(type, "1368"), NULL, 10);
}

// `type` is what follows ".reg" without a space.
static void declaration(Parser *parser, const char *type) {
  if (!*type) type = word(parser);
  const unsigned bits = type_bits(type);
  if (!bits) fail(parser, "registers of type %s are not supported", type);
  do {
    const char *name = word(parser);
    if (!accept(parser, "<")) {
      declare_register(parser, name, bits);
      continue;
    }
    const uint64_t count = unary(parser);
    for (unsigned i = 0; i < count && !parser->error; i++) {
      g_autofree char *numbered = g_strdup_printf("%s%u", name, i);
      declare_register(parser, numbered, bits);
    }
    expect(parser, ">");
  } while (accept(parser, ","));
  expect(parser, ";");
}

static void directive(Parser *parser) {
  const char *name = word(parser);
  if (strcmp(name, ".reg") == 0 || g_str_has_prefix(name, ".reg.")) {
    declaration(parser, name + strlen(".reg"));
  } else if (strcmp(name, ".pragma") == 0) { // advice to the optimiser
    while (parser->at->kind == PTX_TOKEN_STRING || strcmp(parser->at->text, ",") == 0) parser->at++;
    expect(parser, ";");
  } else {
    fail(parser, "the directive %s is not supported", name);
  }
}

static void add_modifiers(Parser *parser, PtxStatement *statement, const char *text) {
  g_auto(GStrv) words = g_strsplit(text, ".", -1);
  for (char **each = words; *each; each++) {
    if (!**each) continue;
    const char *kept = g_string_chunk_insert(parser->program->strings, *each);
    if (!statement->opcode)
      statement->opcode = kept;
    else if (statement->modifier_count == PTX_MOST_MODIFIERS)
      fail(parser, "%s has too many modifiers", statement->name);
    else
      statement->modifiers[statement->modifier_count++] = kept;
  }
}

static void instruction(Parser *parser) {
  PtxStatement statement = {.scope = parser->scope, .operands = new_list(parser)};
  if (accept(parser, "@")) statement.guard = scalar(parser);
  if (parser->at->text[0] == '.') fail_expecting(parser, "an instruction");
  statement.name = word(parser);
  if (!statement.guard && accept(parser, ":")) {
    statement.is_label = true;
    statement.label = parser->program->label_count++;
    declare(parser, statement.name, PTX_LABEL, statement.label);
  } else {
    add_modifiers(parser, &statement, statement.name);
    while (parser->at->kind == PTX_TOKEN_WORD && parser->at->text[0] == '.')
      add_modifiers(parser, &statement, word(parser));
    if (!accept(parser, ";")) {
      do {
        g_ptr_array_add(statement.operands, operand(parser));
      } while (accept(parser, ","));
      expect(parser, ";");
    }
  }
  g_array_append_val(parser->program->statements, statement);
}

static void statement(Parser *parser) {
  if (accept(parser, "{")) {
    descend(parser);
    g_array_append_val(parser->parents, parser->scope);
    parser->scope = parser->parents->len - 1;
  } else if (accept(parser, "}")) {
    parser->depth -= parser->scope != 0; // otherwise an earlier asm statement opened it
    parser->scope = parent_of(parser, parser->scope);
  } else if (parser->at->text[0] == '.') {
    directive(parser);
  } else if (!accept(parser, ";")) {
    instruction(parser);
  }
}

static bool is_open(const Parser *parser, unsigned scope) {
  unsigned open = parser->scope;
  while (open && open != scope) open = parent_of(parser, open);
  return open == scope;
}

static void finish(const Parser *parser) {
  const PtxProgram *program = parser->program;
  for (guint i = 0; i < program->statements->len; i++) {
    const PtxStatement *each = &g_array_index(program->statements, PtxStatement, i);
    if (each->operands->len) resolve(parser, each->scope, each->operands->pdata[0], PTX_LABEL);
  }
  for (guint i = 0; i < program->registers->len; i++) {
    PtxRegister *each = &g_array_index(program->registers, PtxRegister, i);
    each->outlives = each->bits && is_open(parser, g_array_index(parser->scope_of, unsigned, i));
  }
}

PtxProgram *ptx_parse(const char *text, unsigned operand_count, GError **error) {
  g_autoptr(PtxProgram) program = g_new(PtxProgram, 1);
  *program = (PtxProgram){.statements = g_array_new(false, false, sizeof(PtxStatement)),
                          .registers = g_array_new(false, false, sizeof(PtxRegister)),
                          .strings = g_string_chunk_new(256),
                          .operands = g_ptr_array_new_with_free_func(g_free),
                          .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
  g_autoptr(GArray) tokens = ptx_lex(text, program->strings, error);
  if (!tokens) return NULL;
  g_autoptr(GArray) parents = g_array_new(false, true, sizeof(unsigned));
  g_autoptr(GArray) scope_of = g_array_new(false, true, sizeof(unsigned));
  g_autoptr(GHashTable) symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Parser parser = {.program = program,
                   .at = &g_array_index(tokens, PtxToken, 0),
                   .end = &g_array_index(tokens, PtxToken, tokens->len - 1),
                   .parents = g_array_set_size(parents, 1),
                   .scope_of = scope_of,
                   .symbols = symbols};
  for (unsigned i = 0; i < operand_count; i++) {
    g_autofree char *name = g_strdup_printf("$%u", i);
    declare_register(&parser, name, 0);
  }
  while (parser.at != parser.end) statement(&parser);
  if (parser.error) {
    g_propagate_error(error, parser.error);
    return NULL;
  }
  finish(&parser);
  return g_steal_pointer(&program);
}

void ptx_program_free(PtxProgram *program) {
  g_array_unref(program->statements);
  g_array_unref(program->registers);
  g_string_chunk_free(program->strings);
  g_ptr_array_unref(program->operands);
  g_ptr_array_unref(program->lists);
  g_free(program);
}
