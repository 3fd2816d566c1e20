// Control flow, and what threads do together. The scope's company says who is sure to run a statement: a barrier needs
// the block, and a warp operation a known mask. A jump may not leave anyone waiting.
#include "generator.h"

#include <string.h>

enum { DEEPEST = 4, MOST_LOOPS = 3 };

static const Company ALONE = {LEVEL_LANE, NULL};

void line(Generator *generator, const Scope *scope, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append_printf(generator->code, "%*s", 2 * scope->depth, "");
  g_string_append_vprintf(generator->code, format, arguments);
  g_string_append_c(generator->code, '\n');
  va_end(arguments);
}

static const char *new_name(Generator *generator, const char *stem) {
  return text(generator, "%s%d", stem, generator->names++);
}

static Level pick_level(Generator *generator) {
  return one_in(generator, generator->pattern ? 6 : 2) ? LEVEL_LANE : one_in(generator, 3) ? LEVEL_WARP : LEVEL_BLOCK;
}

static void add_variable(Scope *scope, Expression value, bool assignable) {
  if (scope->variable_count < MOST_VARIABLES)
    scope->variables[scope->variable_count++] = (Variable){value, assignable, !scope->company.members};
}

// A later jump with the same words hides the earlier one.
static void add_jump(Scope *scope, const char *words) {
  int index = 0;
  while (index < scope->jump_count && strcmp(scope->jumps[index].text, words) != 0) index++;
  scope->jumps[index] = (Jump){words, scope->company};
  scope->jump_count = MAX(scope->jump_count, index + 1);
}

// The inside of a construct that the threads of `level` enter together.
static Scope inside(const Scope *scope, Level level) {
  Scope inner = *scope;
  inner.depth++;
  inner.company = level == LEVEL_LANE ? ALONE : (Company){MAX(level, scope->company.level), scope->company.members};
  return inner;
}

static void write_body(Generator *generator, const Scope *inner) {
  write_statements(generator, *inner, 1 + pick(generator, 4));
}

void declare(Generator *generator, Scope *scope) {
  const char *name = new_name(generator, "v");
  const bool assignable = one_in(generator, 2);
  const Level level = generator->pattern && assignable ? LEVEL_LANE : pick_level(generator);
  Expression value = expression(generator, scope, level);
  if (assignable) value = whole_range(value.text, generator->pattern ? value.type : pick_type(generator), level);
  line(generator, scope, "%s %s = %s;", type_name(value.type), name, value.text);
  value.text = name;
  add_variable(scope, value, assignable);
}

static void write_sighting(Generator *generator, Scope *scope) {
  line(generator, scope, "see(h, %s);", expression(generator, scope, LEVEL_LANE).text);
}

// Adding something uniform keeps a variable's pattern round a loop.
static void write_assignment(Generator *generator, Scope *scope) {
  for (int tries = 0; tries < 6; tries++) {
    const Variable *variable = &scope->variables[pick(generator, scope->variable_count)];
    if (!variable->assignable || (!variable->unconstrained && variable->value.level < scope->company.level)) continue;
    const Expression value =
        one_in(generator, 2) ? arithmetic(generator, variable->value, '+', expression(generator, scope, LEVEL_BLOCK))
                             : expression(generator, scope, variable->value.level);
    line(generator, scope, "%s = %s;", variable->value.text, value.text);
    return;
  }
}

static void write_jump(Generator *generator, Scope *scope) {
  const Jump *jump = &scope->jumps[pick(generator, scope->jump_count)];
  const Company *left = &jump->company;
  if (left->members && (left->members != scope->company.members || left->level < scope->company.level)) return;
  const Level level = left->members ? MIN(left->level, LEVEL_WARP) : pick_level(generator);
  const char *test = condition(generator, scope, level).text;
  line(generator, scope, "if (%s) { %s%s; }", test, one_in(generator, 2) ? "" : "h += 77; ", jump->text);
}

static void write_if(Generator *generator, Scope *scope) {
  const Expression test = condition(generator, scope, pick_level(generator));
  Scope sides[] = {inside(scope, test.level), inside(scope, test.level)};
  for (int i = 0; i < 2 && generator->uses_warps && scope->company.members && test.level == LEVEL_LANE; i++) {
    sides[i].company.members = new_name(generator, "m");
    line(generator, scope, "Mask %s = ballot(%s, %s%s);", sides[i].company.members, scope->company.members,
         i ? "!" : "", test.text);
  }
  line(generator, scope, "if (%s) {", test.text);
  write_body(generator, &sides[0]);
  if (one_in(generator, 2)) {
    line(generator, scope, "} else {");
    write_body(generator, &sides[1]);
  }
  line(generator, scope, "}");
}

