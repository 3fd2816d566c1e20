// Statements that touch memory. The input is never written, and each store has a region of the output to itself, in
// which no two threads have the same element.
#include "generator.h"

typedef struct Element {
  const char *name;
  unsigned bytes;
} Element;

static Element pick_element(Generator *generator) {
  static const Element all[] = {{"u8", 1},       {"i16", 2},      {"u32", 4},     {"u32", 4},
                                {"u64", 8},      {"Bytes3", 3},   {"Bytes4", 4},  {"Shorts8", 8},
                                {"Words12", 12}, {"Words16", 16}, {"Longs16", 16}};
  return all[pick(generator, G_N_ELEMENTS(all))];
}

static const char *new_region(Generator *generator, Element element, double elements) {
  const char *base = one_in(generator, 5) ? "d.pointers[1]" : "d.out";
  const char *array = text(generator, "((%s *)(%s + %u))", element.name, base, generator->out_bytes);
  generator->out_bytes += ((unsigned)elements * element.bytes + 31) & ~15U;
  return array;
}

// A different number for each thread of the grid.
static Expression thread_number(Generator *generator) {
  const int *block = generator->block, rows = block[1] * block[2], blocks = generator->blocks;
  const char *row = text(generator, "((BLOCK * %d + threadIdx.z) * %d + threadIdx.y)", block[2], block[1]);
  switch (pick(generator, 6)) {
  case 0:
    return (Expression){text(generator, "(THREAD * %d + BLOCK)", blocks), I32, LEVEL_LANE, 0,
                        generator->threads * blocks};
  case 1:
    return (Expression){text(generator, "(%s * (%d + d.n) + threadIdx.x)", row, block[0]), U32, LEVEL_LANE, 0,
                        rows * blocks * (block[0] + 40)};
  case 2:
    return (Expression){text(generator, "(%s * %d + threadIdx.x)", row, block[0] + 1), U32, LEVEL_LANE, 0,
                        rows * blocks * (block[0] + 1)};
  case 3:
    return (Expression){text(generator, "(threadIdx.x * %d + %s)", rows * blocks, row), U32, LEVEL_LANE, 0,
                        generator->threads * blocks};
  default: return (Expression){"GLOBAL", I32, LEVEL_LANE, 0, generator->threads * blocks};
  }
}

static Expression own_index(Generator *generator) {
  Expression index = convert(generator, thread_number(generator), I32 + pick(generator, 4));
  if (one_in(generator, 4)) {
    index.text = text(generator, "(%s ^ %s)", index.text, pick_word(generator, "1 3 4 7 16 21 31 32 63"));
    index.high += 64;
  }
  if (one_in(generator, 4)) index = arithmetic(generator, number(generator, (int)index.high), '-', index);
  if (one_in(generator, 2)) index = arithmetic(generator, index, '*', number(generator, 2 + pick(generator, 4)));
  if (index.high < 65536 && one_in(generator, 6))
    return whole_range(text(generator, "u16(%s + d.edges[%d])", index.text, pick(generator, 6)), U16, LEVEL_LANE);
  return one_in(generator, 2) ? index : arithmetic(generator, index, '+', (Expression){"d.n", I32, LEVEL_BLOCK, 0, 40});
}

void write_load(Generator *generator, Scope *scope) {
  const char *array = input_array(generator, pick_element(generator).name);
  line(generator, scope, "see(h, %s[%s]);", array, input_index(generator, scope, LEVEL_LANE).text);
}

// Looks at one value in several ways, each of which shows another mistake about its pattern.
void write_pattern_uses(Generator *generator, Scope *scope) {
  Expression value = scope->variables[pick(generator, scope->variable_count)].value;
  if (value.level != LEVEL_LANE || one_in(generator, 3)) value = patterned(generator, scope);
  const char *array = input_array(generator, pick_element(generator).name);
  line(generator, scope, "see(h, within(%s, %s));", array, value.text);
  for (int i = 0; i < 3; i++) {
    if (one_in(generator, 3)) value = bend(generator, scope, value, LEVEL_LANE);
    line(generator, scope, "see(h, %s);", bend(generator, scope, value, LEVEL_LANE).text);
  }
}

void write_store(Generator *generator, Scope *scope) {
  const Element element = pick_element(generator);
  const char *value = one_in(generator, 2) ? "h" : expression(generator, scope, pick(generator, 3)).text;
  if (one_in(generator, 8)) {
    const char *array = new_region(generator, element, generator->blocks);
    line(generator, scope, "if (THREAD == %d) put(%s[BLOCK], %s);", pick(generator, generator->threads), array, value);
    return;
  }
  const Expression index = own_index(generator);
  const char *array = new_region(generator, element, index.high + 1);
  line(generator, scope, "%s(%s[%s], %s);", pick_word(generator, "put put update"), array, index.text, value);
}

// A loop that steps a pointer.
void write_walk(Generator *generator, Scope *scope) {
  const Element element = pick_element(generator);
  const char *rounds = below(generator, scope, pick(generator, 3), 5).text;
  if (one_in(generator, 2)) {
    const char *array = input_array(generator, element.name),
               *step = pick_word(generator, "1 -1 3 32 d.n d.minus LANE");
    line(generator, scope, "{ auto *p = %s + %s; for (int k = %s; k > 0; k--, p += %s) see(h, *p); }", array,
         input_index(generator, scope, LEVEL_LANE).text, rounds, step);
    return;
  }
  const int step = generator->threads * generator->blocks;
  const char *array = new_region(generator, element, 6 * step);
  line(generator, scope, "for (auto *p = %s + GLOBAL, *end = %s + %s * %d + %d; p < end; p += %d) update(*p, h++);",
       array, array, rounds, step, pick(generator, step), step);
}

// Each commutes, and its result goes unused.
void write_atomic(Generator *generator, Scope *scope) {
  const Element element = one_in(generator, 3) ? (Element){"u64", 8} : (Element){"u32", 4};
  const char *array = new_region(generator, element, 40), *name = pick_word(generator, "Add Xor Max Min");
  const char *index = below(generator, scope, pick(generator, 3), 40).text;
  line(generator, scope, "atomic%s(%s + %s, %s(%s));", name, array, index, element.name,
       expression(generator, scope, LEVEL_LANE).text);
}

void write_private_access(Generator *generator, Scope *scope) {
  const char *index = below(generator, scope, pick(generator, 3), PRIVATE_ELEMENTS).text;
  switch (pick(generator, 6)) {
  case 0: line(generator, scope, "see(h, ((u8 *)own)[%s]);", index); break;
  case 1: line(generator, scope, "own[%s] = own[%d];", index, pick(generator, PRIVATE_ELEMENTS)); break;
  case 2: line(generator, scope, "for (auto *p = own; p < own + %s; p++) update(*p, h++);", index); break;
  case 3: line(generator, scope, "see(h, own[%s]);", index); break;
  default: line(generator, scope, "update(own[%s], %s);", index, expression(generator, scope, LEVEL_LANE).text);
  }
}

void write_shared_access(Generator *generator, Scope *scope) {
  if (scope->reads_shared)
    line(generator, scope, "see(h, tile[%s]);", below(generator, scope, LEVEL_LANE, generator->threads).text);
  else
    line(generator, scope, "update(tile[THREAD], h);");
}
