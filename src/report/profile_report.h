// The reports of `gputwin profile`. The caller frees each result.
#pragma once

#include "job/profile_result.h"
#include "report/report.h"

enum { PROFILE_REPORT_SCHEMA = 1 };

json_t *profile_report_json(const ProfileResult *result); // docs/profile-json.md
json_t *profile_report_trace(const ProfileResult *result);
char *profile_report_csv(const ProfileResult *result);
// With `annotate`, each kernel's source follows with its counts.
char *profile_report_text(const ProfileResult *result, bool annotate);
// The part of that about the baseline.
char *profile_report_comparison(const ProfileResult *result);

// Why the profile lacks launches; NULL if it lacks none.
char *profile_report_gap(const ProfileResult *result);
