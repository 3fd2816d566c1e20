// Finds the host touching device memory, which would crash beside an NVIDIA GPU but works in our arena. Between
// operations that memory is made to fault. Doing so takes system calls, so it follows only the first few calls from
// each place in the program.
#include "runtime/checking_state.h"
#include "runtime/guard.h"

enum { HIDINGS_FOR_EACH_SITE = 4 };

void checking_reveal_memory(Checking *checking) {
  if (!checking || !checking->hidden) return;
  checking->hidden = false;
  memory_set_accessible(checking->runtime->memory, true);
}

static void report_touch(Checking *checking, const Allocation *allocation, const char *address) {
  const CallSite *site = call_site_here(checking->sites);
  g_autofree char *message = g_strdup_printf(
      "The host touches byte %td of the allocation made at %s, which is device memory.",
      address - allocation->range.start, checking_allocation_site(checking, allocation->range.start)->text);
  g_autofree char *action = g_strdup_printf("the host reads or writes it at %s", site->text);
  Finding finding = {FINDING_DEVICE_POINTER, SEVERITY_ERROR, message, .count = 1};
  finding.advice =
      "Copy the data with cudaMemcpy, or allocate it with cudaMallocManaged. With a real GPU this crashes.";
  finding.party = checking_host_party(site, action);
  checking_report(checking, &finding, false);
}

// Runs in the signal handler, but the fault is the program's own, so it holds no lock of ours or of malloc's.
static bool take_fault(const void *address) {
  static _Thread_local uint64_t retried; // the hiding after which this thread last tried again
  Checking *checking = runtime_get()->checking;
  if (!range_holds(arena_range(checking->runtime->arena), address, 1)) return false;
  checking_lock(checking);
  const bool is_ours = retried != checking->hidings;
  retried = checking->hidings;
  checking_reveal_memory(checking);
  Allocation found;
  if (is_ours && memory_find(checking->runtime->memory, address, &found) && found.kind == MEMORY_DEVICE &&
      !found.released)
    report_touch(checking, &found, address);
  checking_unlock(checking);
  return is_ours;
}

// AMD's GPUs commonly map their memory into the host.
void checking_hide_memory(Checking *checking, const CallSite *site) {
  const guint hidings = GPOINTER_TO_UINT(g_hash_table_lookup(checking->hidings_by_site, site));
  if (checking->runtime->amd || hidings == HIDINGS_FOR_EACH_SITE) return;
  g_hash_table_insert(checking->hidings_by_site, (void *)site, GUINT_TO_POINTER(hidings + 1));
  checking->hidden = true;
  checking->hidings++;
  guard_offer_faults(take_fault);
  memory_set_accessible(checking->runtime->memory, false);
}
