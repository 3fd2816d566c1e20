// The stand-in for nvcc and hipcc: their command lines, and the outputs that those ask for.
#pragma once

#include "compile/build.h"

typedef enum CcAction {
  CC_LINK,
  CC_COMPILE,
  CC_PREPROCESS,
  CC_LIST_DEPENDENCIES,
  CC_DEVICE_LINK,
  CC_ARCHIVE,
  CC_VERSION, // this and the rest only print
  CC_HELP,
  CC_LIST_ARCHITECTURES,
  CC_LIST_CODES,
} CcAction;

typedef struct CcRequest {
  Build *build;
  CcAction action;
  Language language; // from -x
  char *output, *output_directory;
  bool write_rule, rule_omits_system_headers, rule_has_phony_targets; // a make rule of the dependencies
  char *rule_file, *rule_target;
  bool forward_unknown; // unknown options go to the host compiler
  bool dry_run;
} CcRequest;

CcRequest cc_request_new(void);
void cc_request_clear(CcRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CcRequest, cc_request_clear)

// `arguments` ends with NULL and lacks the program's name.
bool cc_parse(CcRequest *request, const char *const *arguments, GError **error);

// Takes the options that describe a build, for a command with options of its own. The other words of argv go to `rest`.
bool cc_take_build_options(CcRequest *request, int argc, char **argv, GPtrArray *rest, GError **error);

// Does what was asked. Text for standard output is appended to `printed`, and messages to the build's log.
bool cc_execute(CcRequest *request, const char *gpu, GString *printed, GError **error);
