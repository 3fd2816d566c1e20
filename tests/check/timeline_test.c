#include "../unit.h"

#include "observe/timeline.h"

#include <glib.h>

enum { STREAMS = 5, STEPS = 60, ROUNDS = 200 };

static const StreamKind KINDS[STREAMS] = {STREAM_LEGACY, STREAM_BLOCKING, STREAM_BLOCKING, STREAM_NON_BLOCKING,
                                          STREAM_NON_BLOCKING};

static bool wait_for_each_other(int one, int other) {
  return one == other || (KINDS[one] == STREAM_LEGACY && KINDS[other] == STREAM_BLOCKING) ||
         (KINDS[other] == STREAM_LEGACY && KINDS[one] == STREAM_BLOCKING);
}

// The oracle keeps, for each step, the set of all steps that precede it.
static void compare_random_program(GRand *random) {
  Order *order = order_new(1);
  Timeline *timelines[STREAMS];
  for (int i = 0; i < STREAMS; i++) timelines[i] = timeline_new(order, 0, KINDS[i]);
  Moment *moments[STEPS];
  uint64_t before[STEPS], host = 0;
  int streams[STEPS];
  for (int step = 0; step < STEPS; step++) {
    const int stream = streams[step] = g_rand_int_range(random, 0, STREAMS);
    const int choice = step ? g_rand_int_range(random, 0, 16) : -1, earlier = g_rand_int_range(random, 0, MAX(step, 1));
    before[step] = UINT64_C(1) << step;
    if (choice >= 0 && choice < 4) {
      timeline_wait(timelines[stream], moments[earlier]);
      before[step] |= before[earlier];
    } else if (choice == 4) {
      host_waited_for_moment(moments[earlier]);
      host |= before[earlier];
    } else if (choice == 5 && earlier % 4 == 0) {
      host_waited_for_gpu(order, 0);
      host = (UINT64_C(1) << step) - 1;
    }
    before[step] |= host;
    for (int i = 0; i < step; i++)
      if (wait_for_each_other(streams[i], stream)) before[step] |= before[i];
    moment_finish(moments[step] = timeline_advance(timelines[stream]));
    for (int i = 0; i < step; i++) {
      assert_int_equal(moment_precedes(moments[i], moments[step]), before[step] >> i & 1);
      assert_false(moment_precedes(moments[step], moments[i]));
      assert_int_equal(moment_is_settled(moments[i]), host >> i & 1);
    }
  }
  for (int i = 0; i < STEPS; i++) moment_unref(moments[i]);
  for (int i = 0; i < STREAMS; i++) timeline_free(timelines[i]);
  order_free(order);
}

static void clocks_agree_with_sets_of_predecessors(void **state) {
  (void)state;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < ROUNDS; round++) compare_random_program(random);
}

static void work_is_not_settled_while_a_rival_has_yet_to_run(void **state) {
  (void)state;
  Order *order = order_new(1);
  Timeline *one = timeline_new(order, 0, STREAM_BLOCKING), *two = timeline_new(order, 0, STREAM_BLOCKING);
  Moment *queued = timeline_advance(one), *done = timeline_advance(two);
  moment_finish(done);
  host_waited_for_timeline(two);
  assert_false(moment_is_settled(done));
  moment_finish(queued);
  assert_true(moment_is_settled(done));
  moment_unref(queued);
  moment_unref(done);
  timeline_free(one);
  timeline_free(two);
  order_free(order);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(clocks_agree_with_sets_of_predecessors),
                                     cmocka_unit_test(work_is_not_settled_while_a_rival_has_yet_to_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
