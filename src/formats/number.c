#include "formats/number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// A real type of 16 bits.
typedef struct Narrow {
  int fraction_bits, bias;
} Narrow;

static Narrow narrow_of(NumberType type) {
  return type.kind == NUMBER_BFLOAT ? (Narrow){7, 127} : (Narrow){10, 15};
}

const char *number_type_name(NumberType type) {
  static const struct {
    NumberType type;
    const char *name;
  } NAMES[] = {
      {{NUMBER_BOOL, 1}, "bool"},       {{NUMBER_SIGNED, 1}, "int8"},     {{NUMBER_SIGNED, 2}, "int16"},
      {{NUMBER_SIGNED, 4}, "int32"},    {{NUMBER_SIGNED, 8}, "int64"},    {{NUMBER_UNSIGNED, 1}, "uint8"},
      {{NUMBER_UNSIGNED, 2}, "uint16"}, {{NUMBER_UNSIGNED, 4}, "uint32"}, {{NUMBER_UNSIGNED, 8}, "uint64"},
      {{NUMBER_FLOAT, 2}, "float16"},   {{NUMBER_FLOAT, 4}, "float32"},   {{NUMBER_FLOAT, 8}, "float64"},
      {{NUMBER_BFLOAT, 2}, "bfloat16"},
  };
  for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
    if (number_same_type(type, NAMES[i].type)) return NAMES[i].name;
  return NULL;
}

static double widen(Narrow format, unsigned bits) {
  const int exponent = (int)(bits & 0x7fff) >> format.fraction_bits;
  const unsigned one = 1U << format.fraction_bits, fraction = bits & (one - 1);
  double size =
      ldexp(exponent ? one + fraction : fraction, (exponent ? exponent : 1) - format.bias - format.fraction_bits);
  if (exponent == 2 * format.bias + 1) size = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -size : size;
}

static unsigned narrow(Narrow format, long double value) {
  const unsigned sign = signbit(value) ? 0x8000 : 0, infinity = (2U * format.bias + 1) << format.fraction_bits;
  if (isnan(value)) return 0x7fff;
  if (isinf(value) || ilogbl(value) > format.bias) return sign | infinity;
  const int least = 1 - format.bias, exponent = ilogbl(value) < least ? least : ilogbl(value);
  // The leading one, and any carry out of the fraction, add to the exponent's field.
  const unsigned steps = (unsigned)rintl(ldexpl(fabsl(value), format.fraction_bits - exponent));
  return sign | (((unsigned)(exponent - least) << format.fraction_bits) + steps);
}

typedef union Bits {
  uint64_t integer;
  float single;
  double twice;
} Bits;

long double number_read(NumberType type, const void *from) {
  Bits bits = {0};
  memcpy(&bits, from, type.bytes);
  if (number_is_real(type) && type.bytes == 2) return widen(narrow_of(type), (unsigned)bits.integer);
  if (number_is_real(type)) return type.bytes == 4 ? bits.single : bits.twice;
  if (type.kind == NUMBER_BOOL) return bits.integer != 0;
  const unsigned spare = 64 - 8 * type.bytes;
  if (type.kind == NUMBER_SIGNED) return (int64_t)(bits.integer << spare) >> spare;
  return bits.integer;
}

void number_write(NumberType type, void *to, long double value) {
  Bits bits = {0};
  if (type.kind == NUMBER_BOOL)
    bits.integer = value != 0;
  else if (!number_is_real(type) && value >= -0x1p63L && value < 0x1p64L)
    bits.integer = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
  else if (number_is_real(type) && type.bytes == 2)
    bits.integer = narrow(narrow_of(type), value);
  else if (number_is_real(type) && type.bytes == 4)
    bits.single = (float)value;
  else if (number_is_real(type))
    bits.twice = (double)value;
  memcpy(to, &bits, type.bytes);
}

bool number_fits(NumberType type, long double value) {
  Bits bits;
  number_write(type, &bits, value);
  const long double kept = number_read(type, &bits);
  return number_is_real(type) ? isfinite(kept) || !isfinite(value) : kept == value;
}
