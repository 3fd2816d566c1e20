#include "observe/timeline.h"

// Beyond this many launches and transfers that the host has not waited for, the oldest count as finished.
enum { MOST_UNSETTLED_WORKS = 1024 };

// Consecutive blocks that each took `step` of time, so that a regular launch needs one entry.
typedef struct Run {
  Time start, step;
  uint64_t first_block, blocks;
  const Work *work;
} Run;

static const Work FORGOTTEN;

static void work_free(void *work) {
  moment_unref(((Work *)work)->moment);
  g_free(work);
}

void timeline_init(Timeline *timeline) {
  *timeline = (Timeline){1, 0, g_ptr_array_new_with_free_func(work_free), g_array_new(false, false, sizeof(Run))};
}

void timeline_clear(Timeline *timeline) {
  g_ptr_array_unref(timeline->works);
  g_array_unref(timeline->runs);
}

static void forget_settled(Timeline *timeline) {
  guint settled = 0, kept = 0;
  for (; settled < timeline->works->len; settled++) {
    const Work *work = timeline->works->pdata[settled];
    const bool may_race = moment_may_overlap(work->moment) && !moment_is_settled(work->moment);
    if (!work->ended || (may_race && timeline->works->len - settled <= MOST_UNSETTLED_WORKS)) break;
  }
  if (!settled) return;
  const Time first_kept =
      settled < timeline->works->len ? ((Work *)timeline->works->pdata[settled])->start : UINT64_MAX;
  Run *runs = (Run *)timeline->runs->data;
  for (guint i = 0; i < timeline->runs->len; i++) {
    if (runs[i].work->start >= first_kept)
      runs[kept++] = runs[i];
    else if (kept) // marks the end of the run before it
      runs[kept++] = (Run){runs[i].start, .blocks = 1, .work = &FORGOTTEN};
  }
  g_array_set_size(timeline->runs, kept);
  g_ptr_array_remove_range(timeline->works, 0, settled);
}

Work *timeline_begin(Timeline *timeline, Moment *moment, uint64_t blocks) {
  forget_settled(timeline);
  Work *work = g_new0(Work, 1);
  work->moment = moment_ref(moment);
  work->start = work->ordered_before = ++timeline->now;
  work->first_block = timeline->blocks;
  timeline->blocks += blocks;
  for (guint i = 0; i < timeline->works->len && work->ordered_before == work->start; i++) {
    const Work *earlier = timeline->works->pdata[i];
    if (!moment_precedes(earlier->moment, moment)) work->ordered_before = earlier->start;
  }
  g_ptr_array_add(timeline->works, work);
  return work;
}

bool timeline_switch(Timeline *timeline, const Work *work, uint64_t block) {
  Run *last = timeline->runs->len ? &g_array_index(timeline->runs, Run, timeline->runs->len - 1) : NULL;
  if (last && last->work != work) last = NULL;
  if (last && block == last->first_block + last->blocks - 1) return false;
  const Time now = ++timeline->now;
  if (last && last->blocks == 1) last->step = now - last->start;
  if (last && block == last->first_block + last->blocks && now == last->start + last->blocks * last->step)
    last->blocks++;
  else
    g_array_append_vals(timeline->runs, &(Run){now, 0, block, 1, work}, 1);
  return true;
}

const Work *timeline_find(const Timeline *timeline, Time time, uint64_t *block) {
  const Run *runs = (const Run *)timeline->runs->data;
  guint low = 0, high = timeline->runs->len;
  while (low < high) {
    const guint middle = low + (high - low) / 2;
    if (runs[middle].start <= time)
      low = middle + 1;
    else
      high = middle;
  }
  const Run *run = low ? &runs[low - 1] : NULL;
  if (!run || run->work == &FORGOTTEN) return NULL;
  *block = run->first_block + (run->blocks > 1 ? MIN((time - run->start) / run->step, run->blocks - 1) : 0);
  return run->work;
}