static void write_switch(Generator *generator, Scope *scope) {
  const Level level = pick_level(generator);
  Scope inner = inside(scope, level);
  add_jump(&inner, "break");
  line(generator, scope, "switch (%s) {", below(generator, scope, level, 7).text);
  for (int label = pick(generator, 2); label < 8; label += 1 + pick(generator, 3)) {
    line(generator, scope, "%s: {", label > 5 ? "default" : text(generator, "case %d", label));
    write_statements(generator, inner, pick(generator, 3));
    line(generator, scope, "}%s", one_in(generator, 3) ? "" : " break;");
    if (label > 5) break;
  }
  line(generator, scope, "}");
}

static void write_loop(Generator *generator, Scope *scope) {
  const Level level = pick_level(generator);
  const char *counter = new_name(generator, "c"), *type = type_name(pick_type(generator));
  const Expression rounds =
      one_in(generator, 5) ? number(generator, 2) : below(generator, scope, pick(generator, (int)level + 1), 5);
  Scope inner = inside(scope, level);
  Expression value = {text(generator, "i32(%s)", counter), I32, LEVEL_BLOCK, 0, 6};
  const int form = pick(generator, 4);
  if (level == LEVEL_LANE && generator->uses_warps && scope->company.members && form < 2) {
    const char *members = inner.company.members = new_name(generator, "m");
    line(generator, scope, "for (Mask %s = %s, %s = 0; %s = ballot(%s, %s < %s), %s >> LANE & 1; %s++) {", members,
         scope->company.members, counter, members, members, counter, rounds.text, members, counter);
  } else if (form == 0) {
    const Expression start = below(generator, scope, level, 256);
    line(generator, scope, "for (i32 %s = %s, end = %s + %s * 37 + 9; %s < end; %s += 48) {", counter, start.text,
         start.text, rounds.text, counter, counter);
    value = (Expression){counter, I32, start.level, 0, 512};
  } else if (form == 1) {
    line(generator, scope, "for (%s %s = %s + 1; %s > 0; %s--) {", type, counter, rounds.text, counter, counter);
    value.level = rounds.level;
  } else {
    line(generator, scope, "for (%s %s = 0; %s <= %s; %s++) {", type, counter, counter, rounds.text, counter);
  }
  inner.loops++;
  inner.recurse = NULL;
  add_variable(&inner, value, false);
  add_jump(&inner, "break");
  add_jump(&inner, "continue");
  write_statements(generator, inner, 2 + pick(generator, 4));
  line(generator, scope, "}");
}

static void write_skippable(Generator *generator, Scope *scope) {
  const char *label = new_name(generator, "after");
  Scope inner = inside(scope, pick_level(generator));
  add_jump(&inner, text(generator, "goto %s", label));
  line(generator, scope, "{");
  write_body(generator, &inner);
  write_jump(generator, &inner);
  write_body(generator, &inner);
  line(generator, scope, "} %s:;", label);
}

// A cycle with two ways in.
static void write_tangle(Generator *generator, Scope *scope) {
  const int id = generator->names++;
  const Level level = pick_level(generator);
  Scope inner = inside(scope, level);
  inner.loops++;
  inner.recurse = NULL;
  const char *rounds = below(generator, scope, level, 4).text;
  line(generator, scope, "{ int left = %s; if (%s) goto middle%d; top%d: {", rounds,
       condition(generator, scope, level).text, id, id);
  write_body(generator, &inner);
  line(generator, scope, "} middle%d: if (left-- > 0) {", id);
  write_body(generator, &inner);
  line(generator, scope, "goto top%d; } }", id);
}

static void write_call(Generator *generator, Scope *scope) {
  const char *callee = scope->recurse, *depth = "depth - 1";
  if (!callee) {
    const int first = pick(generator, generator->functions), second = pick(generator, generator->functions);
    callee = text(generator, "f%d_%d", generator->kernel, first);
    if (first != second && one_in(generator, 2))
      callee = text(generator, "(%s ? %s : f%d_%d)", condition(generator, scope, pick_level(generator)).text, callee,
                    generator->kernel, second);
    depth = below(generator, scope, pick_level(generator), 4).text;
  }
  line(generator, scope, "%ssee(h, %s(d, %s, %s, &h));", scope->recurse ? "if (depth > 0) " : "", callee, depth,
       expression(generator, scope, LEVEL_LANE).text);
}

