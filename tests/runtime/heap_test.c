#include "../unit.h"

#include "runtime/guard.h"
#include "runtime/heap.h"

#include <string.h>

static int open_arena(void **state) {
  *state = arena_new(NULL);
  return !*state;
}

static int close_arena(void **state) {
  arena_free(*state);
  return 0;
}

static void touch(void *address) {
  *(volatile char *)address = 1;
}

static bool faults(char *address) {
  guard_install();
  return !guard_run(touch, address, NULL);
}

static bool is_filled(Range range, char byte) {
  return range.start[0] == byte && memcmp(range.start, range.start + 1, range.bytes - 1) == 0;
}

static void allocations_are_aligned_zeroed_and_apart(void **state) {
  enum { SLOTS = 200, ALIGNMENT = 512 };
  Heap *heap = heap_new(*state, (HeapOptions){.alignment = ALIGNMENT});
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  Range live[SLOTS] = {0};
  for (int step = 0; step < 4000; step++) {
    const int slot = g_rand_int_range(random, 0, SLOTS);
    Range *range = &live[slot];
    if (range->start) {
      assert_true(is_filled(*range, (char)(slot + 1)));
      heap_release(heap, range->start);
    }
    range->bytes = (size_t)g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 0, 20));
    range->start = heap_allocate(heap, range->bytes);
    assert_true(range_holds(arena_range(*state), range->start, range->bytes));
    assert_int_equal((uintptr_t)range->start % ALIGNMENT, 0);
    assert_true(is_filled(*range, 0));
    memset(range->start, slot + 1, range->bytes);
  }
  heap_free(heap);
}

static void wild_and_freed_addresses_fault(void **state) {
  const size_t bytes = 8 << 20, widest_index = (size_t)16 << 32;
  Heap *heap = heap_new(*state, (HeapOptions){.alignment = 16});
  char *first = heap_allocate(heap, bytes), *second = heap_allocate(heap, bytes);
  assert_false(faults(first - 100) || faults(first + bytes + 100));
  assert_true(faults(first + 2 * bytes) && faults(second - bytes));
  assert_true(faults(first - widest_index));
  heap_release(heap, first);
  assert_true(faults(first) && faults(first + bytes - 1));
  assert_ptr_equal(heap_allocate(heap, bytes), first);
  assert_false(faults(first) || faults(first + bytes - 1));
  assert_null(heap_allocate(heap, SIZE_MAX));
  assert_null(heap_allocate(heap, arena_range(*state).bytes));
  heap_free(heap);
}

static void emptied_slabs_go_back_to_the_system(void **state) {
  enum { COUNT = 200, BYTES = 100 << 10 };
  Heap *heap = heap_new(*state, (HeapOptions){.alignment = 16});
  char *addresses[COUNT];
  int kept = 0;
  for (int i = 0; i < COUNT; i++) addresses[i] = heap_allocate(heap, BYTES);
  for (int i = 0; i < COUNT; i++) heap_release(heap, addresses[i]);
  for (int i = 0; i < COUNT; i++) kept += !faults(addresses[i]);
  assert_in_range(kept, 0, COUNT / 6); // one slab
  heap_free(heap);
}

static void scratch_is_used_again(void **state) {
  Heap *heap = heap_new(*state, (HeapOptions){.alignment = ARENA_ALIGNMENT, .scratch = true});
  char *first = heap_allocate(heap, 4 << 20);
  assert_int_equal((uintptr_t)first % ARENA_ALIGNMENT, 0);
  heap_release(heap, first);
  assert_ptr_equal(heap_allocate(heap, 3 << 20), first);
  heap_free(heap);
}

static void the_arena_goes_round(void **state) {
  char *kept = arena_map(*state, 1);
  *kept = 7;
  for (int i = 0; i < 1200; i++) {
    char *region = arena_map(*state, 1);
    assert_int_equal(*region, 0);
    *region = 1;
    arena_unmap(*state, region);
  }
  assert_int_equal(*kept, 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(allocations_are_aligned_zeroed_and_apart),
      cmocka_unit_test(wild_and_freed_addresses_fault),
      cmocka_unit_test(emptied_slabs_go_back_to_the_system),
      cmocka_unit_test(scratch_is_used_again),
      cmocka_unit_test(the_arena_goes_round),
  };
  return cmocka_run_group_tests(tests, open_arena, close_arena);
}
