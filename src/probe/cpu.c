// The CPU back end. Bandwidth and arithmetic run on every thread, each on memory that it touched first; latency runs on
// one. A test in main memory carries on where the last one stopped, so that even a short one finds nothing cached.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cpu_kernels.h"
#include "host.h"
#include "team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES (2 * MIB)
enum { PAGE_TABLE_WARMUP_LOADS = 4096 };
enum { LINK_BYTES = 128 }; // two lines, as cores fetch a missing line's neighbour with it

typedef struct Link {
  _Alignas(LINK_BYTES) const struct Link *next;
} Link;

typedef struct Cpu {
  Backend backend;
  CpuKernels kernels;
  Team *team;
  unsigned threads;
  char **slices[MAX_LEVELS]; // [level][thread], made on first use
  uint64_t memory_cursor;    // in each thread's slice
  Link *chains[MAX_LEVELS];
  const Link *chain_cursors[MAX_LEVELS];
} Cpu;

typedef struct Job {
  Cpu *cpu;
  unsigned level;
  uint64_t amount; // for each thread
  NumberType type;
  const Product *product;
} Job;

static unsigned memory_level(const Cpu *cpu) {
  return cpu->backend.description.level_count - 1;
}

static uint64_t slice_bytes(const Cpu *cpu, unsigned level) {
  return cpu->backend.description.levels[level].read_bytes / cpu->threads;
}

// Huge pages keep page walks out of the timings, and spread a buffer evenly over a cache's sets.
static void *allocate_pages(uint64_t bytes) {
  uint64_t rounded = (bytes + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
  void *pages = aligned_alloc(HUGE_PAGE_BYTES, rounded);
  if (!pages) fail("out of memory for %llu bytes; try a smaller --memory-bytes", (unsigned long long)bytes);
  (void)madvise(pages, rounded, MADV_HUGEPAGE);
  return pages;
}

static void make_slice(void *argument, unsigned thread) {
  const Job *job = argument;
  uint64_t bytes = slice_bytes(job->cpu, job->level);
  job->cpu->slices[job->level][thread] = memset(allocate_pages(bytes), 0x3c, bytes);
}

static void need_slices(Job *job) {
  Cpu *cpu = job->cpu;
  if (cpu->slices[job->level]) return;
  cpu->slices[job->level] = (char **)allocate(cpu->threads * sizeof(char *));
  team_time(cpu->team, NULL, make_slice, job);
}

static void warm_cache(void *argument, unsigned thread) {
  const Job *job = argument;
  job->cpu->kernels.read(job->cpu->slices[job->level][thread], slice_bytes(job->cpu, job->level), 4);
}

static void read_cache(void *argument, unsigned thread) {
  const Job *job = argument;
  const Cpu *cpu = job->cpu;
  uint64_t bytes = slice_bytes(cpu, job->level);
  if (job->amount >= bytes) cpu->kernels.read(cpu->slices[job->level][thread], bytes, job->amount / bytes);
  if (job->amount % bytes) cpu->kernels.read(cpu->slices[job->level][thread], job->amount % bytes, 1);
}

// Reads the job's amount from the cursor on. A copy writes it half a slice further on.
static void stream_memory(const Job *job, unsigned thread, bool copy) {
  const Cpu *cpu = job->cpu;
  char *slice = cpu->slices[job->level][thread];
  uint64_t half = slice_bytes(cpu, job->level) / 2;
  uint64_t at = cpu->memory_cursor;
  for (uint64_t left = job->amount; left;) {
    uint64_t bytes = smaller(left, half - at % half);
    if (copy)
      cpu->kernels.copy(slice + (at + half) % (2 * half), slice + at, bytes);
    else
      cpu->kernels.read(slice + at, bytes, 1);
    at = (at + bytes) % (2 * half);
    left -= bytes;
  }
}

static void read_memory(void *job, unsigned thread) {
  stream_memory(job, thread, false);
}
static void copy_memory(void *job, unsigned thread) {
  stream_memory(job, thread, true);
}

static Timing time_stream(Cpu *cpu, unsigned level, uint64_t bytes, TeamWork *work) {
  Job job = {.cpu = cpu, .level = level};
  job.amount = steps_in(bytes / cpu->threads, CPU_BLOCK_BYTES) * CPU_BLOCK_BYTES;
  need_slices(&job);
  bool in_memory = level == memory_level(cpu);
  Timing timing = {job.amount * cpu->threads, team_time(cpu->team, in_memory ? NULL : warm_cache, work, &job)};
  if (in_memory) cpu->memory_cursor = (cpu->memory_cursor + job.amount) % slice_bytes(cpu, level);
  return timing;
}

static Timing cpu_read(Backend *self, unsigned level, uint64_t bytes) {
  Cpu *cpu = (Cpu *)self;
  return time_stream(cpu, level, bytes, level == memory_level(cpu) ? read_memory : read_cache);
}

static Timing cpu_copy(Backend *self, uint64_t bytes) {
  Cpu *cpu = (Cpu *)self;
  Timing timing = time_stream(cpu, memory_level(cpu), bytes / 2, copy_memory);
  timing.work *= 2;
  return timing;
}

// One random cycle through all the links (Sattolo's shuffle), which no prefetcher can follow.
static Link *make_chain(uint64_t count) {
  Link *links = allocate_pages(count * sizeof(Link));
  for (uint64_t i = 0; i < count; i++) links[i].next = &links[i];
  uint64_t random = 1;
  for (uint64_t i = count - 1; i > 0; i--) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    Link *other = &links[(random >> 32) % i];
    const Link *next = links[i].next;
    links[i].next = other->next;
    other->next = next;
  }
  return links;
}

