#include "measure/product.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const NumberFormat FORMATS[] = {{"fp32", 4, 8, 23}, {"fp16", 2, 5, 10}, {"bf16", 2, 8, 7}};

const NumberFormat *product_format(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
    if (g_str_equal(name, FORMATS[i].name)) return &FORMATS[i];
  return NULL;
}

static int lowest_exponent(const NumberFormat *format) {
  return 2 - (1 << (format->exponent_bits - 1));
}

static uint32_t infinity_bits(const NumberFormat *format) {
  return ((1U << format->exponent_bits) - 1) << format->fraction_bits;
}

uint32_t product_encode(const NumberFormat *format, double value) {
  int exponent = value == 0 ? lowest_exponent(format) : MAX(ilogb(value), lowest_exponent(format));
  // The significand's leading one adds to the exponent field, which makes subnormals and carries come out right.
  double significand = nearbyint(ldexp(fabs(value), (int)format->fraction_bits - exponent));
  double bits = ldexp(exponent - lowest_exponent(format), (int)format->fraction_bits) + significand;
  return (uint32_t)fmin(bits, infinity_bits(format)) | (signbit(value) ? 1U << (8 * format->bytes - 1) : 0);
}

double product_decode(const NumberFormat *format, uint32_t bits) {
  uint32_t sign = 1U << (8 * format->bytes - 1), one = 1U << format->fraction_bits, magnitude = bits & (sign - 1);
  int field = (int)(magnitude >> format->fraction_bits);
  double value = ldexp((magnitude % one) + (field ? one : 0),
                       MAX(field, 1) - 1 + lowest_exponent(format) - (int)format->fraction_bits);
  if (magnitude >= infinity_bits(format)) value = magnitude % one ? NAN : INFINITY;
  return bits & sign ? -value : value;
}

typedef struct Operand {
  double *exact, *given;
} Operand;

static Operand draw_operand(const NumberFormat *format, size_t count, GRand *random, GString *request) {
  Operand operand = {g_new(double, count), g_new(double, count)};
  g_string_append_c(request, ' ');
  for (size_t i = 0; i < count; i++) {
    operand.exact[i] = g_rand_double_range(random, -1, 1);
    uint32_t bits = product_encode(format, operand.exact[i]);
    operand.given[i] = product_decode(format, bits);
    for (int shift = 8 * (int)format->bytes - 4; shift >= 0; shift -= 4)
      g_string_append_c(request, "0123456789abcdef"[bits >> shift & 15]);
  }
  return operand;
}

static double *multiply(const Product *shape, const double *a, const double *b) {
  double *c = g_new0(double, (size_t)shape->m * shape->n);
  for (size_t row = 0; row < shape->m; row++)
    for (size_t k = 0; k < shape->k; k++)
      for (size_t column = 0; column < shape->n; column++)
        c[row * shape->n + column] += a[row * shape->k + k] * b[k * shape->n + column];
  return c;
}

Product *product_new(const NumberFormat *format, unsigned m, unsigned n, unsigned k) {
  Product *product = g_new(Product, 1);
  *product = (Product){.m = m, .n = n, .k = k};
  g_autoptr(GRand) random = g_rand_new_with_seed(k);
  GString *request = g_string_new(NULL);
  g_string_printf(request, "matmul %s %u %u %u", format->name, m, n, k);
  Operand a = draw_operand(format, (size_t)m * k, random, request);
  Operand b = draw_operand(format, (size_t)k * n, random, request);
  product->request = g_string_free(request, FALSE);
  product->exact_product = multiply(product, a.exact, b.exact);
  product->given_product = multiply(product, a.given, b.given);
  g_free(a.exact);
  g_free(a.given);
  g_free(b.exact);
  g_free(b.given);
  return product;
}

void product_free(Product *product) {
  if (!product) return;
  g_free(product->given_product);
  g_free(product->exact_product);
  g_free(product->request);
  g_free(product);
}

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

ErrorSpread product_error_spread(const double *values, const double *reference, size_t count) {
  double least = G_MINDOUBLE;
  for (size_t i = 0; i < count; i++) least = fmax(least, fabs(reference[i]) / 1000);
  g_autofree double *errors = g_new(double, count);
  for (size_t i = 0; i < count; i++)
    errors[i] = isfinite(values[i]) ? fabs(values[i] - reference[i]) / fmax(fabs(reference[i]), least) : INFINITY;
  qsort(errors, count, sizeof *errors, compare_doubles);
  return (ErrorSpread){errors[(count * 50 - 1) / 100], errors[(count * 99 - 1) / 100], errors[count - 1]};
}

bool product_score(const Product *product, const char *result, ProductErrors *errors) {
  size_t count = (size_t)product->m * product->n;
  g_autofree double *values = g_new(double, count);
  for (size_t i = 0; i < count; i++) {
    uint32_t bits = 0;
    result += strspn(result, " ");
    for (int digit = 0; digit < 8; digit++) {
      if (!g_ascii_isxdigit(*result)) return false;
      bits = bits << 4 | (uint32_t)g_ascii_xdigit_value(*result++);
    }
    values[i] = product_decode(product_format("fp32"), bits);
  }
  *errors = (ProductErrors){product->k, product_error_spread(values, product->exact_product, count),
                            product_error_spread(values, product->given_product, count)};
  return !*result;
}
