// Loads object code into this process, and knows the processor and maths library that it is for.
#pragma once

#include "simt/target.h"

typedef struct Jit Jit;

// `cpu` is NULL for this machine's own.
Jit *jit_new(const char *cpu, GError **error);
void jit_free(Jit *jit);

const Target *jit_target(const Jit *jit);
void *jit_load(Jit *jit, GBytes *object, const char *symbol, GError **error);
void *jit_math_function(Jit *jit, const char *name);
