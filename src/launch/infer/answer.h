// What gputwin-infer tells gputwin:
//
//   kernels[]                  in the order to launch them: `name`, `word`, and a `line`, a `note`, or both
//   firm_accesses, firm_waits  as in launch/plan.h
#pragma once

#include "launch/infer/guess.h"

#include <jansson.h>

typedef struct Answer Answer;

Answer *answer_new(void);
void answer_add_launch(Answer *answer, const Kernel *kernel, const Guess *guess, const Outcome *outcome);
void answer_add_problem(Answer *answer, const Kernel *kernel);
// Frees the answer.
json_t *answer_finish(Answer *answer);
