// What the files that build a program of bare kernels share.
#pragma once

#include "base/words.h"
#include "launch/launch.h"
#include "launch/line.h"

typedef struct Bare {
  Build *build;
  const LaunchOptions *options;
  BuildInput *home; // the source that the main function goes into
  Source *source;   // its text
  Source *expanded; // the same after preprocessing, once bare_expanded() has been called
  GPtrArray *lines; // LaunchLine
  LaunchPlan *plan;
} Bare;

static inline BuildInput *bare_input(const Bare *bare, guint index) {
  return &g_array_index(bare->build->inputs, BuildInput, index);
}

static inline bool is_gpu_source(const BuildInput *input) {
  return input->language == LANGUAGE_CUDA || input->language == LANGUAGE_HIP;
}

// bare.c

const Source *bare_expanded(Bare *bare, GError **error);
// Compiles the build with `epilogue`, which it takes, after the home source. The log holds only this attempt.
bool bare_compile(Bare *bare, char *epilogue, GError **error);

// main_function.c

// The code that runs these LaunchLines. Fails if saving their buffers would overwrite a file that they load.
char *main_function_write(Bare *bare, const GPtrArray *lines, GError **error);

// inference.c

// Replaces the lines, which are bare names or none at all, by inferred ones, and compiles them.
bool inference_compile(Bare *bare, GError **error);