static void write_warp_operation(Generator *generator, Scope *scope) {
  const char *members = scope->company.members, *name = new_name(generator, "w");
  Expression result = whole_range(name, U32, LEVEL_LANE);
  const int form = pick(generator, 6);
  if (form < 3) {
    const char *value = one_in(generator, 2) ? "h" : expression(generator, scope, LEVEL_LANE).text;
    const Expression source = expression(generator, scope, pick_level(generator));
    line(generator, scope, "u32 %s = shuffle(%s, %s, %s);", name, members, value, source.text);
    result.level = MAX(source.level, LEVEL_WARP);
  } else if (form < 5) {
    line(generator, scope, "u64 %s = ballot(%s, %s);", name, members, condition(generator, scope, LEVEL_LANE).text);
    result = whole_range(name, U64, LEVEL_WARP);
  } else {
    line(generator, scope, "u64 %s = match(%s, %s);", name, members, below(generator, scope, LEVEL_LANE, 9).text);
    result = whole_range(name, U64, LEVEL_LANE);
  }
  line(generator, scope, "see(h, %s);", name);
  add_variable(scope, result, false);
}

static void write_exchange(Generator *generator, Scope *scope) {
  if (scope->reads_shared || one_in(generator, 4)) {
    const char *name = new_name(generator, "b");
    line(generator, scope, "i32 %s = __syncthreads_count(%s);", name, condition(generator, scope, LEVEL_LANE).text);
    line(generator, scope, "see(h, %s);", name);
    add_variable(scope, (Expression){name, I32, LEVEL_BLOCK, 0, generator->threads}, false);
    return;
  }
  Scope inner = inside(scope, LEVEL_BLOCK);
  inner.reads_shared = true;
  inner.jump_count = 1; // only returning, as the others would miss the closing barrier
  line(generator, scope, "{ update(tile[THREAD], h); __syncthreads();");
  write_shared_access(generator, &inner);
  write_body(generator, &inner);
  line(generator, scope, "__syncthreads(); }");
}

static void write_statement(Generator *generator, Scope *scope) {
  const bool nests = scope->depth <= DEEPEST, loops = nests && scope->loops < MOST_LOOPS;
  const struct {
    void (*write)(Generator *, Scope *);
    int weight;
  } kinds[] = {
      {declare, 4},
      {write_sighting, 5},
      {write_assignment, generator->pattern ? 30 : 7},
      {write_pattern_uses, generator->pattern ? 25 : 0},
      {write_load, 5},
      {write_store, 5},
      {write_walk, 1},
      {write_atomic, 1},
      {write_private_access, scope->has_array * 4},
      {write_shared_access, scope->has_shared * 3},
      {write_jump, 2 * MIN(scope->jump_count, 4)},
      {write_if, nests * (generator->pattern ? 20 : 8)},
      {write_switch, nests * 2},
      {write_loop, loops * 7},
      {write_skippable, nests * 2},
      {write_tangle, (loops && generator->uses_goto) * 4},
      {write_call, scope->recurse ? 10 : (generator->functions && scope->loops < 2) * 14},
      {write_warp_operation, (generator->uses_warps && scope->company.members) * 8},
      {write_exchange, (scope->has_shared && scope->company.level == LEVEL_BLOCK) * 14},
  };
  int total = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) total += kinds[i].weight;
  size_t kind = 0;
  for (int rest = pick(generator, total); (rest -= kinds[kind].weight) >= 0;) kind++;
  kinds[kind].write(generator, scope);
}

// Ends by looking at a variable, since a wrong value that nothing reads goes unnoticed.
void write_statements(Generator *generator, Scope scope, int count) {
  for (; count > 0 && generator->budget > 0; count--) {
    generator->budget--;
    write_statement(generator, &scope);
  }
  if (generator->pattern && scope.depth == 1)
    for (int i = 0; i < 3; i++) write_pattern_uses(generator, &scope);
  line(generator, &scope, "see(h, %s);", scope.variables[pick(generator, scope.variable_count)].value.text);
}
