#include "../unit.h"

#include "base/settings.h"

#include <stdlib.h>
#include <string.h>

static int empty_the_environment(void **state) {
  (void)state;
  return clearenv();
}

static void settings_survive_the_environment(void **state) {
  (void)state;
  Settings given = {.gpu = "my gpu.json", .threads = 3, .general_tier = true, .cache_directory = "/c", .cache_mb = 0};
  g_setenv("GPUTWIN_CPU", "left over", TRUE);
  g_auto(GStrv) environment = settings_to_environment(&given);
  clearenv();
  for (char **entry = environment; *entry; entry++) putenv(*entry);
  g_auto(Settings) read = {0};
  assert_true(settings_read(&read, NULL));
  clearenv();
  assert_true(g_path_is_absolute(read.gpu) && g_str_has_suffix(read.gpu, "/my gpu.json"));
  assert_int_equal(read.threads, 3);
  assert_true(read.general_tier);
  assert_null(read.cpu);
  assert_string_equal(read.cache_directory, "/c");
  assert_null(settings_open_cache(&read));
}

static void a_bad_value_names_its_variable(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"GPUTWIN_THREADS", "0"}, {"GPUTWIN_THREADS", "-1"},    {"GPUTWIN_THREADS", "2x"},
      {"GPUTWIN_TIER", "slow"}, {"GPUTWIN_CACHE_MB", "1.5e"}, {"GPUTWIN_CACHE_MB", "99999999999999999999"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    clearenv();
    g_setenv(cases[i][0], cases[i][1], TRUE);
    g_auto(Settings) settings = {0};
    g_autoptr(GError) error = NULL;
    assert_false(settings_read(&settings, &error));
    assert_int_equal(error->code, ERROR_INPUT);
    assert_non_null(strstr(error->message, cases[i][0]));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(settings_survive_the_environment, empty_the_environment),
      cmocka_unit_test(a_bad_value_names_its_variable),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
