// An allocator over the arena. Small requests share slabs; a large one gets a region of its own. The bookkeeping is in
// host memory, where no kernel can damage it. Any thread may call these functions.
#pragma once

#include "runtime/arena.h"

typedef struct Heap Heap;

typedef struct HeapOptions {
  size_t alignment; // a power of two, at most ARENA_ALIGNMENT
  // For memory that is freed and wanted again at every launch: it is neither zeroed nor made to fault.
  bool scratch;
} HeapOptions;

Heap *heap_new(Arena *arena, HeapOptions options);
// Gives back everything that was allocated.
void heap_free(Heap *heap);
// For the checker: from now on a gap follows each allocation, and freed addresses are not soon used again.
void heap_guard(Heap *heap);
// Makes all of a guarded heap fault, or work again.
void heap_set_accessible(Heap *heap, bool accessible);

// Zeroed, unless it is scratch. NULL when there is no room.
void *heap_allocate(Heap *heap, size_t bytes);
void heap_release(Heap *heap, void *address);
