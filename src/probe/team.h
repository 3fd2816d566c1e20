// A team of threads, each pinned to a CPU. They sleep between jobs, and meet at a spinning barrier before the clock
// starts, so that waking them is not part of a timing. The calling thread is member 0.
#pragma once

#include "probe.h"

typedef struct Team Team;
typedef void TeamWork(void *job, unsigned member);

Team *team_start(const int *cpus, unsigned size);
void team_stop(Team *team);

// Every member calls `prepare`, unless it is NULL, and then `work`. Returns the nanoseconds from when all were ready
// until all had finished.
uint64_t team_time(Team *team, TeamWork *prepare, TeamWork *work, void *job);

// Inside a job: waits until every member has called it.
void team_meet(Team *team);
