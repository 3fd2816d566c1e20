#include "../unit.h"

#include "base/words.h"
#include "launch/line.h"

#include <string.h>

static const LineBuffer *buffer_of(const LaunchLine *line, guint index) {
  return &g_array_index(line->buffers, LineBuffer, index);
}

static void lines_are_taken_apart(G_GNUC_UNUSED void **state) {
  g_autoptr(GPtrArray) lines = launch_lines_new();
  assert_true(
      launch_lines_parse(lines,
                         " a::b<Pair<int, 2>><<<N >> 1, dim3(1 << 2, 2)>>>(Tag<1, 2>{}, N << 2, x = ones(N >> 1),\n"
                         "{load(\"a;\\\"b\"), s.ones(2)}, random<int>(3)); // last\n// launch: c<1>;",
                         NULL, 0, NULL));
  assert_int_equal(lines->len, 2);
  const LaunchLine *first = lines->pdata[0], *second = lines->pdata[1];
  assert_string_equal(first->kernel, "a::b<Pair<int, 2>>");
  assert_string_equal(first->word, "b");
  assert_true(first->is_whole);
  assert_int_equal(first->buffers->len, 3);
  assert_int_equal(buffer_of(first, 0)->argument, 2);
  assert_string_equal(buffer_of(first, 0)->variable, "x");
  assert_string_equal(buffer_of(first, 1)->path, "a;\"b");
  assert_string_equal(buffer_of(first, 2)->text, "random<int>(3)");
  assert_int_equal(buffer_of(first, 2)->argument, 4);
  assert_string_equal(second->kernel, "c<1>");
  assert_false(second->is_whole);
}

static void mistakes_are_named(G_GNUC_UNUSED void **state) {
  static const char *const CASES[][2] = {
      {" ;", "needs a launch"},
      {"<<<1, 1>>>()", "kernel's name"},
      {"k(1)", "must follow the kernel's name"},
      {"k<<<1, 1>>(1)", "never closed by >>>"},
      {"k<<<dim3(1, 1)>>>()", "a grid and a block"},
      {"k<<<1, 1>>>", "in parentheses"},
      {"k<<<1, 1>>>(ones(1)", "do not match"},
      {"k<<<1, 1>>>() k<<<1, 1>>>()", "semicolon"},
      {"k<<<1, 1>>>(load(\"a))", "quotation mark"},
      {"k<<<1, 1>>>(N ? ones(1) : zeros(1))", "choose between buffers"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(GPtrArray) lines = launch_lines_new();
    g_autoptr(GError) error = NULL;
    assert_false(launch_lines_parse(lines, CASES[i][0], "a.cu", 7, &error));
    assert_true(g_str_has_prefix(error->message, "a.cu:7"));
    assert_non_null(strstr(error->message, CASES[i][1]));
  }
}

static void comments_hold_launches(G_GNUC_UNUSED void **state) {
  g_autoptr(Source) source = source_new("\xEF\xBB\xBF// launch: a<<<1, 1>>>()\r\n"
                                        "// Launch: one block for each row\n"
                                        "auto text = R\"(\n// launch: no<<<1, 1>>>()\n)\"; /* int main() */\n"
                                        "//launch: b<<<1, 1>>>(1,\n"
                                        "//   2) // two\n");
  g_autoptr(GPtrArray) lines = launch_lines_new();
  assert_true(launch_lines_of_source(lines, source, "a.cu", NULL));
  assert_int_equal(lines->len, 2);
  assert_string_equal(((LaunchLine *)lines->pdata[1])->text, "b<<<1, 1>>>(1, 2)");
  assert_int_equal(((LaunchLine *)lines->pdata[1])->line, 6);
  assert_false(source_has_main(source));
}

static void assert_joined(GPtrArray *words, const char *expected) {
  g_autofree char *joined = g_strjoinv("|", (char **)words->pdata);
  assert_string_equal(joined, expected);
  g_ptr_array_unref(words);
}

static void declarations_are_read(G_GNUC_UNUSED void **state) {
  g_autoptr(Source) source = source_new(
      "# 1 \"system.h\" 1 3\ntemplate <class T> __global__ void foreign(T *) {} int main();\n# 2 \"a.cu\" 2\n"
      "__global__ void __launch_bounds__(64) k(const float *__restrict__ in, Pair<a, b> *, int rows[4], int n = m) {}\n"
      "namespace a { namespace { template <class T, typename IndexT, int TILE, bool B, int D = 1>\n"
      "__attribute__((global)) void one(T *) {} } }\n"
      "template <class T> __global__ void used(T *) {} auto p = used<int>;\n"
      "template <class... T> __global__ void many(T...) {}\n");
  assert_false(source_has_main(source));
  assert_joined(source_parameter_names(source, "k"), "in||rows|n");
  GPtrArray *unguessable = words_new();
  assert_joined(source_guess_instances(source, unguessable), "a::one<float, int, 16, true>");
  assert_joined(unguessable, "many");
}

// For the sanitizers, and so that whatever is accepted reads the same when it is printed and read again.
static void any_text_is_survived(G_GNUC_UNUSED void **state) {
  static const char *const PIECES[] = {
      "k", "<<<", ">>>", "<",    ">",        "(",          ")",         "{",           "}",  ",", ";",
      "=", "\"",  "::",  "load", "template", "__global__", "namespace", "k<<<1,2>>>(", "//", "\\"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 5000; round++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 10); count--;)
      g_string_append_printf(text, "%s%s", PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))],
                             count % 2 ? " " : "");
    g_autoptr(Source) source = source_new(text->str);
    g_autoptr(GPtrArray) unguessable = words_new();
    g_ptr_array_unref(source_guess_instances(source, unguessable));
    g_ptr_array_unref(source_parameter_names(source, "k"));
    g_autoptr(GPtrArray) lines = launch_lines_new();
    if (!launch_lines_parse(lines, text->str, NULL, 0, NULL)) continue;
    const guint count = lines->len;
    assert_true(launch_lines_parse(lines, ((LaunchLine *)lines->pdata[0])->text, NULL, 0, NULL));
    assert_string_equal(((LaunchLine *)lines->pdata[count])->text, ((LaunchLine *)lines->pdata[0])->text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lines_are_taken_apart),  cmocka_unit_test(mistakes_are_named),
      cmocka_unit_test(comments_hold_launches), cmocka_unit_test(declarations_are_read),
      cmocka_unit_test(any_text_is_survived),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
