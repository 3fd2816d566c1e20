// A kernel compiled for one variant: the object code, what it needs, and the form in which the cache keeps both.
#pragma once

#include "simt/abi.h"
#include "simt/simt.h"

// The first letter of an import's name.
typedef enum ImportKind {
  IMPORT_VARIABLE = 'v', // by full name
  IMPORT_HOST = 'h',     // the runtime's
  IMPORT_HELPER = 'e',   // from helpers.c
  IMPORT_MATH = 'm',     // SLEEF's
} ImportKind;

struct SimtCode {
  const SimtKernel *kernel;
  SimtVariant variant;
  SimtCodeInfo info;
  uint32_t frame_bytes;    // for each warp
  uint32_t shared_bytes;   // before the dynamic part
  uint32_t private_warps;  // warps that need private memory at the same time
  GArray *pointer_offsets; // uint32_t
  GPtrArray *import_names; // char *
  GPtrArray *sites;        // on the general tier, "file:line" for each block that begins with a stop
  // If observed: SimtSite, SimtSharedVariable and uint32_t, and the strings that they number.
  GArray *observed_sites, *shared_variables, *written_parameters;
  GPtrArray *names;
  SimtObservation observation;
  GArray *counted_sites, *counted_work, *counted_offsets; // if counted: SimtCountedSite, SimtWork and int64_t
  SimtCounting counting;
  GBytes *object;
  void **imports;
  CheckAddress check_address;
  void *entry; // RunBlock on the fast tier, StepWarp on the general one
};

SimtCode *code_new(const SimtKernel *kernel, const SimtVariant *variant);
void code_free(SimtCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtCode, code_free)

// The number of `name` among the code's names.
uint32_t code_name(SimtCode *code, const char *name);

// Runs the stages and fills `code`. The object exports one function, `symbol`.
bool code_compile(SimtCode *code, const char *symbol, GError **error);
