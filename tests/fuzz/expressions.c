// Integer expressions without side effects. Most are sums of thread indices, as real indices are, now and then bent by
// an operation that may or may not keep their pattern.
#include "generator.h"

#include <math.h>
#include <stdlib.h>

enum { REACH = 65536 }; // elements on each side of the input pointer, as in harness.h

int pick(Generator *generator, int count) {
  return g_rand_int_range(generator->random, 0, count);
}

bool one_in(Generator *generator, int count) {
  return pick(generator, count) == 0;
}

const char *pick_word(Generator *generator, const char *words) {
  g_auto(GStrv) list = g_strsplit(words, " ", -1);
  return text(generator, "%s", list[pick(generator, (int)g_strv_length(list))]);
}

const char *text(Generator *generator, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *made = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(generator->texts, made);
}

const char *type_name(Integer type) {
  static const char *const names[] = {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"};
  return names[type];
}

static int bits_of(Integer type) {
  return 8 << type / 2;
}

static bool is_signed(Integer type) {
  return type % 2 == 0;
}

Integer pick_type(Generator *generator) {
  return one_in(generator, 2) ? I32 + pick(generator, 2) : pick(generator, INTEGER_COUNT);
}

Expression whole_range(const char *code, Integer type, Level level) {
  const double span = ldexp(1, bits_of(type)), low = is_signed(type) ? -span / 2 : 0;
  return (Expression){code, type, level, low, low + span - 1};
}

// Doubles round large bounds, so those never count as fitting.
static bool fits(Expression value, Integer type) {
  const Expression whole = whole_range(NULL, type, value.level);
  return value.low >= MAX(whole.low, -0x1p52) && value.high <= MIN(whole.high, 0x1p52);
}

static Expression wrapped(Expression value) {
  return fits(value, value.type) ? value : whole_range(value.text, value.type, value.level);
}

Expression number(Generator *generator, int value) {
  return (Expression){text(generator, value < 0 ? "(%d)" : "%d", value), I32, LEVEL_BLOCK, value, value};
}

Expression convert(Generator *generator, Expression value, Integer type) {
  if (value.type != type) value.text = text(generator, "%s(%s)", type_name(type), value.text);
  value.type = type;
  return wrapped(value);
}

// `operation` is +, - or *. What might overflow is done without a sign.
Expression arithmetic(Generator *generator, Expression left, char operation, Expression right) {
  const Integer type = MAX(I32, MAX(left.type, right.type));
  left = convert(generator, left, type);
  right = convert(generator, right, type);
  Expression result = {NULL, type, MAX(left.level, right.level), INFINITY, -INFINITY};
  for (int corner = 0; corner < 4; corner++) {
    const double a = corner & 1 ? left.low : left.high, b = corner & 2 ? right.low : right.high;
    const double value = operation == '+' ? a + b : operation == '-' ? a - b : a * b;
    result.low = MIN(result.low, value);
    result.high = MAX(result.high, value);
  }
  if (is_signed(type) && !fits(result, type))
    return convert(generator, arithmetic(generator, convert(generator, left, type + 1), operation, right), type);
  result.text = text(generator, "(%s %c %s)", left.text, operation, right.text);
  return wrapped(result);
}

static Expression pick_number(Generator *generator, const char *numbers) {
  return number(generator, (int)strtol(pick_word(generator, numbers), NULL, 0));
}

// Mostly at or beside a power of two, where the engine's rules change.
static Expression constant(Generator *generator) {
  if (one_in(generator, 4)) return number(generator, pick(generator, 120) - 20);
  const int power = 1 << (one_in(generator, 6) ? pick(generator, 31) : pick(generator, 9));
  const int value = power - (one_in(generator, 2) ? 0 : 1 - 2 * one_in(generator, 4));
  return number(generator, one_in(generator, 6) ? -value : value);
}

static Expression coordinate(Generator *generator, Level level) {
  const int *block = generator->block, threads = generator->threads;
  const Expression all[] = {
      {"blockIdx.x", U32, LEVEL_BLOCK, 0, generator->grid[0] - 1},
      {"blockIdx.y", U32, LEVEL_BLOCK, 0, generator->grid[1] - 1},
      {"d.n", I32, LEVEL_BLOCK, 0, 40},
      {"d.minus", I32, LEVEL_BLOCK, -40, 0},
      whole_range(text(generator, "d.edges[%d]", pick(generator, 6)), U32, LEVEL_BLOCK),
      {"WARP", I32, LEVEL_WARP, 0, 7},
      {"LANE", I32, LEVEL_LANE, 0, 63},
      {"threadIdx.x", U32, LEVEL_LANE, 0, block[0] - 1},
      {"i32(threadIdx.x)", I32, LEVEL_LANE, 0, block[0] - 1},
      {"threadIdx.y", U32, LEVEL_LANE, 0, block[1] - 1},
      {"threadIdx.z", U32, LEVEL_LANE, 0, block[2] - 1},
      {"THREAD", I32, LEVEL_LANE, 0, threads - 1},
      {"GLOBAL", I32, LEVEL_LANE, 0, threads * generator->blocks - 1},
  };
  for (;;) {
    const Expression chosen = all[pick(generator, G_N_ELEMENTS(all))];
    if (chosen.level <= level && (chosen.level == level || one_in(generator, 3))) return chosen;
  }
}

static Expression leaf(Generator *generator, const Scope *scope, Level level) {
  for (int tries = 0; scope->variable_count && tries < 2 && !one_in(generator, 3); tries++) {
    const int back = pick(generator, one_in(generator, 2) ? scope->variable_count : MIN(scope->variable_count, 3));
    const Expression value = scope->variables[scope->variable_count - 1 - back].value;
    if (value.level <= level) return value;
  }
  return coordinate(generator, level);
}

// `operation` is one of & | ^ / % and > for a shift right; the constant suits it.
static Expression with_constant(Generator *generator, Expression left, char operation, int right) {
  left = convert(generator, left, MAX(left.type, I32));
  const char *code = text(generator, "(%s %c%s %d)", left.text, operation, operation == '>' ? ">" : "", right);
  Expression result = whole_range(code, left.type, left.level);
  if (operation == '/' || operation == '>') {
    const double divisor = operation == '/' ? right : ldexp(1, right);
    result.low = floor(left.low / divisor);
    result.high = floor(left.high / divisor) + (left.high < 0);
  } else if (operation == '%') {
    result.low = left.low < 0 ? 1 - right : 0;
    result.high = right - 1;
  } else if (right >= 0 && (operation == '&' || left.low >= 0)) {
    result.low = 0;
    result.high = operation == '&' ? right : left.high + right;
  }
  return wrapped(result);
}

static Expression compound(Generator *generator, const Scope *scope, Level level, int depth);

static Expression comparison(Generator *generator, const Scope *scope, Level level, int depth) {
  Expression left = compound(generator, scope, level, depth);
  Expression right = constant(generator);
  if (one_in(generator, 3))
    right = compound(generator, scope, pick(generator, (int)level + 1), 1);
  else if (left.high - left.low > 1e5 && one_in(generator, 2))
    left = with_constant(generator, left, '&', 2 * abs((int)right.low % 1024) + 1);
  else if (right.low <= left.low || right.low > left.high)
    right = number(generator, (int)CLAMP(left.low / 2 + left.high / 2, -1e9, 1e9));
  const Integer type = MAX(I32, MAX(left.type, right.type));
  const char *test = pick_word(generator, "< < <= > >= == !=");
  const Expression sides[] = {convert(generator, left, type), convert(generator, right, type)};
  const int first = one_in(generator, 4);
  return (Expression){text(generator, "(%s %s %s)", sides[first].text, test, sides[!first].text), I32,
                      MAX(left.level, right.level), 0, 1};
}

static Expression of_two(Generator *generator, const Scope *scope, Expression left, Level level) {
  Expression right = compound(generator, scope, level, 1);
  const Integer type = MAX(I32, left.type);
  const char *a = convert(generator, left, type).text, *b = convert(generator, right, type).text;
  level = MAX(left.level, right.level);
  if (one_in(generator, 2)) {
    const char *name = pick_word(generator, "quotient modulo shift_left shift_right either both differ");
    return whole_range(text(generator, "%s<%s>(%s, %s)", name, type_name(type), a, b), type, level);
  }
  const Expression test = comparison(generator, scope, pick(generator, (int)level + 1), 0);
  return wrapped((Expression){text(generator, "%s(%s ? %s : %s)", type_name(type), test.text, a, b), type, level,
                              MIN(left.low, right.low), MAX(left.high, right.high)});
}

static Expression loaded(Generator *generator, Expression index) {
  const Integer type = pick_type(generator);
  const char *array = input_array(generator, type_name(type));
  if (index.low < -REACH || index.high >= REACH)
    return whole_range(text(generator, "within(%s, %s)", array, index.text), type, index.level);
  return whole_range(text(generator, "%s[%s]", array, index.text), type, index.level);
}

Expression bend(Generator *generator, const Scope *scope, Expression left, Level level) {
  const int choice = generator->pattern && one_in(generator, 2) ? 13 + pick(generator, 5) : pick(generator, 20);
  if (choice < 5) {
    const Expression right = compound(generator, scope, pick(generator, (int)level + 1), pick(generator, 3));
    return arithmetic(generator, left, *pick_word(generator, "+ + + - - *"), right);
  }
  if (choice < 7) return arithmetic(generator, left, '+', constant(generator));
  if (choice < 9) return arithmetic(generator, left, '*', pick_number(generator, "-1 -2 2 2 3 4 5 8 16 17 32 64 256"));
  if (choice < 10)
    return arithmetic(generator, one_in(generator, 2) ? number(generator, -1) : constant(generator), '-', left);
  if (choice < 13) return convert(generator, left, pick(generator, INTEGER_COUNT));
  if (choice < 14) return with_constant(generator, left, '>', pick(generator, 7));
  if (choice < 18) {
    const char operation = *pick_word(generator, "& & | ^ / %");
    const int right = (int)constant(generator).low;
    return with_constant(generator, left, operation, operation == '/' || operation == '%' ? MAX(abs(right), 1) : right);
  }
  return choice < 19 ? of_two(generator, scope, left, level) : loaded(generator, left);
}

static Expression compound(Generator *generator, const Scope *scope, Level level, int depth) {
  return depth ? bend(generator, scope, compound(generator, scope, level, depth - 1), level)
               : leaf(generator, scope, level);
}

// A multiple of a power of two, or nearly, that is the same along a row of the block.
static Expression row_start(Generator *generator, const Scope *scope) {
  Expression start = coordinate(generator, pick(generator, 2));
  if (one_in(generator, 3))
    start = arithmetic(generator, start, '*', (Expression){"threadIdx.y", U32, LEVEL_LANE, 0, generator->block[1] - 1});
  start = arithmetic(generator, start, '*', pick_number(generator, "1 8 16 32 32 64 64 128 512"));
  return one_in(generator, 3) ? bend(generator, scope, start, LEVEL_BLOCK) : start;
}

// Wraps at 32 bits within some warp, and is then moved so that the lanes on one side of the wrap index the input.
static Expression wrapping(Generator *generator) {
  static const char *const forms[] = {"i64(u32(%s + d.edges[4]))", "(i64(u32(%s + d.edges[4])) - (1LL << 32))",
                                      "(i64(i32(%s + d.edges[3])) + (1LL << 31))",
                                      "(i64(i32(%s + d.edges[5])) - (1LL << 31))"};
  g_auto(GStrv) parts = g_strsplit(forms[pick(generator, G_N_ELEMENTS(forms))], "%s", 2);
  return (Expression){text(generator, "%s%s%s", parts[0], generator->pattern, parts[1]), I64, LEVEL_LANE, -0x1p32,
                      0x1p32};
}

Expression patterned(Generator *generator, const Scope *scope) {
  if (one_in(generator, 4)) return wrapping(generator);
  if (!one_in(generator, 4))
    return arithmetic(generator, (Expression){generator->pattern, I32, LEVEL_LANE, 0, 1024}, '+',
                      row_start(generator, scope));
  const Expression row = arithmetic(generator, coordinate(generator, LEVEL_WARP), '+',
                                    (Expression){"threadIdx.y", U32, LEVEL_LANE, 0, 64});
  const Expression yes = patterned(generator, scope), no = patterned(generator, scope);
  const Integer type = MAX(yes.type, no.type);
  return whole_range(text(generator, "(%s %% 3 ? %s : %s)", row.text, convert(generator, yes, type).text,
                          convert(generator, no, type).text),
                     type, LEVEL_LANE);
}

Expression expression(Generator *generator, const Scope *scope, Level level) {
  if (generator->pattern && level == LEVEL_LANE && !one_in(generator, 4)) return patterned(generator, scope);
  return compound(generator, scope, level, 1 + pick(generator, 4));
}

Expression condition(Generator *generator, const Scope *scope, Level level) {
  Expression test = comparison(generator, scope, level, pick(generator, 3));
  if (!one_in(generator, 5)) return test;
  const Expression more = comparison(generator, scope, pick(generator, (int)level + 1), 1);
  test.text = text(generator, "(%s %s %s)", test.text, pick_word(generator, "&& || !="), more.text);
  test.level = MAX(test.level, more.level);
  return test;
}

Expression below(Generator *generator, const Scope *scope, Level level, int limit) {
  Expression value = compound(generator, scope, level, pick(generator, 3));
  if (value.low < 0 || value.high >= limit)
    value = with_constant(generator, convert(generator, value, U32), '%', limit);
  return convert(generator, value, I32);
}

Expression input_index(Generator *generator, const Scope *scope, Level level) {
  Expression index = compound(generator, scope, level, pick(generator, 3));
  if (one_in(generator, 2)) index = arithmetic(generator, index, '+', coordinate(generator, level));
  return index.low >= -REACH && index.high < REACH ? index : convert(generator, index, pick(generator, I32));
}

// A pointer that was read from memory is checked at each access, which is other code in the engine.
const char *input_array(Generator *generator, const char *element) {
  return text(generator, "((const %s *)%s)", element, one_in(generator, 5) ? "d.pointers[0]" : "d.in");
}
