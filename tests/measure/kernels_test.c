// The accelerator kernels do the work that the probe counts for them.
#include "near.h"
#include "stand_in/host_kernels.h"

enum { LANES = 128, TILES = 5, TILE_WORDS = 2048, WORDS = TILES * TILE_WORDS, LINKS = 256, LINK_WORDS = 32 };

typedef struct Memory {
  _Alignas(16) unsigned in[WORDS], out[WORDS];
} Memory;

static void run(const char *kernel, unsigned groups, unsigned lanes, unsigned *in, unsigned *out,
                const unsigned numbers[3]) {
  assert_true(host_kernels_run(kernel, groups, lanes, (void *[]){in, in, out}, numbers));
}

static void the_chase_visits_every_link_once_a_lap(void **state) {
  (void)state;
  Memory memory = {0};
  run("probe_fill", TILES, LANES, NULL, memory.in, (unsigned[3]){LINKS});
  bool visited[LINKS] = {false};
  for (int i = 0; i < LINKS; i++) {
    run("probe_chase", 1, 1, memory.in, memory.out, (unsigned[3]){1, 2});
    assert_in_range(memory.out[2], 0, (LINKS - 1) * LINK_WORDS);
    assert_false(visited[memory.out[2] / LINK_WORDS]);
    visited[memory.out[2] / LINK_WORDS] = true;
  }
  run("probe_chase", 1, 1, memory.in, memory.out, (unsigned[3]){LINKS + 1, 2});
  assert_int_equal(memory.out[2], memory.in[0]);
}

// Two groups of two tiles, from tile 3 of 5, cover all but tile 2.
static void the_copy_moves_exactly_its_tiles(void **state) {
  (void)state;
  Memory memory = {0};
  for (unsigned i = 0; i < WORDS; i++) memory.in[i] = i + 1;
  run("probe_copy", 2, LANES, memory.in, memory.out, (unsigned[3]){TILES, 2, 3});
  for (unsigned i = 0; i < WORDS; i++) assert_int_equal(memory.out[i], i / TILE_WORDS == 2 ? 0 : i + 1);
}

static void the_read_loads_each_word_of_its_tiles_once(void **state) {
  (void)state;
  const unsigned stored_sum = 0x9e3779b9U;
  Memory memory = {0};
  for (unsigned i = 0; i < WORDS; i++) {
    memory.in[i] = stored_sum;
    run("probe_read", 2, LANES, memory.in, memory.out, (unsigned[3]){TILES, 2, 3});
    assert_int_equal(memory.out[0], i / TILE_WORDS == 2 ? 0 : stored_sum);
    memory.in[i] = memory.out[0] = 0;
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_chase_visits_every_link_once_a_lap),
      cmocka_unit_test(the_copy_moves_exactly_its_tiles),
      cmocka_unit_test(the_read_loads_each_word_of_its_tiles_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
