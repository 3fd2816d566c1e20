// What Linux says about this machine's processor and memory, and its clock.
#pragma once

#include "probe.h"

typedef struct HostCache {
  unsigned level;
  uint64_t capacity_bytes;
  unsigned sharers; // hardware threads on one instance
} HostCache;

// The data caches of one CPU, nearest first. Returns how many there are.
unsigned host_caches(int cpu, HostCache caches[MAX_LEVELS - 1]);

// The CPUs that this process may use, the first thread of every core before any second one. The caller frees them.
int *host_cpus(unsigned *count);

void host_processor_name(char *name, size_t size);
uint64_t host_memory_bytes(void);
uint64_t host_now_ns(void);
