// The report of `gputwin run`. The caller frees each result.
#pragma once

#include "job/result.h"
#include "report/report.h"

enum { RUN_REPORT_SCHEMA = 1 };

json_t *run_report_json(const JobResult *result);
char *run_report_text(const JobResult *result);

// Why the program did not end by itself, and in which kernel; NULL when it did.
char *run_report_cause(const JobResult *result);

// One line about a launch that has been running for `seconds`.
char *run_report_progress(const RecordKernel *kernel, double seconds);
