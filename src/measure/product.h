// Matrix products as a test of a device's arithmetic: seeded operands, their encoding in the protocol, and the errors
// of the result against float64.
#pragma once

#include "measure/measure.h"

typedef struct NumberFormat {
  const char *name;
  unsigned bytes, exponent_bits, fraction_bits;
} NumberFormat;

// "fp32", "fp16" or "bf16"; NULL for any other name.
const NumberFormat *product_format(const char *name);

// The bits of the nearest number of the format (ties to even, in one rounding), and the value of such bits.
uint32_t product_encode(const NumberFormat *format, double value);
double product_decode(const NumberFormat *format, uint32_t bits);

typedef struct Product {
  unsigned m, n, k;
  char *request;         // the protocol's line, with the operands
  double *exact_product; // [m][n], of the operands before rounding
  double *given_product; // [m][n], of the rounded operands
} Product;

// The operands are uniform in (-1, 1), and depend on the shape alone.
Product *product_new(const NumberFormat *format, unsigned m, unsigned n, unsigned k);
void product_free(Product *product);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Product, product_free)

// False unless `result` is m x n fp32 numbers in hexadecimal.
bool product_score(const Product *product, const char *result, ProductErrors *errors);

// An element's error is relative to its reference, but to no less than 1/1000 of the largest reference: sums that
// happen to cancel would otherwise drown the rest. Percentiles are by nearest rank.
ErrorSpread product_error_spread(const double *values, const double *reference, size_t count);
