// The profile as one HTML file: the page that web/ builds, with the JSON report inside it.
#pragma once

#include "base/error.h"
#include "report/report.h"

// The page without a report. Refuses by name in a build that lacks it, so ask before running the user's program.
// The caller frees it.
char *profile_html_template(GError **error);

// `template` filled with `report`, the object of docs/profile-json.md. The caller frees it.
char *profile_html(const char *template, const json_t *report, GError **error);
