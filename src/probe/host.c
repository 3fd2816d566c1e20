#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "host.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LINE_BYTES = 1024, MAX_CACHE_ENTRIES = 16 };

// The first line of one of the CPU's files in sysfs; empty when there is no such file.
static const char *cpu_fact(int cpu, const char *file, char line[LINE_BYTES]) {
  char path[160];
  (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/%s", cpu, file);
  FILE *stream = fopen(path, "r");
  if (!stream || !fgets(line, LINE_BYTES, stream)) line[0] = '\0';
  if (stream) (void)fclose(stream);
  return line;
}

static const char *cache_fact(int cpu, int index, const char *name, char line[LINE_BYTES]) {
  char file[64];
  (void)snprintf(file, sizeof file, "cache/index%d/%s", index, name);
  return cpu_fact(cpu, file, line);
}

// The set bits of a mask such as "00ff,0000ff00".
static unsigned count_mask(const char *mask) {
  unsigned count = 0;
  for (; *mask; mask++) count += (unsigned)__builtin_popcountl(strtoul((char[]){*mask, '\0'}, NULL, 16));
  return count ? count : 1;
}

unsigned host_caches(int cpu, HostCache caches[MAX_LEVELS - 1]) {
  char line[LINE_BYTES];
  unsigned count = 0;
  for (int index = 0; index < MAX_CACHE_ENTRIES && count < MAX_LEVELS - 1; index++) {
    uint64_t capacity = strtoull(cache_fact(cpu, index, "size", line), NULL, 10) * KIB;
    if (capacity < 8 * KIB || cache_fact(cpu, index, "type", line)[0] == 'I') continue;
    caches[count].capacity_bytes = capacity;
    caches[count].level = (unsigned)strtoul(cache_fact(cpu, index, "level", line), NULL, 10);
    caches[count++].sharers = count_mask(cache_fact(cpu, index, "shared_cpu_map", line));
  }
  return count;
}

static bool is_first_of_core(int cpu) {
  char line[LINE_BYTES];
  return !*cpu_fact(cpu, "topology/thread_siblings_list", line) || strtol(line, NULL, 10) == cpu;
}

int *host_cpus(unsigned *count) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) fail("cannot tell which CPUs this process may use");
  int *cpus = allocate(CPU_SETSIZE * sizeof *cpus);
  *count = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
      if (CPU_ISSET(cpu, &allowed) && is_first_of_core(cpu) == (pass == 0)) cpus[(*count)++] = cpu;
  return cpus;
}

void host_processor_name(char *name, size_t size) {
  (void)snprintf(name, size, "CPU");
  FILE *stream = fopen("/proc/cpuinfo", "r");
  if (!stream) return;
  char line[LINE_BYTES];
  while (fgets(line, sizeof line, stream)) {
    const char *value = strstr(line, ": ");
    if (!value || strncmp(line, "model name", strlen("model name")) != 0) continue;
    (void)snprintf(name, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
    break;
  }
  (void)fclose(stream);
}

uint64_t host_memory_bytes(void) {
  return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t host_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
