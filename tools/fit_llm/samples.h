// Measurements of language models, read from a table whose columns docs/roofline.md lists.
#pragma once

#include "model/llm_calibration.h"

typedef enum Phase {
  PHASE_PREFILL,      // llama-bench: one prompt
  PHASE_DECODE,       // llama-bench: one sequence, from an empty context
  PHASE_SERVE_DECODE, // a server under a steady number of requests
  PHASE_END_TO_END,   // one batch, from its prompts to its last token
  PHASE_FIRST_TOKEN,  // a lightly loaded server: a prompt's tokens over the wait for the first of the output
  PHASE_COUNT,
} Phase;

typedef struct Sample {
  const Device *device;
  LlmQuestion question;
  LlmFamily family;
  Phase phase;
  double tok_s;
  bool flagged; // scored, but never fitted
} Sample;

typedef struct Samples {
  GArray *rows;        // of Sample
  GHashTable *devices; // name -> Device
} Samples;

bool samples_read(const char *path, Samples *samples, GError **error);
void samples_clear(Samples *samples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

// The predicted counterpart of sample->tok_s. `answer` may be NULL.
double sample_predict(const Sample *sample, const LlmCalibration *calibration, LlmAnswer *answer);
