// What changed since an earlier profile, which is a JSON report.
#pragma once

#include "base/error.h"
#include "record/profile.h"

typedef struct ProfileBaseline ProfileBaseline;

// A cost that grows by more than `tolerance` (0.05 for 5%) is a regression; none is if that is negative.
ProfileBaseline *profile_baseline_read(const char *path, double tolerance, GError **error);
void profile_baseline_free(ProfileBaseline *baseline);

typedef struct ProfileChange {
  const char *kernel, *count;
  uint64_t before, after;
  bool regression;
} ProfileChange;

// It borrows from the baseline and the kernels.
typedef struct ProfileComparison {
  const char *path, *device;
  GArray *changes;
  GPtrArray *added, *removed; // kernels' names
  bool regressed;
} ProfileComparison;

// `kernels` holds KernelProfile. The baseline's kernels that `filter` rejects are not missed.
ProfileComparison *profile_compare(const ProfileBaseline *baseline, const GArray *kernels, const GRegex *filter);
void profile_comparison_free(ProfileComparison *comparison);
