#include "record/profile.h"

const char *profile_count_name(ProfileCount count) {
#define NAME_OF(NAME, name) name,
  static const char *const names[] = {PROFILE_COUNTS(NAME_OF)};
  return names[count];
}

void profile_counts_add(ProfileCounts *sum, const ProfileCounts *more) {
  for (int i = 0; i < COUNT_END; i++) sum->of[i] += more->of[i];
}

void profile_counts_derive(ProfileCounts *counts) {
  uint64_t *of = counts->of;
  of[COUNT_FLOPS] = of[COUNT_FMA] = of[COUNT_SPECIAL_FUNCTIONS] = of[COUNT_TENSOR_FMA] = 0;
  for (int precision = 0; precision < 3; precision++) {
    const uint64_t *own = of + precision * PROFILE_PRECISION_STRIDE;
    of[COUNT_FP16_FLOPS + precision] =
        own[COUNT_FP16_ADD] + own[COUNT_FP16_MUL] + own[COUNT_FP16_DIV] + 2 * own[COUNT_FP16_FMA];
    of[COUNT_FLOPS] += of[COUNT_FP16_FLOPS + precision];
    of[COUNT_FMA] += own[COUNT_FP16_FMA];
    of[COUNT_SPECIAL_FUNCTIONS] += own[COUNT_FP16_SPECIAL];
  }
  for (int i = COUNT_TENSOR_FMA_8BIT; i <= COUNT_TENSOR_FMA_64BIT; i++) of[COUNT_TENSOR_FMA] += of[i];
  of[COUNT_ATOMICS] = of[COUNT_GLOBAL_ATOMICS] + of[COUNT_SHARED_ATOMICS];
  of[COUNT_SHARED_BANK_CONFLICTS] = of[COUNT_SHARED_LOAD_CONFLICTS] + of[COUNT_SHARED_STORE_CONFLICTS];
}

int profile_place_compare(const ProfilePlace *one, const ProfilePlace *other) {
  if (one->file != other->file) return g_strcmp0(one->file, other->file);
  if (one->line != other->line) return one->line < other->line ? -1 : 1;
  return (one->column > other->column) - (one->column < other->column);
}

ProfileLaunch *profile_launch_new(void) {
  ProfileLaunch *launch = g_new0(ProfileLaunch, 1);
  launch->phases = g_array_new(false, true, sizeof(ProfilePhase));
  launch->lines = g_array_new(false, true, sizeof(ProfileLine));
  launch->accesses = g_array_new(false, true, sizeof(ProfileAccess));
  return launch;
}

void profile_launch_free(ProfileLaunch *launch) {
  if (!launch) return;
  g_array_unref(launch->phases);
  g_array_unref(launch->lines);
  g_array_unref(launch->accesses);
  g_free(launch);
}

ProfileCounts *profile_line_counts(GArray *lines, const char *file, uint32_t line) {
  const ProfilePlace place = {file, line, 0};
  guint low = 0;
  for (guint high = lines->len; low < high;) {
    const guint middle = (low + high) / 2;
    const int order = profile_place_compare(&place, &g_array_index(lines, ProfileLine, middle).place);
    if (!order) return &g_array_index(lines, ProfileLine, middle).counts;
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  g_array_insert_vals(lines, low, &(ProfileLine){.place = place}, 1);
  return &g_array_index(lines, ProfileLine, low).counts;
}
