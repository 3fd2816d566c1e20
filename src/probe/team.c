#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "team.h"

#include "host.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SPINS_BEFORE_YIELD = 1 << 20 };

typedef struct Member {
  Team *team;
  unsigned index;
  int cpu;
  pthread_t thread;
  uint64_t start_ns, stop_ns;
} Member;

struct Team {
  unsigned size;
  Member *members;
  pthread_barrier_t wake;
  TeamWork *prepare, *work; // no work: the team is to stop
  void *job;
  atomic_ullong arrivals; // at all meetings so far
};

void team_meet(Team *team) {
  uint64_t complete = (atomic_fetch_add(&team->arrivals, 1) / team->size + 1) * team->size;
  for (uint64_t spins = 0; atomic_load(&team->arrivals) < complete; spins++)
    if (spins > SPINS_BEFORE_YIELD) sched_yield();
}

static void pin(int cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  // Where pinning is forbidden the timings are noisier, which the fit shows.
  (void)sched_setaffinity(0, sizeof set, &set);
}

static void take_part(Member *member) {
  Team *team = member->team;
  team_meet(team); // so that nobody's caches go cold while another is still waking
  if (team->prepare) team->prepare(team->job, member->index);
  team_meet(team);
  member->start_ns = host_now_ns();
  team->work(team->job, member->index);
  member->stop_ns = host_now_ns();
  team_meet(team);
}

static void *member_main(void *argument) {
  Member *member = argument;
  pin(member->cpu);
  for (;;) {
    pthread_barrier_wait(&member->team->wake);
    if (!member->team->work) return NULL;
    take_part(member);
  }
}

Team *team_start(const int *cpus, unsigned size) {
  Team *team = allocate(sizeof *team);
  team->size = size;
  team->members = allocate(size * sizeof *team->members);
  pthread_barrier_init(&team->wake, NULL, size);
  for (unsigned i = 0; i < size; i++) {
    Member *member = &team->members[i];
    *member = (Member){.team = team, .index = i, .cpu = cpus[i]};
    if (i > 0 && pthread_create(&member->thread, NULL, member_main, member) != 0) fail("cannot start thread %u", i);
  }
  pin(cpus[0]);
  return team;
}

uint64_t team_time(Team *team, TeamWork *prepare, TeamWork *work, void *job) {
  team->prepare = prepare;
  team->work = work;
  team->job = job;
  pthread_barrier_wait(&team->wake);
  take_part(&team->members[0]);
  uint64_t start = UINT64_MAX;
  uint64_t stop = 0;
  for (unsigned i = 0; i < team->size; i++) {
    start = smaller(start, team->members[i].start_ns);
    stop = larger(stop, team->members[i].stop_ns);
  }
  return stop - start;
}

void team_stop(Team *team) {
  team->work = NULL;
  pthread_barrier_wait(&team->wake);
  for (unsigned i = 1; i < team->size; i++) pthread_join(team->members[i].thread, NULL);
  pthread_barrier_destroy(&team->wake);
  free(team->members);
  free(team);
}
