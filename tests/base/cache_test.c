#include "../unit.h"

#include "base/cache.h"
#include "base/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

static GBytes *filled(char value, size_t bytes) {
  return g_bytes_new_take(g_strnfill(bytes, value), bytes);
}

static void put(Cache *cache, const char *key, char value, size_t bytes) {
  g_autoptr(GBytes) contents = filled(value, bytes);
  cache_put(cache, key, contents);
}

static bool holds(Cache *cache, const char *key, char value, size_t bytes) {
  g_autoptr(GBytes) expected = filled(value, bytes);
  g_autoptr(GBytes) found = cache_get(cache, key);
  return found && g_bytes_equal(found, expected);
}

static void entries_come_back_and_can_be_replaced(void **state) {
  (void)state;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *directory = g_build_filename(scratch, "not", "yet there", NULL);
  g_autoptr(Cache) cache = cache_open(directory, 1 << 20);
  assert_null(cache_get(cache, "aa"));
  put(cache, "aa", 'x', 1000);
  put(cache, "bb", 'y', 0);
  assert_true(holds(cache, "aa", 'x', 1000));
  assert_true(holds(cache, "bb", 'y', 0));
  put(cache, "aa", 'z', 7);
  assert_true(holds(cache, "aa", 'z', 7));
}

static void any_damage_is_a_miss(void **state) {
  (void)state;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autoptr(Cache) cache = cache_open(scratch, 1 << 20);
  put(cache, "aa", 'x', 75);
  g_autofree char *path = g_build_filename(scratch, "aa.gputwin", NULL);
  g_autofree char *other = g_build_filename(scratch, "bb.gputwin", NULL);
  g_autofree char *data = NULL;
  gsize bytes = 0;
  assert_true(g_file_get_contents(path, &data, &bytes, NULL));
  assert_true(file_write(other, data, bytes, 0600, NULL));
  assert_null(cache_get(cache, "bb"));
  for (gsize i = 0; i < bytes; i++) {
    assert_true(file_write(path, data, i, 0600, NULL));
    assert_null(cache_get(cache, "aa"));
    data[i] ^= 0x10;
    assert_true(file_write(path, data, bytes, 0600, NULL));
    assert_null(cache_get(cache, "aa"));
    data[i] ^= 0x10;
  }
}

static void set_age(const char *directory, const char *name, time_t second) {
  g_autofree char *path = g_build_filename(directory, name, NULL);
  assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{second, 0}, {second, 0}}, 0), 0);
}

static void the_least_recently_used_entry_goes_first(void **state) {
  (void)state;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *foreign = g_build_filename(scratch, "notes.txt", NULL);
  assert_true(file_write(foreign, "mine", 4, 0600, NULL));
  g_autoptr(Cache) cache = cache_open(scratch, 2500);
  put(cache, "aa", 'a', 1000);
  put(cache, "bb", 'b', 1000);
  set_age(scratch, "notes.txt", 1);
  set_age(scratch, "aa.gputwin", 10);
  set_age(scratch, "bb.gputwin", 20);
  assert_true(holds(cache, "aa", 'a', 1000));
  put(cache, "cc", 'c', 1000);
  put(cache, "dd", 'd', 3000);
  assert_true(holds(cache, "aa", 'a', 1000));
  assert_null(cache_get(cache, "bb"));
  assert_true(holds(cache, "cc", 'c', 1000));
  assert_null(cache_get(cache, "dd"));
  assert_true(g_file_test(foreign, G_FILE_TEST_EXISTS));
}

static void an_unusable_directory_only_misses(void **state) {
  (void)state;
  g_autoptr(Cache) cache = cache_open("/dev/null/cache", 1 << 20);
  put(cache, "aa", 'x', 10);
  assert_null(cache_get(cache, "aa"));
}

// Returns the number of entries that came back as a mixture.
static void *write_and_read(void *cache) {
  int mixed = 0;
  for (int round = 0; round < 100; round++) {
    const char key[] = {(char)('a' + (round % 5)), '\0'};
    put(cache, key, (char)('0' + g_random_int_range(0, 10)), 20000);
    g_autoptr(GBytes) found = cache_get(cache, key);
    if (!found) continue;
    g_autoptr(GBytes) expected = filled(*(const char *)g_bytes_get_data(found, NULL), 20000);
    mixed += !g_bytes_equal(found, expected);
  }
  return GINT_TO_POINTER(mixed);
}

static void concurrent_writers_never_show_a_partial_entry(void **state) {
  (void)state;
  g_random_set_seed(1);
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autoptr(Cache) cache = cache_open(scratch, 90000);
  GThread *threads[4];
  for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) threads[i] = g_thread_new(NULL, write_and_read, cache);
  for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) assert_null(g_thread_join(threads[i]));
  put(cache, "a", 'x', 20000);
  assert_true(holds(cache, "a", 'x', 20000));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(entries_come_back_and_can_be_replaced),
      cmocka_unit_test(any_damage_is_a_miss),
      cmocka_unit_test(the_least_recently_used_entry_goes_first),
      cmocka_unit_test(an_unusable_directory_only_misses),
      cmocka_unit_test(concurrent_writers_never_show_a_partial_entry),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
