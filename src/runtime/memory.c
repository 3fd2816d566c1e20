#include "runtime/memory.h"

#include "runtime/checking.h"
#include "runtime/heap.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 512 };

struct Memory {
  Arena *arena;
  Heap *heap;
  Heap *device_heap; // the same as `heap`, unless the memory is watched
  Heap *variables;   // apart from the program's arrays, whose overruns should not reach strings and virtual tables
  size_t capacity_bytes;
  GMutex lock;
  GTree *allocations;
  size_t used_bytes[SETTINGS_MOST_DEVICES];
  atomic_uint removals;
  Checking *checking;
};

Memory *memory_new(Arena *arena, size_t capacity_bytes) {
  Memory *memory = g_new0(Memory, 1);
  memory->arena = arena;
  memory->heap = memory->device_heap = heap_new(arena, (HeapOptions){.alignment = ALIGNMENT});
  memory->variables = heap_new(arena, (HeapOptions){.alignment = ALIGNMENT});
  memory->capacity_bytes = capacity_bytes;
  memory->allocations = ranges_new();
  g_mutex_init(&memory->lock);
  return memory;
}

void memory_watch(Memory *memory, Checking *checking) {
  memory->checking = checking;
  heap_guard(memory->heap);
  heap_guard(memory->variables);
  heap_guard(memory->device_heap = heap_new(memory->arena, (HeapOptions){.alignment = ALIGNMENT}));
}

void memory_set_accessible(Memory *memory, bool accessible) {
  heap_set_accessible(memory->device_heap, accessible);
}

static Heap *heap_for(const Memory *memory, MemoryKind kind) {
  if (kind == MEMORY_VARIABLE) return memory->variables;
  return kind == MEMORY_DEVICE ? memory->device_heap : memory->heap;
}

static void begin_change(Memory *memory) {
  checking_lock(memory->checking);
  g_mutex_lock(&memory->lock);
}

static void end_change(Memory *memory) {
  g_mutex_unlock(&memory->lock);
  checking_unlock(memory->checking);
}

MemoryPool *memory_pool_new(int device, size_t cap_bytes) {
  MemoryPool *pool = g_atomic_rc_box_new0(MemoryPool);
  pool->device = device;
  pool->cap_bytes = cap_bytes;
  for (size_t i = 0; i < G_N_ELEMENTS(pool->reuse); i++) pool->reuse[i] = 1;
  return pool;
}

void memory_pool_unref(MemoryPool *pool) {
  g_atomic_rc_box_release(pool);
}

// Managed memory may exceed the device's, and pinned memory is the host's.
static size_t device_bytes(const Allocation *allocation) {
  bool counts = allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_INTERNAL;
  return counts ? round_up(allocation->range.bytes, ALIGNMENT) : 0;
}

static bool fits(const Memory *memory, const Allocation *wanted) {
  const MemoryPool *pool = wanted->pool;
  if (wanted->range.bytes > G_MAXSSIZE) return false;
  if (pool && pool->cap_bytes && pool->used_bytes + wanted->range.bytes > pool->cap_bytes) return false;
  return device_bytes(wanted) <= memory->capacity_bytes - memory->used_bytes[wanted->device];
}

static void enter(Memory *memory, const Allocation *allocation) {
  ranges_add(memory->allocations, g_memdup2(allocation, sizeof *allocation));
  memory->used_bytes[allocation->device] += device_bytes(allocation);
  checking_add_allocation(memory->checking, allocation);
  MemoryPool *pool = allocation->pool;
  if (!pool) return;
  g_atomic_rc_box_acquire(pool);
  uint64_t used = pool->used_bytes += allocation->range.bytes;
  if (used > pool->used_high_bytes) pool->used_high_bytes = used;
  if (used > pool->reserved_high_bytes) pool->reserved_high_bytes = used;
}

void *memory_allocate(Memory *memory, Allocation wanted) {
  Heap *heap = heap_for(memory, wanted.kind);
  begin_change(memory);
  if (wanted.kind == MEMORY_DEVICE) checking_reveal_memory(memory->checking); // the heap clears what it uses again
  wanted.range.start = fits(memory, &wanted) ? heap_allocate(heap, wanted.range.bytes) : NULL;
  if (wanted.range.start) enter(memory, &wanted);
  end_change(memory);
  return wanted.range.start;
}

