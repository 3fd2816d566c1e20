// The part of every report that tells of bare kernels. `plan` may be NULL, and the caller frees each result.
#pragma once

#include "launch/plan.h"
#include "report/report.h"

// Null without a plan.
json_t *launch_report_json(const LaunchPlan *plan);

// The inferred launches, as comments to paste into the source. Empty if they were given.
char *launch_report_inference(const LaunchPlan *plan);

// A table of what the buffers held in the end. Empty if there were none.
char *launch_report_buffers(const LaunchPlan *plan);
