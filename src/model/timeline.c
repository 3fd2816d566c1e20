#include "model/timeline.h"

const char *step_kind_name(StepKind kind) {
  static const char *const names[] = {"launch", "index", "load-shared", "load", "compute", "atomic", "store", "sync"};
  return names[kind];
}

const char *step_label(const Step *step) {
  static const char *const labels[] = {
      "launch", "index calculation", "load into shared memory", "load", "arithmetic", "atomics", "write-out", "sync"};
  if (step->counts.of[COUNT_TENSOR_FMA]) return "matrix multiply-add";
  return step->counts.of[COUNT_FMA] ? "multiply-add" : labels[step->kind];
}

static void move_counts(ProfileCounts *from, ProfileCounts *to, ProfileCount first, ProfileCount last) {
  for (ProfileCount count = first; count <= last; count++) {
    to->of[count] += from->of[count];
    from->of[count] = 0;
  }
}

static bool is_empty(const ProfileCounts *counts) {
  for (int i = 0; i < COUNT_END; i++)
    if (counts->of[i]) return false;
  return true;
}

// Integer work is a step of its own only where it lies between loads and stores, or where a phase has nothing else.
static StepKind home_of_integers(const ProfileCounts parts[STEP_KIND_COUNT], uint64_t integer_ops) {
  static const StepKind homes[] = {STEP_LOAD_SHARED, STEP_ATOMIC, STEP_STORE, STEP_LOAD, STEP_SYNC};
  const uint64_t loads = parts[STEP_LOAD].of[COUNT_GLOBAL_LOADS];
  if (!is_empty(&parts[STEP_COMPUTE]) || (loads && integer_ops > loads)) return STEP_COMPUTE;
  for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
    if (!is_empty(&parts[homes[i]])) return homes[i];
  return STEP_COMPUTE;
}

static void split_phase(ProfileCounts counts, bool is_first, ProfileCounts parts[STEP_KIND_COUNT]) {
  const bool fills_shared = counts.of[COUNT_GLOBAL_LOADS] && counts.of[COUNT_SHARED_STORES];
  if (is_first) move_counts(&counts, &parts[STEP_INDEX], COUNT_INDEX_OPS, COUNT_INDEX_OPS);
  move_counts(&counts, &parts[fills_shared ? STEP_LOAD_SHARED : STEP_LOAD], COUNT_GLOBAL_LOADS,
              COUNT_GLOBAL_LOAD_IDEAL_SECTORS);
  move_counts(&counts, &parts[fills_shared ? STEP_LOAD_SHARED : STEP_COMPUTE], COUNT_SHARED_STORES,
              COUNT_SHARED_STORE_CONFLICTS);
  move_counts(&counts, &parts[STEP_STORE], COUNT_GLOBAL_STORES, COUNT_GLOBAL_STORE_IDEAL_SECTORS);
  move_counts(&counts, &parts[STEP_ATOMIC], COUNT_GLOBAL_ATOMICS, COUNT_SHARED_ATOMIC_COLLISIONS);
  move_counts(&counts, &parts[STEP_COMPUTE], COUNT_SHARED_LOADS, COUNT_WARP_OPERATIONS);
  move_counts(&counts, &parts[STEP_SYNC], COUNT_BARRIERS, COUNT_BARRIERS);
  move_counts(&counts, &parts[home_of_integers(parts, counts.of[COUNT_INTEGER_OPS])], COUNT_INTEGER_OPS,
              COUNT_INDEX_OPS);
}

GArray *timeline_steps(const ProfileLaunch *launch) {
  GArray *steps = g_array_new(false, false, sizeof(Step));
  const uint64_t threads = launch->blocks * profile_block_threads(launch);
  g_array_append_vals(steps, &(Step){STEP_LAUNCH, .repeats = 1, .threads = threads}, 1);
  for (guint i = 0; i < launch->phases->len; i++) {
    const ProfilePhase *phase = &g_array_index(launch->phases, ProfilePhase, i);
    ProfileCounts parts[STEP_KIND_COUNT] = {0};
    split_phase(phase->counts, i == 0, parts);
    const uint64_t blocks = phase->repeats > 1 ? (phase->blocks + phase->repeats - 1) / phase->repeats : phase->blocks;
    for (StepKind kind = STEP_INDEX; kind < STEP_KIND_COUNT; kind++) {
      if (is_empty(&parts[kind])) continue;
      profile_counts_derive(&parts[kind]);
      const Step step =
          kind == STEP_INDEX
              ? (Step){kind, i, 0, 1, threads, parts[kind]}
              : (Step){kind, i, phase->iteration, phase->repeats, blocks * profile_block_threads(launch), parts[kind]};
      g_array_append_val(steps, step);
    }
  }
  return steps;
}

unsigned step_operations(const Step *step, StepOperation operations[MOST_STEP_OPERATIONS]) {
  const uint64_t *of = step->counts.of;
  const StepOperation all[MOST_STEP_OPERATIONS] = {
      {"threads", "threads", step->kind <= STEP_INDEX ? step->threads : 0},
      {"global_loads", "global loads", of[COUNT_GLOBAL_LOADS]},
      {"global_stores", "global stores", of[COUNT_GLOBAL_STORES]},
      {"tensor_fma", "tensor multiply-adds", of[COUNT_TENSOR_FMA]},
      {"fma", "multiply-adds", of[COUNT_FMA]},
      {"other_flops", of[COUNT_FMA] ? "other FLOPs" : "FLOPs", of[COUNT_FLOPS] - 2 * of[COUNT_FMA]},
      {"special_functions", "special functions", of[COUNT_SPECIAL_FUNCTIONS]},
      {"shared_loads", "shared loads", of[COUNT_SHARED_LOADS]},
      {"shared_stores", "shared stores", of[COUNT_SHARED_STORES]},
      {"constant_loads", "constant loads", of[COUNT_CONSTANT_LOADS]},
      {"local_accesses", "local accesses", of[COUNT_LOCAL_LOADS] + of[COUNT_LOCAL_STORES]},
      {"warp_operations", "warp operations", of[COUNT_WARP_OPERATIONS]},
      {"atomics", "atomics", of[COUNT_ATOMICS]},
      {"barriers", "barriers", of[COUNT_BARRIERS]},
      {"integer_ops", "integer operations", of[COUNT_INTEGER_OPS] + of[COUNT_INDEX_OPS]},
  };
  unsigned count = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
    if (all[i].amount) operations[count++] = all[i];
  return count;
}
