#include "job/guesses.h"

static bool is_among(GHashTable *sites, const FindingParty *party) {
  g_autofree char *site = party->file ? launch_plan_site(party->file, party->line) : NULL;
  return site && g_hash_table_contains(sites, site);
}

static bool both_among(GHashTable *sites, const Finding *finding) {
  return is_among(sites, &finding->party) && (!finding->other.action || is_among(sites, &finding->other));
}

bool guesses_may_explain(const LaunchPlan *plan, const Finding *finding) {
  if (!plan || !plan->inferred) return false;
  switch (finding->kind) {
  case FINDING_RACE:
  case FINDING_MISALIGNED: return !both_among(plan->firm_accesses, finding);
  case FINDING_BARRIER_DIVERGENCE:
  case FINDING_SYNC_MASK:
  case FINDING_DEADLOCK: return !both_among(plan->firm_waits, finding);
  default: return true;
  }
}
