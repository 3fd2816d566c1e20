// Faults, deadlocks and ignored errors of the API as findings.
#include "runtime/api.h"
#include "runtime/checking_state.h"

#include <string.h>

// The thread's latest failed call. It is in the record at once, since a crash often follows.
static _Thread_local struct {
  cudaError_t error; // cudaSuccess once the program has noticed it
  const CallSite *site;
} unnoticed;

// The runtime's messages are clauses, and a finding's are sentences.
static char *sentence_of(const char *clause) {
  static const char PREFIX[] = "deadlock: "; // the kind says so
  char *sentence = g_strconcat(clause + (g_str_has_prefix(clause, PREFIX) ? strlen(PREFIX) : 0), ".", NULL);
  *sentence = g_ascii_toupper(*sentence);
  return sentence;
}

void checking_fault(Checking *checking, cudaError_t error, FindingParty party, const char *message) {
  if (!checking) return;
  const Operation *operation = checking_running_operation();
  if (!party.file && operation) {
    party.file = operation->site->file;
    party.line = CALL_SITE_LINE;
  }
  g_autofree char *sentence = sentence_of(message);
  Finding finding = {FINDING_FAULT, SEVERITY_ERROR, sentence, .party = party, .count = 1};
  finding.advice = "Find out why a thread gets here. On a GPU this ends the kernel and fails every later call.";
  if (error == cudaErrorIllegalAddress) {
    finding.kind = FINDING_OUT_OF_BOUNDS;
    finding.advice = "Check that the pointer is to live device memory, and that the index or size fits it.";
  } else if (g_str_has_prefix(message, "the mask of a _sync function")) { // HIP traps (headers/gputwin/hip_warp.h)
    finding.kind = FINDING_SYNC_MASK;
    finding.advice = "Pass __activemask(), or a mask of 64 bits that names exactly the lanes that come here.";
  }
  checking_report(checking, &finding, false);
}

void checking_deadlock(Checking *checking, FindingParty party, const SimtBlock *block, const char *message) {
  if (!checking) return;
  g_autofree char *file = finding_split_site(simt_block_wait_site(block, party.thread), &party.line);
  g_autofree char *sentence = sentence_of(message);
  party.file = file;
  party.action = "waits for ever";
  Finding finding = {FINDING_DEADLOCK, SEVERITY_ERROR, sentence, .party = party, .count = 1};
  finding.advice = "Make sure that each thread that is waited for can run, and reaches what ends the wait.";
  checking_report(checking, &finding, false);
}

static void report_api_error(Checking *checking, const char *cause, bool withdraw) {
  const char *api = checking->runtime->amd ? "hip" : "cuda";
  g_autofree char *message =
      g_strdup_printf("A call fails with %s, and the program does not ask for the error%s%s.",
                      api_error_name(unnoticed.error, checking->runtime->amd), cause ? ": " : "", cause ? cause : "");
  g_autofree char *advice =
      g_strdup_printf("Test the result, and print %sGetErrorString(). After a launch, or to clear "
                      "an expected error, call %sGetLastError().",
                      api, api);
  g_autofree char *action = g_strdup_printf("the host calls at %s", unnoticed.site->text);
  Finding finding = {FINDING_API_ERROR, SEVERITY_WARNING, message, advice, .count = 1};
  finding.party = checking_host_party(unnoticed.site, action);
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
