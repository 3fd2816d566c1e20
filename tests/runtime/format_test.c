#include "../unit.h"

#include "runtime/format.h"

static void check(const char *format, const void *arguments, const char *expected, int count) {
  g_autoptr(GString) text = g_string_new("");
  assert_int_equal(format_packed(text, format, arguments), count);
  assert_string_equal(text->str, expected);
}

static void arguments_lie_at_their_natural_alignment(void **state) {
  (void)state;
  const struct {
    int small;
    double real;
    int letter;
    const char *text;
    int a, b;
    unsigned long long wide;
  } mixed = {-7, 2.5, 'x', "words", 0x1ff, 0x1ffff, 1ULL << 40};
  check("%+04d %8.3e %-2c|%.3s %hhu %hd %#zx", &mixed, "-007 2.500e+00 x |wor 255 -1 0x10000000000", 7);
}

static void stars_take_arguments(void **state) {
  (void)state;
  const struct {
    int width, precision;
    double real;
  } starred = {-6, 1, 0.25};
  check("%*.*f|", &starred, "0.2   |", 3);
}

static void what_is_no_conversion_stays_text(void **state) {
  (void)state;
  const char *null[] = {NULL};
  check("100%% %y %n %5", NULL, "100% %y %n %5", 0);
  check("%", NULL, "%", 0);
  check("%s", null, "(null)", 1);
  check("%hhhh--------d", NULL, "%hhhh--------d", 0);
  check("%-+-+-+-+-+-+-+3d|", &(int){1}, "+1 |", 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arguments_lie_at_their_natural_alignment),
      cmocka_unit_test(stars_take_arguments),
      cmocka_unit_test(what_is_no_conversion_stays_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
