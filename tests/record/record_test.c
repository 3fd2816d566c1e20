#include "../unit.h"

#include "base/files.h"
#include "record/record.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 4, KERNELS = 100 };

static void launch_until_killed(const char *directory) {
  RecordWriter *writer = record_writer_open(directory, NULL);
  for (unsigned i = 0; i < KERNELS; i++) {
    RecordCounters *counters = record_kernel(writer, &(RecordKernel){.name = "k", .tier = "fast", .accesses = i});
    for (unsigned launch = 0; launch < i; launch++) {
      record_launch_begin(counters, 5);
      record_launch_progress(counters, 5);
      record_launch_end(counters);
    }
    if (i > 0) continue;
    record_launch_begin(counters, 1000);
    record_launch_progress(counters, 42);
  }
  raise(SIGKILL);
}

static void nothing_is_lost_when_several_writers_are_killed(void **state) {
  (void)state;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  for (int i = 0; i < PROCESSES; i++)
    if (fork() == 0) launch_until_killed(scratch);
  while (wait(NULL) > 0) continue;

  g_autoptr(Record) record = record_open(scratch);
  unsigned count = 0;
  const RecordKernel *kernels = record_kernels(record, &count);
  assert_int_equal(count, PROCESSES * KERNELS);
  for (const RecordKernel *kernel = kernels; kernel < kernels + count; kernel++) {
    assert_int_equal(kernel->running, kernel->accesses == 0);
    assert_int_equal(kernel->launches, kernel->running ? 1 : kernel->accesses);
    assert_int_equal(kernel->blocks_done, kernel->running ? 42 : 5);
    assert_int_equal(kernel->blocks_total, kernel->running ? 1000 : 5);
  }
}

static void append_text(const char *directory, const char *text) {
  g_autofree char *path = g_build_filename(directory, "events.jsonl", NULL);
  int file = open(path, O_WRONLY | O_APPEND);
  assert_true(file_write_all(file, text, strlen(text)));
  close(file);
}

static void events_are_read_as_they_come_past_damaged_lines(void **state) {
  (void)state;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autoptr(Record) record = record_open(scratch);
  RecordWriter *writer = record_writer_open(scratch, NULL);
  record_event(writer, &(RecordEvent){RECORD_FAULT, "k", "caf\xe9.cu:3", "two\nlines"});
  append_text(scratch, "[1]\n{\"type\": \"kernel\"}\n{\"type\": \"from the future\"}\n{\"type\": \"fau");
  unsigned count = 0;
  record_update(record);
  record_events(record, &count);
  assert_int_equal(count, 1);

  record_event(writer, &(RecordEvent){.kind = RECORD_DEADLOCK, .message = "stuck"});
  record_writer_close(writer);
  record_update(record);
  const RecordEvent *events = record_events(record, &count);
  assert_int_equal(count, 2);
  assert_string_equal(events[0].site, "caf\uFFFD.cu:3");
  assert_string_equal(events[0].message, "two\nlines");
  assert_int_equal(events[1].kind, RECORD_DEADLOCK);
  assert_null(events[1].kernel);
  record_kernels(record, &count);
  assert_int_equal(count, 0);
}

static void an_unusable_directory_is_an_error(void **state) {
  (void)state;
  g_autoptr(GError) error = NULL;
  assert_null(record_writer_open(NULL, &error));
  assert_null(error);
  assert_null(record_writer_open("/dev/null/record", &error));
  assert_non_null(strstr(error->message, "/dev/null/record"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nothing_is_lost_when_several_writers_are_killed),
      cmocka_unit_test(events_are_read_as_they_come_past_damaged_lines),
      cmocka_unit_test(an_unusable_directory_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
