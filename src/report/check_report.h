// The reports of `gputwin check`. The caller frees each result.
#pragma once

#include "job/check_result.h"
#include "report/report.h"

enum { CHECK_REPORT_SCHEMA = 1 };

char *check_report_text(const CheckResult *result, bool color);
json_t *check_report_json(const CheckResult *result);
json_t *check_report_sarif(const CheckResult *result);

// Why the check does not cover a whole run; NULL when it does.
char *check_report_cause(const CheckResult *result);

// Such as "thread (3, 0, 0) of block (1, 0, 0) in kernel scale writes 4 bytes".
char *check_report_party(const FindingParty *party);
