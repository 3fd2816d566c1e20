// Which line of the program called the runtime. Noting a call only keeps its return addresses; llvm-symbolizer turns
// them into a line when a finding needs one, so a program without findings never waits for that. Until then a token
// stands in for the line. Any thread may call these functions.
#pragma once

#include "record/finding.h"

typedef struct CallSites CallSites;

// It lasts as long as the process.
typedef struct CallSite {
  const char *file; // the token, whose line is CALL_SITE_LINE
  const char *text; // "file:line" of those
} CallSite;

enum { CALL_SITE_LINE = 1 };

// Code in `library_directory`, which may be NULL, counts as not the user's, like the system's and our own.
CallSites *call_sites_new(const char *library_directory);

const CallSite *call_site_here(CallSites *sites);

// These put the real line in the place of a token. The caller frees the text, which may be NULL.
char *call_sites_expand(CallSites *sites, const char *text);
void call_sites_place(CallSites *sites, FindingParty *party);
