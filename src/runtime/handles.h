// The live objects that the program holds handles to, so that a stale or made-up handle is an error and not a crash.
#pragma once

#include <stdbool.h>

typedef struct Handles Handles;

typedef enum HandleKind {
  HANDLE_STREAM = 1,
  HANDLE_EVENT,
  HANDLE_MEMORY_POOL,
  HANDLE_ARRAY,
  HANDLE_TEXTURE,
  HANDLE_GRAPH,
  HANDLE_GRAPH_NODE,
  HANDLE_GRAPH_EXEC,
  HANDLE_FIRST_OF_LIBRARIES,
} HandleKind;

Handles *handles_new(void);

// Each returns the object, or NULL if it is no live handle of that kind.
void *handles_add(Handles *handles, void *object, HandleKind kind);
void *handles_find(Handles *handles, const void *object, HandleKind kind);
void *handles_remove(Handles *handles, const void *object, HandleKind kind);
