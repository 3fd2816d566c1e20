// What the checking*.c files share.
#pragma once

#include "observe/timeline.h"
#include "runtime/call_sites.h"
#include "runtime/checking.h"

struct Checking {
  Runtime *runtime;
  int process; // a forked child leaks nothing of its parent's
  Order *order;
  CallSites *sites;

  GMutex gate;
  GCond turn_changed;
  uint64_t next_ticket, serving;

  // Under checking_lock().
  Checker *checker;
  GHashTable *owned; // by address, what the program has allocated and not freed
  uint64_t allocation_count;
  bool hidden; // device memory faults
  uint64_t hidings;
  GHashTable *hidings_by_site;
};

// The operation that this thread is running, or NULL.
const Operation *checking_running_operation(void);

// Writes a finding to the record, with call sites and paths resolved. `withdraw` takes it back instead.
void checking_report(Checking *checking, const Finding *finding, bool withdraw);

// These need the lock. `start` is that of a live allocation, and `site` the call that has just done its work.
const CallSite *checking_allocation_site(Checking *checking, const void *start);
void checking_hide_memory(Checking *checking, const CallSite *site);

FindingParty checking_host_party(const CallSite *site, const char *action);
