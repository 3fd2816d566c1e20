// The address space of all device memory: one reservation that faults wherever nothing is mapped, between guards so
// wide that no 32-bit index reaches the host's memory from it. Any thread may call these functions.
#pragma once

#include "base/error.h"
#include "runtime/ranges.h"

typedef struct Arena Arena;

enum { ARENA_ALIGNMENT = 4096 };

Arena *arena_new(GError **error);
void arena_free(Arena *arena);

// Without the guards.
Range arena_range(const Arena *arena);

// Zeroed memory, aligned to ARENA_ALIGNMENT, that takes no room until it is touched. NULL when the system refuses.
void *arena_map(Arena *arena, size_t bytes);
// Gives the memory back to the system. Its addresses fault, and are not used again for as long as possible.
void arena_unmap(Arena *arena, void *address);
// Makes a whole mapping fault, or work again, and keeps its pages. False if the system refuses.
bool arena_set_accessible(void *address, size_t bytes, bool accessible);
