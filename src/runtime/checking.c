#include "runtime/checking_state.h"

#include <unistd.h>

static _Thread_local unsigned lock_depth;

static void take_finding(void *context, const Finding *finding) {
  checking_report(context, finding, false);
}

Checking *checking_new(Runtime *runtime) {
  Checking *checking = g_new0(Checking, 1);
  checking->runtime = runtime;
  checking->process = getpid();
  checking->order = order_new((unsigned)runtime->gpu_count);
  checking->sites = call_sites_new(runtime->settings.cccl_directory);
  g_mutex_init(&checking->gate);
  g_cond_init(&checking->turn_changed);
  checking->checker = checker_new(runtime->limits.lanes, runtime->limits.independent_lanes, take_finding, checking);
  checking->owned = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  checking->hidings_by_site = g_hash_table_new(NULL, NULL);
  return checking;
}

// By tickets: with a plain mutex, a kernel that polls for the host's next copy could keep that copy out for ever.
void checking_lock(Checking *checking) {
  if (!checking || lock_depth++) return;
  g_mutex_lock(&checking->gate);
  const uint64_t ticket = checking->next_ticket++;
  while (checking->serving != ticket) g_cond_wait(&checking->turn_changed, &checking->gate);
  g_mutex_unlock(&checking->gate);
}

void checking_unlock(Checking *checking) {
  if (!checking || --lock_depth) return;
  g_mutex_lock(&checking->gate);
  if (++checking->serving != checking->next_ticket) g_cond_broadcast(&checking->turn_changed);
  g_mutex_unlock(&checking->gate);
}

FindingParty checking_host_party(const CallSite *site, const char *action) {
  return (FindingParty){.file = site->file, .line = CALL_SITE_LINE, .action = action};
}

// The strings go to `kept`.
static void resolve_party(Checking *checking, FindingParty *party, GPtrArray *kept) {
  call_sites_place(checking->sites, party);
  if (party->file) g_ptr_array_add(kept, (char *)(party->file = g_canonicalize_filename(party->file, NULL)));
  g_ptr_array_add(kept, (char *)(party->action = call_sites_expand(checking->sites, party->action)));
}

void checking_report(Checking *checking, const Finding *finding, bool withdraw) {
  g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *message = call_sites_expand(checking->sites, finding->message);
  g_autofree char *advice = call_sites_expand(checking->sites, finding->advice);
  Finding resolved = *finding;
  resolved.message = message;
  resolved.advice = advice;
  resolve_party(checking, &resolved.party, kept);
  resolve_party(checking, &resolved.other, kept);
  (withdraw ? record_withdraw_finding : record_finding)(checking->runtime->record, &resolved);
}
