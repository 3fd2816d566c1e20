// Every piece of memory that the API knows: what the program allocated or registered, and its modules' variables. Any
// thread may call these functions.
#pragma once

#include "base/settings.h"
#include "runtime/arena.h"

#include <stdint.h>

typedef struct Checking Checking;
typedef struct Memory Memory;

typedef enum MemoryKind {
  MEMORY_DEVICE,
  MEMORY_MANAGED,
  MEMORY_PINNED,
  MEMORY_INTERNAL, // arrays and texture objects
  MEMORY_VARIABLE,
  // These lie outside the arena.
  MEMORY_REGISTERED,
  MEMORY_MANAGED_VARIABLE,
} MemoryKind;

// Pools only count: their memory comes from the same heap as the rest, and goes back when it is freed.
typedef struct MemoryPool {
  int device;
  size_t cap_bytes; // 0 for none
  _Atomic uint64_t used_bytes, used_high_bytes, reserved_high_bytes;
  uint64_t release_threshold;
  int reuse[3];
  unsigned access[SETTINGS_MOST_DEVICES];
} MemoryPool;

typedef struct Allocation {
  Range range;
  MemoryKind kind;
  int device;
  unsigned flags;
  MemoryPool *pool; // may be NULL
  unsigned graphs;  // how many graph nodes allocate it; it keeps its address while there are any
  bool released;    // by the program, while a graph still holds it
} Allocation;

// `capacity_bytes` is each device's.
Memory *memory_new(Arena *arena, size_t capacity_bytes);
// Before the first allocation. Tells the checker of all that comes and goes.
void memory_watch(Memory *memory, Checking *checking);

// Makes all of MEMORY_DEVICE fault, or work again. Only after memory_watch().
void memory_set_accessible(Memory *memory, bool accessible);

// Counted references: an allocation holds one.
MemoryPool *memory_pool_new(int device, size_t cap_bytes);
void memory_pool_unref(MemoryPool *pool);

// Makes an allocation like `wanted`, whose start is ignored. It is zeroed. NULL if there is no room.
void *memory_allocate(Memory *memory, Allocation wanted);
// Enters host memory. False if any of it is known already.
bool memory_register(Memory *memory, Allocation range);
// Frees or unregisters the allocation that starts at `start`, if there is one.
void memory_release(Memory *memory, const void *start);
// Releases all but the variables.
void memory_release_device(Memory *memory, int device);

// A graph that allocates gets the same address at every launch, so the memory lasts while one holds it.
void memory_hold_for_graph(Memory *memory, const void *start);
void memory_drop_for_graph(Memory *memory, const void *start);
void memory_revive(Memory *memory, const void *start);

// Copies out the allocation that holds `address`.
bool memory_find(Memory *memory, const void *address, Allocation *found);
// Whether one allocation holds all the bytes.
bool memory_covers(Memory *memory, const void *address, size_t bytes);
// Whether a kernel may use these bytes of host memory. Quick when a thread asks about one range again and again.
bool memory_is_mapped(Memory *memory, const void *address, size_t bytes);

// Whether the process has all these addresses mapped.
bool memory_exists(Range range);

size_t memory_free_bytes(Memory *memory, int device);
