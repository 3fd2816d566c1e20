// How bare kernels were launched, and what they left in their buffers.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct LaunchPlan {
  GPtrArray *lines; // the text of each launch
  guint64 seed;
  bool inferred;
  GPtrArray *notes;   // sentences about what inference assumed, or could not do
  GPtrArray *skipped; // the kernels for which it found no launch
  // Source lines, by launch_plan_site(), where no guessed argument affects the addresses, or which threads synchronise.
  GHashTable *firm_accesses, *firm_waits;
  json_t *buffers; // after the run: an array of the summaries that docs/launch.md describes
} LaunchPlan;

LaunchPlan *launch_plan_new(void);
void launch_plan_free(LaunchPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchPlan, launch_plan_free)

// Without the directory, which the compiler and the record spell differently. The caller frees it.
char *launch_plan_site(const char *file, unsigned line);
