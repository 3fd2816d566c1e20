// How each value differs between the lanes of a warp. Speed comes from this: an address of known shape is one vector
// access, and any other a gather.
//
// The warp is cut into equal groups of lanes, and a lane's value is its group's base plus the lane's constant offset.
// One group without offsets is a uniform value. Groups are what a 16x16 block needs, where a warp spans two rows and
// `row * n + x` has two bases. A shape describes the lanes that were active when the value was computed.
#pragma once

#include "simt/compilation.h"
#include "simt/frontier.h"

enum { MOST_LANES = 64, SMALLEST_GROUP = 8, MOST_GROUPS = MOST_LANES / SMALLEST_GROUP };

// How an instruction's bases are computed.
typedef enum Rule {
  RULE_VECTOR,    // it has none
  RULE_GROUPS,    // the operation, on operands that are the same throughout each group
  RULE_BASES,     // the operation, on the operands' bases
  RULE_SUM,       // the sum of the operands' bases
  RULE_HIGH_BITS, // the operation, on the base and the bits of the constant above `low_bits`
  RULE_EXTEND,    // an extension that is right only if the narrow values do not wrap within the warp
} Rule;

typedef struct Shape {
  unsigned groups;        // 0 for a varying value, which has no pattern
  const int64_t *offsets; // one a lane, shared between equal shapes; NULL if all are 0
  unsigned aligned;       // low bits that are 0 in every base
  bool guarded;           // the pattern holds only if a flag computed at run time is set
  Rule rule;
  unsigned low_bits;
} Shape;

typedef enum ShapeMode {
  SHAPES_CONVERGED,   // for the fast tier
  SHAPES_TIMELESS,    // only values that are the same whenever a lane computes them, since lanes run in any order
  SHAPES_ONLY_UNIFORM // timeless, and nothing inferred from lane numbers: the oracle
} ShapeMode;

typedef struct Shapes {
  const Compilation *compilation;
  ShapeMode mode;
  Cfg *cfg;
  Frontiers frontiers; // in converged mode
  GHashTable *known;   // instruction -> Shape
  GHashTable *patterns;
} Shapes;

Shapes *shapes_new(const Compilation *compilation, ShapeMode mode);
void shapes_free(Shapes *shapes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shapes, shapes_free)

Shape shape_of(const Shapes *shapes, Value value);

static inline bool shape_is_uniform(Shape shape) {
  return shape.groups == 1 && !shape.offsets && !shape.guarded;
}

static inline int64_t shape_offset(Shape shape, unsigned lane) {
  return shape.offsets ? shape.offsets[lane] : 0;
}

void shape_offset_range(Shape shape, unsigned lanes, int64_t *lowest, int64_t *highest);

// Whether `pointer` is the kernel's parameters plus some offset.
bool points_into_parameters(Value pointer);
