#include "runtime/output.h"

#include "runtime/threads.h"

#include <stdatomic.h>
#include <stdio.h>

enum { HELD_BYTES = 1 << 20, HELD_US = 500000 };

struct Output {
  GMutex lock;
  GString *held;
  atomic_bool has_text;
  uint64_t held_since_ns;
  bool watched;
};

Output *output_new(void) {
  Output *output = g_new0(Output, 1);
  output->held = g_string_new("");
  g_mutex_init(&output->lock);
  return output;
}

static void write_held(Output *output) {
  fwrite(output->held->str, 1, output->held->len, stdout);
  fflush(stdout);
  g_string_truncate(output->held, 0);
  output->has_text = false;
}

static void *flush_when_overdue(void *data) {
  Output *output = data;
  for (bool watching = true; watching;) {
    g_usleep(HELD_US / 4);
    g_mutex_lock(&output->lock);
    if (output->has_text && clock_now_ns() - output->held_since_ns > (uint64_t)HELD_US * 1000) write_held(output);
    watching = output->watched = output->has_text;
    g_mutex_unlock(&output->lock);
  }
  return NULL;
}

void output_append(Output *output, const char *text, size_t bytes) {
  g_mutex_lock(&output->lock);
  if (!output->has_text) output->held_since_ns = clock_now_ns();
  output->has_text = true;
  g_string_append_len(output->held, text, (gssize)bytes);
  if (output->held->len >= HELD_BYTES) write_held(output);
  if (!output->watched) output->watched = threads_start("gputwin-output", flush_when_overdue, output);
  g_mutex_unlock(&output->lock);
}

void output_flush(Output *output) {
  if (!output->has_text) return;
  g_mutex_lock(&output->lock);
  write_held(output);
  g_mutex_unlock(&output->lock);
}
