// Every option of nvcc and hipcc that gputwin knows, and what it does with each.
#pragma once

#include <stdbool.h>

typedef enum OptionForm {
  FORM_FLAG,   // -c
  FORM_VALUE,  // -arch X or -arch=X
  FORM_JOINED, // those, or -IX
  FORM_PREFIX, // any word that starts so
} OptionForm;

typedef enum OptionEffect {
  // These describe the build.
  EFFECT_NONE,       // it steers a real GPU's code generator, or asks for what is always so
  EFFECT_BOTH,       // the word goes to both passes
  EFFECT_HOST,       // ... to the host pass
  EFFECT_HOST_LINK,  // ... to the host pass and the linker
  EFFECT_LINK,       // ... to the linker
  EFFECT_BOTH_VALUE, // the first name and the value go to both passes
  EFFECT_DIRECTORY,
  EFFECT_DEFINE,
  EFFECT_LIBRARY,
  EFFECT_STANDARD,
  EFFECT_LANGUAGE,
  EFFECT_OPTIMIZE,
  EFFECT_HOST_OPTIONS,
  EFFECT_LINKER_OPTIONS,
  EFFECT_OPTIONS_FILE,
  EFFECT_RELOCATABLE,
  EFFECT_OPENMP,
  EFFECT_FUSE,
  EFFECT_DEFAULT_STREAM,
  EFFECT_AMD,
  EFFECT_WERROR,
  EFFECT_UNSUPPORTED,
  // These choose the output, so only `gputwin cc` takes them.
  EFFECT_ACTION,
  EFFECT_COMPILE_RELOCATABLE,
  EFFECT_SHARED,
  EFFECT_OUTPUT,
  EFFECT_OUTPUT_DIRECTORY,
  EFFECT_RULE,
  EFFECT_RULE_FILE,
  EFFECT_RULE_TARGET,
  EFFECT_RULE_PHONY,
  EFFECT_CCCL,
  EFFECT_FORWARD_UNKNOWN,
  EFFECT_VERBOSE,
  EFFECT_DRY_RUN,
} OptionEffect;

enum { RULE_ONLY = 1, RULE_WITHOUT_SYSTEM = 2 };

typedef struct Option {
  const char *names; // separated by spaces
  OptionForm form;
  OptionEffect effect;
  int detail; // a CcAction for EFFECT_ACTION; RULE_ bits for EFFECT_RULE
} Option;

// The option with the longest name that fits `word`, or NULL. `*value` is what the word holds of a value, or NULL.
const Option *option_find(const char *word, const char **value);
