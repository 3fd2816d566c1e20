#include "observe/history.h"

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

void history_init(History *history) {
  *history = (History){1, 0, g_ptr_array_new_with_free_func(work_free), g_array_new(false, false, sizeof(Run))};
}

void history_clear(History *history) {
  g_ptr_array_unref(history->works);
  g_array_unref(history->runs);
}

static void forget_settled(History *history) {
  guint settled = 0, kept = 0;
  for (; settled < history->works->len; settled++) {
    const Work *work = history->works->pdata[settled];
    const bool may_race = moment_may_overlap(work->moment) && !moment_is_settled(work->moment);
    if (!work->ended || (may_race && history->works->len - settled <= MOST_UNSETTLED_WORKS)) break;
  }
  if (!settled) return;
  const Time first_kept = settled < history->works->len ? ((Work *)history->works->pdata[settled])->start : UINT64_MAX;
  Run *runs = (Run *)history->runs->data;
  for (guint i = 0; i < history->runs->len; i++) {
    if (runs[i].work->start >= first_kept)
      runs[kept++] = runs[i];
    else if (kept) // marks the end of the run before it
      runs[kept++] = (Run){runs[i].start, .blocks = 1, .work = &FORGOTTEN};
  }
  g_array_set_size(history->runs, kept);
  g_ptr_array_remove_range(history->works, 0, settled);
}

Work *history_begin(History *history, Moment *moment, uint64_t blocks) {
  forget_settled(history);
  Work *work = g_new0(Work, 1);
  work->moment = moment_ref(moment);
  work->start = work->ordered_before = ++history->now;
  work->first_block = history->blocks;
  history->blocks += blocks;
  for (guint i = 0; i < history->works->len && work->ordered_before == work->start; i++) {
    const Work *earlier = history->works->pdata[i];
    if (!moment_precedes(earlier->moment, moment)) work->ordered_before = earlier->start;
  }
  g_ptr_array_add(history->works, work);
  return work;
}

bool history_switch(History *history, const Work *work, uint64_t block) {
  Run *last = history->runs->len ? &g_array_index(history->runs, Run, history->runs->len - 1) : NULL;
  if (last && last->work != work) last = NULL;
  if (last && block == last->first_block + last->blocks - 1) return false;
  const Time now = ++history->now;
  if (last && last->blocks == 1) last->step = now - last->start;
  if (last && block == last->first_block + last->blocks && now == last->start + last->blocks * last->step)
    last->blocks++;
  else
    g_array_append_vals(history->runs, &(Run){now, 0, block, 1, work}, 1);
  return true;
}

const Work *history_find(const History *history, Time time, uint64_t *block) {
  const Run *runs = (const Run *)history->runs->data;
  guint low = 0, high = history->runs->len;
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