static const Link *follow(register const Link *link, uint64_t loads) {
  for (; loads; loads--) link = link->next;
  return link;
}

static Timing cpu_chase(Backend *self, unsigned level, uint64_t loads) {
  Cpu *cpu = (Cpu *)self;
  uint64_t count = self->description.levels[level].chase_bytes / sizeof(Link);
  if (!cpu->chains[level]) cpu->chain_cursors[level] = cpu->chains[level] = make_chain(count);
  const Link *volatile link = cpu->chain_cursors[level];
  if (level != memory_level(cpu)) {
    // Streaming fills a cache faster than other programs can empty it; the lap then leaves it as a chase would.
    cpu->kernels.read((const char *)cpu->chains[level], count * sizeof(Link), 4);
    link = follow(link, count);
  } else {
    link = follow(link, PAGE_TABLE_WARMUP_LOADS);
  }
  uint64_t start = host_now_ns();
  link = follow(link, loads);
  uint64_t ns = host_now_ns() - start;
  cpu->chain_cursors[level] = link;
  return (Timing){loads, ns};
}

// Cores power their wide units up only after some microseconds of use.
static void warm_peak(void *argument, unsigned thread) {
  (void)thread;
  const Job *job = argument;
  job->cpu->kernels.peak[job->type].run(50000);
}

static void run_peak(void *argument, unsigned thread) {
  (void)thread;
  const Job *job = argument;
  job->cpu->kernels.peak[job->type].run(job->amount);
}

static Timing cpu_flops(Backend *self, NumberType type, uint64_t flops) {
  Cpu *cpu = (Cpu *)self;
  uint64_t step = (uint64_t)cpu->kernels.peak[type].flops_per_iteration * cpu->threads;
  Job job = {.cpu = cpu, .type = type, .amount = steps_in(flops, step)};
  return (Timing){job.amount * step, team_time(cpu->team, warm_peak, run_peak, &job)};
}

// A launch on a CPU is a fork and a join of threads that are already awake.
static void fork_and_join(void *argument, unsigned thread) {
  (void)thread;
  const Job *job = argument;
  for (uint64_t i = 0; i < 2 * job->amount; i++) team_meet(job->cpu->team);
}

static Timing cpu_launch(Backend *self, uint64_t launches) {
  Job job = {.cpu = (Cpu *)self, .amount = launches};
  return (Timing){launches, team_time(job.cpu->team, NULL, fork_and_join, &job)};
}

