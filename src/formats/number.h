// Numbers in memory whose type is known only at run time. A long double holds any of them exactly.
#pragma once

#include <stdbool.h>

// The letters are NumPy's, which has no bfloat16.
typedef enum NumberKind {
  NUMBER_BOOL = 'b',
  NUMBER_SIGNED = 'i',
  NUMBER_UNSIGNED = 'u',
  NUMBER_FLOAT = 'f',
  NUMBER_BFLOAT = 'B',
} NumberKind;

typedef struct NumberType {
  NumberKind kind;
  unsigned bytes;
} NumberType;

static inline bool number_is_real(NumberType type) {
  return type.kind == NUMBER_FLOAT || type.kind == NUMBER_BFLOAT;
}

static inline bool number_same_type(NumberType one, NumberType other) {
  return one.kind == other.kind && one.bytes == other.bytes;
}

// Such as "float32". NULL for a type that the functions below do not take.
const char *number_type_name(NumberType type);

long double number_read(NumberType type, const void *from);
// Reals round to nearest. Integers drop the fraction and wrap around.
void number_write(NumberType type, void *to, long double value);
// Whether an integer type holds exactly this value, or a real type holds it without overflow.
bool number_fits(NumberType type, long double value);
