// What is worth fixing in a kernel, ranked by a rough cost in an SM's cycles. That cost only ranks: it is no time.
#pragma once

#include "device/occupancy.h"
#include "record/profile.h"

// All launches of one name.
typedef struct KernelProfile {
  const char *name;
  uint64_t launch_count, threads, blocks, warps;
  bool sampled;
  ProfileCounts counts;
  GArray *lines;                // ProfileLine
  const ProfileLaunch *busiest; // by the cost of a single launch
} KernelProfile;

typedef struct Advice {
  const char *kind, *kernel;
  ProfilePlace place; // no file for a whole launch
  char *message;
  const char *remedy;
  double gain;
} Advice;

double profile_rough_cost(const ProfileCounts *counts);
double profile_lane_use(const ProfileCounts *counts, unsigned lanes);
Occupancy profile_occupancy(const ProfileLaunch *launch, const DeviceLimits *limits);

// Appends to an array of Advice. The caller frees the messages.
void advice_find(const KernelProfile *kernel, const Device *device, const DeviceLimits *limits, GArray *advice);