static void multiply(void *argument, unsigned thread) {
  const Job *job = argument;
  if (thread < job->product->m) cpu_multiply_rows(job->product, thread, job->cpu->threads);
}

static uint64_t cpu_matmul(Backend *self, const Product *product) {
  Job job = {.cpu = (Cpu *)self, .product = product};
  return team_time(job.cpu->team, multiply, multiply, &job);
}

static void cpu_close(Backend *self) {
  Cpu *cpu = (Cpu *)self;
  team_stop(cpu->team);
  for (unsigned level = 0; level < MAX_LEVELS; level++) {
    for (unsigned thread = 0; cpu->slices[level] && thread < cpu->threads; thread++) free(cpu->slices[level][thread]);
    free((void *)cpu->slices[level]);
    free(cpu->chains[level]);
  }
  free(cpu);
}

static uint64_t in_whole_slices(uint64_t bytes_per_thread, unsigned threads) {
  const uint64_t step = 2 * (uint64_t)CPU_BLOCK_BYTES;
  return steps_in(bytes_per_thread, step) * step * threads;
}

// A working set must overflow the level before and sit easily in its own: half of a thread's share, and no more than
// four times the level before, as a last-level cache is shared with whatever else the machine runs.
static void plan_levels(Description *description, int first_cpu, const Settings *settings) {
  HostCache caches[MAX_LEVELS - 1];
  unsigned count = host_caches(first_cpu, caches);
  unsigned threads = description->units;
  uint64_t nearer_share = 0;
  for (unsigned i = 0; i < count; i++) {
    Level *level = &description->levels[i];
    uint64_t share = caches[i].capacity_bytes / smaller(caches[i].sharers, threads);
    uint64_t slice = share / 2;
    uint64_t chain = caches[i].capacity_bytes / 2;
    if (i >= 2) {
      slice = slice < 2 * nearer_share ? nearer_share + slice : smaller(slice, 4 * nearer_share);
      chain = smaller(chain, 4 * caches[i - 1].capacity_bytes);
    }
    (void)snprintf(level->name, sizeof level->name, "L%u", caches[i].level);
    level->capacity_bytes = caches[i].capacity_bytes;
    level->read_bytes = in_whole_slices(slice, threads);
    level->chase_bytes = power_of_two_below(chain);
    nearer_share = share;
  }
  uint64_t bytes = settings->memory_bytes;
  if (!bytes) bytes = smaller(larger(GIB, 8 * nearer_share * threads), host_memory_bytes() / 8);
  description->levels[count] = (Level){"memory", host_memory_bytes(), in_whole_slices(bytes / threads, threads),
                                       power_of_two_below(smaller(bytes, GIB))};
  description->level_count = count + 1;
}

Backend *cpu_open(const Settings *settings) {
  CpuKernels kernels = cpu_kernels(settings->isa);
  unsigned available = 0;
  int *cpus = host_cpus(&available);
  if (settings->threads > available) fail("--threads is %u, but there are only %u CPUs", settings->threads, available);
  Cpu *cpu = allocate(sizeof *cpu);
  cpu->backend = (Backend){.read = cpu_read,
                           .copy = cpu_copy,
                           .chase = cpu_chase,
                           .flops = cpu_flops,
                           .launch = cpu_launch,
                           .matmul = cpu_matmul,
                           .close = cpu_close};
  cpu->kernels = kernels;
  cpu->threads = settings->threads ? settings->threads : available;
  cpu->team = team_start(cpus, cpu->threads);

  Description *description = &cpu->backend.description;
  host_processor_name(description->name, sizeof description->name);
  description->variant = kernels.name;
  description->units = cpu->threads;
  description->clock_hz = cpu_measure_clock_hz();
  description->clock_measured = true;
  for (int type = 0; type < TYPE_COUNT; type++) description->instruction[type] = kernels.peak[type].instruction;
  plan_levels(description, cpus[0], settings);
  free(cpus);
  return &cpu->backend;
}