bool memory_register(Memory *memory, Allocation range) {
  begin_change(memory);
  bool is_new = !ranges_overlap(memory->allocations, range.range);
  if (is_new) enter(memory, &range);
  end_change(memory);
  return is_new;
}

static void release(Memory *memory, Allocation *allocation) {
  if (!allocation->released) checking_free_memory(memory->checking, allocation->range.start);
  allocation->released = true;
  if (allocation->graphs) return;
  ranges_remove(memory->allocations, &allocation->range);
  memory->removals++;
  memory->used_bytes[allocation->device] -= device_bytes(allocation);
  if (allocation->kind < MEMORY_VARIABLE) heap_release(heap_for(memory, allocation->kind), allocation->range.start);
  if (allocation->pool) {
    allocation->pool->used_bytes -= allocation->range.bytes;
    memory_pool_unref(allocation->pool);
  }
  g_free(allocation);
}

static void change(Memory *memory, const void *start, void (*how)(Memory *memory, Allocation *allocation)) {
  begin_change(memory);
  Allocation *allocation = g_tree_lookup(memory->allocations, start);
  if (allocation) how(memory, allocation);
  end_change(memory);
}

void memory_release(Memory *memory, const void *start) {
  change(memory, start, release);
}

static void hold(G_GNUC_UNUSED Memory *memory, Allocation *allocation) {
  allocation->graphs++;
}

static void drop(Memory *memory, Allocation *allocation) {
  if (allocation->graphs) allocation->graphs--;
  if (allocation->released) release(memory, allocation);
}

static void revive(Memory *memory, Allocation *allocation) {
  checking_add_allocation(memory->checking, allocation);
  allocation->released = false;
}

void memory_hold_for_graph(Memory *memory, const void *start) {
  change(memory, start, hold);
}

void memory_drop_for_graph(Memory *memory, const void *start) {
  change(memory, start, drop);
}

void memory_revive(Memory *memory, const void *start) {
  change(memory, start, revive);
}

void memory_release_device(Memory *memory, int device) {
  g_autoptr(GPtrArray) doomed = g_ptr_array_new();
  begin_change(memory);
  for (GTreeNode *node = g_tree_node_first(memory->allocations); node; node = g_tree_node_next(node)) {
    Allocation *allocation = g_tree_node_value(node);
    bool is_variable = allocation->kind == MEMORY_VARIABLE || allocation->kind == MEMORY_MANAGED_VARIABLE;
    if (allocation->device == device && !is_variable) g_ptr_array_add(doomed, allocation);
  }
  for (guint i = 0; i < doomed->len; i++) release(memory, doomed->pdata[i]);
  end_change(memory);
}

bool memory_find(Memory *memory, const void *address, Allocation *found) {
  g_mutex_lock(&memory->lock);
  const Allocation *allocation = ranges_find(memory->allocations, address);
  if (allocation) *found = *allocation;
  g_mutex_unlock(&memory->lock);
  return allocation;
}

bool memory_covers(Memory *memory, const void *address, size_t bytes) {
  Allocation found;
  return memory_find(memory, address, &found) && range_holds(found.range, address, bytes);
}

bool memory_is_mapped(Memory *memory, const void *address, size_t bytes) {
  // A kernel's inner loop alternates between a few arrays.
  static _Thread_local struct {
    Range ranges[4];
    unsigned next, removals;
  } recent;
  unsigned removals = memory->removals;
  if (recent.removals != removals) recent = (__typeof__(recent)){.removals = removals};
  for (size_t i = 0; i < G_N_ELEMENTS(recent.ranges); i++)
    if (range_holds(recent.ranges[i], address, bytes)) return true;

  Allocation found;
  if (!memory_find(memory, address, &found)) return false;
  recent.ranges[recent.next++ % G_N_ELEMENTS(recent.ranges)] = found.range;
  return range_holds(found.range, address, bytes);
}

bool memory_exists(Range range) {
  size_t lead = (uintptr_t)range.start % (size_t)getpagesize();
  return msync(range.start - lead, lead + range.bytes, MS_ASYNC) == 0; // which only checks the mapping
}

size_t memory_free_bytes(Memory *memory, int device) {
  g_mutex_lock(&memory->lock);
  size_t bytes = memory->capacity_bytes - memory->used_bytes[device];
  g_mutex_unlock(&memory->lock);
  return bytes;
}
