// An inferred launch may not be one that the kernel was written for, and the kernel is not to blame for what follows.
#pragma once

#include "launch/plan.h"
#include "record/finding.h"

// Whether a guess may have caused the finding. `plan` may be NULL.
bool guesses_may_explain(const LaunchPlan *plan, const Finding *finding);
