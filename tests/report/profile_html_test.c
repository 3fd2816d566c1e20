#include "report/profile_html.h"

#include <string.h>

#include "../unit.h"

#define BEFORE "<body><script type=\"application/json\" id=\"report\">"
#define AFTER "</script><script>draw()</script>"

static void text_cannot_leave_the_script_element(G_GNUC_UNUSED void **state) {
  static const char *const texts[] = {"// </script><b>", "</SCRIPT >",    "<!--<script>",
                                      "a \\< b \\u003c", "\"é\u2028\n%s", BEFORE AFTER};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(json_t) report = json_pack("{s:[s]}", texts[i], texts[i]);
    g_autofree char *page = profile_html(BEFORE AFTER, report, NULL);
    assert_true(g_str_has_prefix(page, BEFORE));
    const char *json = page + strlen(BEFORE), *markup = strchr(json, '<');
    assert_string_equal(markup, AFTER);
    g_autoptr(json_t) embedded = json_loadb(json, markup - json, 0, NULL);
    assert_true(json_equal(embedded, report));
  }
}

static void a_damaged_template_is_an_error(G_GNUC_UNUSED void **state) {
  g_autoptr(json_t) report = json_object();
  g_autoptr(GError) error = NULL;
  g_autofree char *page = profile_html(BEFORE, report, &error);
  assert_null(page);
  assert_true(g_error_matches(error, GPUTWIN_ERROR, ERROR_INTERNAL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_cannot_leave_the_script_element),
      cmocka_unit_test(a_damaged_template_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
