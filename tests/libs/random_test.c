#include "../unit.h"

#include <gputwin/random_engines.h>

static void each_xorwow_jump_doubles_the_last(void **state) {
  (void)state;
  __gputwin_xorwow once, twice;
  __gputwin_xorwow_seed(&once, 1);
  twice = once;
  __gputwin_xorwow_jump(once.v, 0);
  __gputwin_xorwow_shift(twice.v);
  for (unsigned power = 1; power < 67 + 64; power++) {
    __gputwin_xorwow_jump(once.v, power);
    __gputwin_xorwow_jump(twice.v, power - 1);
    __gputwin_xorwow_jump(twice.v, power - 1);
    assert_memory_equal(once.v, twice.v, sizeof once.v);
  }
}

// The known answers of Random123, the reference implementation.
static void philox_gives_the_published_values(void **state) {
  (void)state;
  __gputwin_philox zeros = {0}, digits = {.key = 0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88};
  __gputwin_philox_encrypt(&zeros);
  __gputwin_philox_encrypt(&digits);
  const unsigned expected[2][4] = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                   {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
  for (int i = 0; i < 4; i++) {
    assert_int_equal(__gputwin_philox_next(&zeros), expected[0][i]);
    assert_int_equal(__gputwin_philox_next(&digits), expected[1][i]);
  }
}

#define CHECK_SKIP(engine, draws)                                                                                      \
  do {                                                                                                                 \
    __gputwin_##engine stepped, skipped;                                                                               \
    __gputwin_##engine##_seed(&stepped, draws);                                                                        \
    __gputwin_##engine##_skip(&stepped, 3, 0);                                                                         \
    skipped = stepped;                                                                                                 \
    for (unsigned i = 0; i < (draws); i++) __gputwin_##engine##_next(&stepped);                                        \
    __gputwin_##engine##_skip(&skipped, 0, draws);                                                                     \
    assert_int_equal(__gputwin_##engine##_next(&skipped), __gputwin_##engine##_next(&stepped));                        \
  } while (0)

static void a_skip_equals_as_many_draws(void **state) {
  (void)state;
  for (unsigned draws = 0; draws < 3000; draws += 1 + draws / 3) {
    CHECK_SKIP(xorwow, draws);
    CHECK_SKIP(philox, draws);
    CHECK_SKIP(mrg, draws);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_xorwow_jump_doubles_the_last),
      cmocka_unit_test(philox_gives_the_published_values),
      cmocka_unit_test(a_skip_equals_as_many_draws),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
