// Faults, deadlocks and ignored errors of the API as findings.
#include "runtime/api.h"
#include "runtime/checking_state.h"

#include <string.h>

// The thread's latest failed call. It is in the record at once, since a crash often follows.
static _Thread_local struct {
  cudaError_t error; // cudaSuccess once the program has noticed it
  const CallSite *site;
} unnoticed;

void checking_fault(Checking *checking, cudaError_t error, FindingParty party, const char *message) {
  if (!checking) return;
  const Operation *operation = checking_running_operation();
  if (!party.file && operation) {
    party.file = operation->site->file;
    party.line = CALL_SITE_LINE;
  }
  Finding finding = {FINDING_FAULT, SEVERITY_ERROR, message, .party = party, .count = 1};
  finding.advice = "on a GPU this ends the kernel and fails every later call; find out why the thread gets here";
  if (error == cudaErrorIllegalAddress) {
    finding.kind = FINDING_OUT_OF_BOUNDS;
    finding.advice = "check that the pointer is to live device memory, and that the index or size fits it";
  }
  checking_report(checking, &finding, false);
}

void checking_deadlock(Checking *checking, FindingParty party, const SimtBlock *block, const char *message) {
  if (!checking) return;
  static const char PREFIX[] = "deadlock: "; // the kind says so
  g_autofree char *file = finding_split_site(simt_block_wait_site(block, party.thread), &party.line);
  party.file = file;
  party.action = "waits for ever";
  const Finding finding = {FINDING_DEADLOCK,
                           SEVERITY_ERROR,
                           message + (g_str_has_prefix(message, PREFIX) ? strlen(PREFIX) : 0),
                           "make sure that each thread that is waited for can run, and reaches the barrier, warp "
                           "operation or write that ends the wait",
                           party,
                           .count = 1};
  checking_report(checking, &finding, false);
}

static void report_api_error(Checking *checking, const char *cause, bool withdraw) {
  const char *name = api_error_name(unnoticed.error, checking->runtime->amd);
  g_autofree char *message = g_strdup_printf("a call fails with %s, and the program does not ask for the error%s%s",
                                             name, cause ? ": " : "", cause ? cause : "");
  g_autofree char *action = g_strdup_printf("the host calls at %s", unnoticed.site->text);
  const Finding finding = {FINDING_API_ERROR,
                           SEVERITY_WARNING,
                           message,
                           checking->runtime->amd
                               ? "test the result and print hipGetErrorString(); after a launch, or to clear an "
                                 "expected error, call hipGetLastError()"
                               : "test the result and print cudaGetErrorString(); after a launch, or to clear an "
                                 "expected error, call cudaGetLastError()",
                           checking_host_party(unnoticed.site, action),
                           .count = 1};
  checking_report(checking, &finding, withdraw);
}

void checking_api_error(Checking *checking, cudaError_t error, const char *cause) {
  if (!checking) return;
  for (int i = 0; i < checking->runtime->gpu_count; i++)
    if (error == checking->runtime->gpus[i].fault) return; // which is a finding already
  unnoticed.error = error;
  unnoticed.site = call_site_here(checking->sites);
  report_api_error(checking, cause, false);
}

void checking_error_noticed(Checking *checking, cudaError_t error) {
  if (!checking || !error || error != unnoticed.error) return;
  report_api_error(checking, NULL, true);
  unnoticed.error = cudaSuccess;
}
