// Writes random kernels that have exactly one right result: no races, no undefined behaviour, and no barrier or warp
// operation that some thread might miss. harness.h gives the names that they use, and checks them against the host.
//
// Every expression knows the range of its values, which keeps indices in bounds and signed arithmetic from overflowing
// without the masks that would hide address patterns from the engine. It also knows which threads agree on its value.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum Integer { I8, U8, I16, U16, I32, U32, I64, U64, INTEGER_COUNT } Integer;

// The threads that agree on a value, or that run a statement together.
typedef enum Level { LEVEL_BLOCK, LEVEL_WARP, LEVEL_LANE } Level;

typedef struct Expression {
  const char *text;
  Integer type;
  Level level;
  double low, high;
} Expression;

typedef struct Variable {
  Expression value;
  bool assignable;
  bool unconstrained; // no barrier or warp operation can depend on it, so its level need not stay true
} Variable;

typedef struct Company {
  Level level;
  const char *members; // the mask of the lanes that are here; NULL if unknown
} Company;

typedef struct Jump {
  const char *text;
  Company company; // of the statements that it skips
} Jump;

enum { MOST_VARIABLES = 48, MOST_JUMPS = 16, PRIVATE_ELEMENTS = 12 };

// Passed by value, so that what a block declares ends with it.
typedef struct Scope {
  Company company;
  Variable variables[MOST_VARIABLES];
  Jump jumps[MOST_JUMPS];
  int variable_count, jump_count;
  int depth, loops;
  bool has_shared;     // the array `tile` is in sight
  bool reads_shared;   // between two barriers all threads may read it; otherwise each has only its own element
  bool has_array;      // the private array `own` is in sight
  const char *recurse; // the function being written, if it may call itself
} Scope;

typedef struct Generator {
  GRand *random;
  GStringChunk *texts;
  GString *code;
  int block[3], grid[2], threads, blocks;
  int names;          // how many have been made up
  int budget;         // statements left for this function
  int kernel;         // its number
  int functions;      // that may be called
  unsigned out_bytes; // given to stores so far
  bool uses_warps, uses_goto;
  // If set, most values are this thread index plus something simple. Values of one pattern keep it through branches and
  // loops, where the engine reasons about alignment and wrapping; among random ones such meetings are too rare.
  const char *pattern;
} Generator;

// expressions.c
int pick(Generator *generator, int count);
bool one_in(Generator *generator, int count);
const char *pick_word(Generator *generator, const char *words); // of a list separated by spaces
const char *text(Generator *generator, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *type_name(Integer type);
Integer pick_type(Generator *generator);
Expression whole_range(const char *code, Integer type, Level level);
Expression number(Generator *generator, int value);
Expression convert(Generator *generator, Expression value, Integer type);
Expression arithmetic(Generator *generator, Expression left, char operation, Expression right);
// The threads of `level` agree on these.
Expression expression(Generator *generator, const Scope *scope, Level level);
Expression condition(Generator *generator, const Scope *scope, Level level);
Expression below(Generator *generator, const Scope *scope, Level level, int limit); // in [0, limit)
Expression patterned(Generator *generator, const Scope *scope);
Expression input_index(Generator *generator, const Scope *scope, Level level);
Expression bend(Generator *generator, const Scope *scope, Expression left, Level level); // by one more operation
const char *input_array(Generator *generator, const char *element);

// statements.c
void line(Generator *generator, const Scope *scope, const char *format, ...) G_GNUC_PRINTF(3, 4);
void declare(Generator *generator, Scope *scope);
void write_statements(Generator *generator, Scope scope, int count);

// accesses.c
void write_load(Generator *generator, Scope *scope);
void write_pattern_uses(Generator *generator, Scope *scope);
void write_store(Generator *generator, Scope *scope);
void write_walk(Generator *generator, Scope *scope);
void write_atomic(Generator *generator, Scope *scope);
void write_private_access(Generator *generator, Scope *scope);
void write_shared_access(Generator *generator, Scope *scope);
