// A launch's phases, split into steps by what they do.
#pragma once

#include "record/profile.h"

typedef enum StepKind {
  STEP_LAUNCH,
  STEP_INDEX,
  STEP_LOAD_SHARED,
  STEP_LOAD,
  STEP_COMPUTE,
  STEP_ATOMIC,
  STEP_STORE,
  STEP_SYNC,
  STEP_KIND_COUNT,
} StepKind;

typedef struct Step {
  StepKind kind;
  unsigned phase;
  uint32_t iteration; // 0 outside loops
  uint64_t repeats, threads;
  ProfileCounts counts;
} Step;

// An array of Step, in order.
GArray *timeline_steps(const ProfileLaunch *launch);

const char *step_kind_name(StepKind kind);
const char *step_label(const Step *step);

typedef struct StepOperation {
  const char *name, *words; // for programs and for people
  uint64_t amount;
} StepOperation;

enum { MOST_STEP_OPERATIONS = 15 };

// What a picture of the step shows. Returns how many it filled, all above 0.
unsigned step_operations(const Step *step, StepOperation operations[MOST_STEP_OPERATIONS]);
