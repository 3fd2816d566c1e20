// The insides of a program: its modules, their symbols and their kernels.
//
// Each module keeps its own definitions, as separately compiled CUDA files do, so a symbol's full name is
// "MODULE_INDEX.NAME". Only declarations, and variables that C++ merges, resolve to another module.
#pragma once

#include "simt/ir.h"
#include "simt/simt.h"

typedef struct Jit Jit;

struct SimtProgram {
  SimtOptions options;
  GStringChunk *strings;
  GMutex lock;
  GPtrArray *modules;    // SimtModule
  guint read_count;      // the modules before this one are parsed and their variables placed
  Ir ir;                 // holds the parsed modules' context
  GHashTable *exports;   // name -> first definition with external linkage
  GHashTable *variables; // full name -> SimtVariable
  Jit *jit;
};

struct SimtModule {
  SimtProgram *program;
  unsigned index;
  GBytes *bitcode;
  char *digest;
  LLVMModuleRef parsed; // only looked at; each compilation reads the bitcode again
  GHashTable *bound;    // name -> address of a managed variable
  GHashTable *kernels;  // name -> SimtKernel
};

struct SimtKernel {
  SimtModule *module;
  Value function; // in the parsed module
  SimtKernelInfo info;
  GPtrArray *reached; // the definitions it may use, itself first
  GPtrArray *pointed; // of those, the functions that a call through a pointer may reach
  GPtrArray *codes;   // SimtCode
};

// NULL with an error if the bitcode is bad. A lazy module reads function bodies only when the linker wants them.
LLVMModuleRef module_parse(const SimtModule *module, LLVMContextRef context, bool lazy, GError **error);

// For a function or variable of a parsed module.
SimtModule *program_owner(const SimtProgram *program, Value symbol);
Value program_resolve(const SimtProgram *program, Value symbol); // its definition, or itself if there is none
char *program_full_name(const SimtProgram *program, Value symbol);
const char *program_short_name(const char *full_name);

// What a pointer to the function holds on the device: a number that is no valid address.
uint64_t program_function_address(const char *full_name);

bool symbol_is_shared(Value symbol);
bool symbol_is_bookkeeping(Value variable); // llvm.used, annotations and the like

// variables.c
bool variables_place(SimtModule *module, GError **error);
bool variables_initialise(SimtModule *module, GError **error);

// kernel.c
bool symbol_is_kernel(Value function);
SimtKernel *kernel_new(SimtModule *module, Value function);
void kernel_free(SimtKernel *kernel);
// Fills the empty module of `ir` with what the kernel reaches, under full names.
bool kernel_link(const SimtKernel *kernel, Ir *ir, GError **error);
