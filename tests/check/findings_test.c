#include "../unit.h"

#include "base/files.h"
#include "job/suppressions.h"
#include "record/record.h"

#include <string.h>

static Finding race(unsigned line, unsigned other_line, Severity severity, const char *message) {
  return (Finding){FINDING_RACE,
                   severity,
                   message,
                   .party = {"/a/\xff.cu", line, .action = "writes"},
                   .other = {"/a/\xff.cu", other_line, .action = "reads"},
                   .count = 2};
}

static void a_pair_of_lines_is_one_finding_of_its_gravest_severity(void **state) {
  (void)state;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  RecordWriter *writer = record_writer_open(scratch, NULL);
  const Finding written[] = {race(1, 2, SEVERITY_WARNING, "mild"), race(2, 1, SEVERITY_ERROR, "grave"),
                             race(1, 2, SEVERITY_ERROR, "later"), race(1, 3, SEVERITY_ERROR, "withdrawn")};
  for (size_t i = 0; i < G_N_ELEMENTS(written); i++) record_finding(writer, &written[i]);
  record_withdraw_finding(writer, &written[3]);
  record_writer_close(writer);

  g_autoptr(Record) record = record_open(scratch);
  unsigned count = 0;
  const Finding *findings = record_findings(record, &count);
  assert_int_equal(count, 2);
  assert_string_equal(findings[0].message, "grave");
  assert_string_equal(findings[0].party.file, "/a/\xff.cu");
  assert_int_equal(findings[0].severity, SEVERITY_ERROR);
  assert_int_equal(findings[0].count, 6);
  assert_int_equal(findings[1].count, 0);
}

static char *write_file(const Scratch *scratch, const char *text) {
  char *path = g_build_filename(scratch, "file", NULL);
  assert_true(file_write(path, text, strlen(text), 0666, NULL));
  return path;
}

static void only_a_comment_that_names_the_kind_suppresses(void **state) {
  (void)state;
  static const struct {
    const char *text; // the finding is on line 2
    bool suppresses;
  } CASES[] = {
      {"\nx = 1; // gputwin: ignore", true},
      {"\r\nx = 1'000; /* gputwin: ignore */\r\n", true},
      {"\nx = '\"'; // gputwin: ignore(leak,race) because", true},
      {"  // gputwin: ignore race\rx = 1;", true},
      {"y = 1; // gputwin: ignore race\nx = 1;", false},
      {"\nx = 1; // gputwin: ignore races", false},
      {"\nx = 1; // gputwin: ignored", false},
      {"\nx = \"\\\" // gputwin: ignore race\";", false},
      {"", false},
  };
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *path = write_file(scratch, CASES[i].text);
    SourceLines *sources = source_lines_new();
    g_autofree char *origin =
        suppressions_find_comment(sources, &(Finding){FINDING_RACE, .other = {.file = path, .line = 2}});
    source_lines_free(sources);
    assert_int_equal(origin != NULL, CASES[i].suppresses);
  }
}

static void rules_match_whole_names_and_bad_ones_are_refused(void **state) {
  (void)state;
  enum { MISSES, MATCHES, REFUSED };
  static const struct {
    const char *rule;
    int outcome;
  } CASES[] = {
      {"race sum.cu", MATCHES},
      {"leak, race src/s?m.cu:7", MATCHES},
      {"all /p/*", MATCHES},
      {"race *", MATCHES},
      {"race kernel=add", MATCHES},
      {"race kernel=add<i*", MATCHES},
      {"race um.cu", MISSES},
      {"race sum.cu:8", MISSES},
      {"leak sum.cu", MISSES},
      {"race kernel=a", MISSES},
      {"# race sum.cu", MISSES},
      {"races sum.cu", REFUSED},
      {"race", REFUSED},
      {"race:sum.cu", REFUSED},
      {"race kernel=", REFUSED},
  };
  const Finding finding = {FINDING_RACE, .party = {"/p/src/sum.cu", 7, .kernel = "add<int>"}};
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *path = write_file(scratch, CASES[i].rule);
    g_autoptr(Suppressions) suppressions = suppressions_new();
    g_autoptr(GError) error = NULL;
    suppressions_read(suppressions, path, &error);
    g_autofree char *origin = suppressions_find_rule(suppressions, &finding);
    assert_int_equal(error ? REFUSED : origin ? MATCHES : MISSES, CASES[i].outcome);
    if (error) assert_non_null(strstr(error->message, "file:1: "));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_pair_of_lines_is_one_finding_of_its_gravest_severity),
                                     cmocka_unit_test(only_a_comment_that_names_the_kind_suppresses),
                                     cmocka_unit_test(rules_match_whole_names_and_bad_ones_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
