// How a run of a user's program ended, and what it recorded.
#pragma once

#include "launch/plan.h"
#include "record/record.h"

typedef enum JobEnding { JOB_EXITED, JOB_SIGNALLED, JOB_TIMED_OUT, JOB_INTERRUPTED } JobEnding;

typedef struct JobResult {
  JobEnding ending;
  int exit_status; // gputwin's: the program's own when it exited
  int signal;      // that ended the program or interrupted gputwin; otherwise 0
  double timeout_s;
  double build_s, run_s; // measured, on this machine
  char *gpu;             // NULL when a built program chose its own
  Record *record;        // kernels are `running` if they were when the run was stopped
  LaunchPlan *plan;      // NULL when the program has a main function of its own
} JobResult;

void job_result_free(JobResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobResult, job_result_free)
