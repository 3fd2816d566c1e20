// cmocka with the headers it needs, and a comparison of doubles.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#define assert_near(actual, expected, tolerance)                                                                       \
  do {                                                                                                                 \
    if (!(fabs((actual) - (expected)) <= (tolerance)))                                                                 \
      fail_msg("%s is %.12g, not %.12g", #actual, (double)(actual), (double)(expected));                               \
  } while (0)

#define assert_contains(text, part)                                                                                    \
  do {                                                                                                                 \
    if (!strstr(text, part)) fail_msg("'%s' lacks '%s'", (const char *)(text), part);                                  \
  } while (0)
