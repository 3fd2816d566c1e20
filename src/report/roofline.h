// The reports of `gputwin roofline`. The caller frees what comes back.
#pragma once

#include "model/llm.h"

typedef struct RooflineReport {
  const LlmAnswer *answers; // to one question, on at least one device
  unsigned answer_count;
  bool compares;           // a table of devices, even if it has one row
  char *const *left_out;   // why each device without an answer has none; ends with NULL; may be NULL
  const char *description; // of the contract; may be NULL
} RooflineReport;

char *report_roofline_text(const RooflineReport *report);
json_t *report_roofline_json(const RooflineReport *report);
char *report_roofline_svg(const RooflineReport *report);

// A number short enough to live in the expression that makes it.
typedef struct ShortText {
  char text[48];
} ShortText;

// "8.03B"
ShortText roofline_params_text(double params);
