#include "launch/plan.h"

#include "base/words.h"

LaunchPlan *launch_plan_new(void) {
  LaunchPlan *plan = g_new(LaunchPlan, 1);
  *plan = (LaunchPlan){.lines = words_new(),
                       .notes = words_new(),
                       .skipped = words_new(),
                       .firm_accesses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .firm_waits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return plan;
}

void launch_plan_free(LaunchPlan *plan) {
  if (!plan) return;
  g_ptr_array_unref(plan->lines);
  g_ptr_array_unref(plan->notes);
  g_ptr_array_unref(plan->skipped);
  g_hash_table_unref(plan->firm_accesses);
  g_hash_table_unref(plan->firm_waits);
  json_decref(plan->buffers);
  g_free(plan);
}

char *launch_plan_site(const char *file, unsigned line) {
  g_autofree char *name = g_path_get_basename(file), *valid = g_utf8_make_valid(name, -1);
  return g_strdup_printf("%s:%u", valid, line);
}
