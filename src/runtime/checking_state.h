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
};

// The operation that this thread is running, or NULL.
const Operation *checking_running_operation(void);

// Writes a finding to the record, with call sites and paths resolved. `withdraw` takes it back instead.
void checking_report(Checking *checking, const Finding *finding, bool withdraw);

FindingParty checking_host_party(const CallSite *site, const char *action);
