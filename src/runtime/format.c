#include "runtime/format.h"

#include "runtime/ranges.h"

#include <string.h>

// Widths and precisions beyond this are surely garbage, and would fill the memory.
enum { WIDEST = 1 << 20 };

typedef struct Arguments {
  const char *packed;
  size_t offset;
  int count;
} Arguments;

typedef union Argument {
  int narrow;
  long long wide;
  double real;
  const char *text;
} Argument;

typedef struct Conversion {
  char flags[8];
  int width, precision; // a negative precision stands for none
  unsigned bytes;       // of an integer
  char letter;
} Conversion;

static Argument take(Arguments *arguments, size_t bytes) {
  Argument value = {.wide = 0};
  arguments->offset = round_up(arguments->offset, bytes);
  memcpy(&value, arguments->packed + arguments->offset, bytes);
  arguments->offset += bytes;
  arguments->count++;
  return value;
}

static int read_number(const char **at, Arguments *arguments) {
  int number = 0;
  if (**at == '*') {
    ++*at;
    number = take(arguments, sizeof(int)).narrow;
    return CLAMP(number, -WIDEST, WIDEST);
  }
  for (; g_ascii_isdigit(**at); ++*at) number = MIN(number * 10 + (**at - '0'), WIDEST);
  return number;
}

// `at` follows the percent sign, and is left after the conversion.
static Conversion read_conversion(const char **at, Arguments *arguments) {
  Conversion conversion = {.precision = -1, .bytes = sizeof(int)};
  for (; **at && strchr("-+ #0", **at); ++*at)
    if (!strchr(conversion.flags, **at)) conversion.flags[strlen(conversion.flags)] = **at;
  conversion.width = read_number(at, arguments);
  if (**at == '.') {
    ++*at;
    conversion.precision = read_number(at, arguments);
  }
  for (; **at && strchr("hlLzjt", **at); ++*at) conversion.bytes = **at == 'h' ? conversion.bytes / 2 : 8;
  conversion.letter = **at;
  if (**at) ++*at;
  return conversion;
}

static void append_string(GString *text, const char *pattern, const Conversion *conversion, const char *string) {
  if (!string) string = "(null)";
  int length = (int)strnlen(string, conversion->precision < 0 ? G_MAXINT : (size_t)conversion->precision);
  g_string_append_printf(text, pattern, conversion->width, length, string);
}

static bool append_conversion(GString *text, const Conversion *conversion, Arguments *arguments) {
  const char letter = conversion->letter;
  if (!letter || !strchr("diouxXfFeEgGaAcps", letter)) return false;
  const bool integer = strchr("diouxX", letter), plain = letter == 'c' || letter == 'p';
  const char *const sizes[] = {"hh", "hh", "h", "", "", "", "", "", "ll"};
  char pattern[24];
  g_snprintf(pattern, sizeof pattern, "%%%s*%s%s%c", conversion->flags, plain ? "" : ".*",
             integer ? sizes[conversion->bytes] : "", letter);

  const bool narrow = letter == 'c' || (integer && conversion->bytes <= sizeof(int));
  const Argument value = take(arguments, narrow ? sizeof(int) : 8);
  const int width = conversion->width, precision = conversion->precision;
  if (letter == 's')
    append_string(text, pattern, conversion, value.text);
  else if (letter == 'c')
    g_string_append_printf(text, pattern, width, value.narrow);
  else if (letter == 'p')
    g_string_append_printf(text, pattern, width, (const void *)value.text);
  else if (narrow)
    g_string_append_printf(text, pattern, width, precision, value.narrow);
  else if (integer)
    g_string_append_printf(text, pattern, width, precision, value.wide);
  else
    g_string_append_printf(text, pattern, width, precision, value.real);
  return true;
}

int format_packed(GString *text, const char *format, const void *arguments) {
  Arguments reader = {.packed = arguments};
  for (const char *at = format; *at;) {
    const char *percent = strchrnul(at, '%');
    g_string_append_len(text, at, percent - at);
    if (!*percent) break;
    at = percent + 1;
    Conversion conversion = read_conversion(&at, &reader);
    if (conversion.letter == '%')
      g_string_append_c(text, '%');
    else if (!append_conversion(text, &conversion, &reader))
      g_string_append_len(text, percent, at - percent);
  }
  return reader.count;
}
