#include "runtime/heap.h"

#include <string.h>

enum {
  LARGEST_SLOT_BYTES = 512 << 10,
  SLAB_BYTES = 1792 << 10, // too small for huge pages, so that a slab costs only what is touched
  CLASSES_PER_OCTAVE = 4,  // at most a quarter of a slot is wasted
  CLASS_COUNT = 20 * CLASSES_PER_OCTAVE,
  // Freed regions that keep their pages, because programs allocate in loops and a page fault costs more than its bytes.
  SPARE_BYTES = 32 << 20,
  SPARE_SCRATCH_BYTES = 128 << 20, // mostly stacks that are never touched
  STAGGER_BYTES = 512,
  WIDEST_GAP_BYTES = 64 << 10,
  QUARANTINE_BYTES = 64 << 20,
};

// A large allocation is a slab with one slot and no class.
typedef struct Slab {
  Range range;
  size_t slot_bytes;
  unsigned used;
  size_t fresh_bytes; // nothing beyond this has been handed out
  GPtrArray *freed;   // slots to use again; NULL for a large allocation
  GQueue *list;       // where the slab stands while it has room
  GList link;
} Slab;

struct Heap {
  Arena *arena;
  HeapOptions options;
  GMutex lock;
  GTree *slabs;
  GQueue with_room[CLASS_COUNT];
  GQueue spare; // large slabs, the latest first
  size_t spare_bytes;
  unsigned stagger;
  bool guarded;
  GQueue quarantine; // freed addresses, the oldest first
  size_t quarantine_bytes;
};

Heap *heap_new(Arena *arena, HeapOptions options) {
  Heap *heap = g_new0(Heap, 1);
  heap->arena = arena;
  heap->options = options;
  heap->slabs = ranges_new();
  g_mutex_init(&heap->lock);
  return heap;
}

static Slab *slab_new(Heap *heap, size_t bytes, size_t offset) {
  char *start = bytes <= G_MAXSSIZE ? arena_map(heap->arena, offset + bytes) : NULL;
  if (!start) return NULL;
  Slab *slab = g_new0(Slab, 1);
  slab->range = (Range){start + offset, bytes};
  slab->link.data = slab;
  ranges_add(heap->slabs, &slab->range);
  return slab;
}

static void slab_free(Heap *heap, Slab *slab) {
  ranges_remove(heap->slabs, &slab->range);
  arena_unmap(heap->arena, slab->range.start);
  if (slab->freed) g_ptr_array_unref(slab->freed);
  g_free(slab);
}

void heap_free(Heap *heap) {
  for (GTreeNode *node; (node = g_tree_node_first(heap->slabs));) slab_free(heap, g_tree_node_value(node));
  g_tree_unref(heap->slabs);
  g_queue_clear(&heap->quarantine);
  g_mutex_clear(&heap->lock);
  g_free(heap);
}

void heap_guard(Heap *heap) {
  heap->guarded = true;
}

void heap_set_accessible(Heap *heap, bool accessible) {
  g_mutex_lock(&heap->lock);
  for (GTreeNode *node = g_tree_node_first(heap->slabs); node; node = g_tree_node_next(node)) {
    const Slab *slab = g_tree_node_value(node);
    arena_set_accessible(slab->range.start, slab->range.bytes, accessible);
  }
  g_mutex_unlock(&heap->lock);
}

static bool has_room(const Slab *slab) {
  return slab->freed->len || slab->fresh_bytes + slab->slot_bytes <= slab->range.bytes;
}

static unsigned size_class(size_t bytes, size_t alignment, size_t *slot_bytes) {
  size_t units = round_up(bytes, alignment) / alignment;
  unsigned shift = units > 2 * (size_t)CLASSES_PER_OCTAVE ? g_bit_storage(units - 1) - 3 : 0;
  size_t steps = ((units - 1) >> shift) + 1;
  *slot_bytes = (steps << shift) * alignment;
  return shift * CLASSES_PER_OCTAVE + (unsigned)steps - 1;
}

static void *allocate_small(Heap *heap, size_t bytes) {
  size_t slot_bytes = 0;
  GQueue *list = &heap->with_room[size_class(bytes, heap->options.alignment, &slot_bytes)];
  Slab *slab = g_queue_peek_head(list);
  if (!slab) {
    if (!(slab = slab_new(heap, SLAB_BYTES, 0))) return NULL;
    slab->slot_bytes = slot_bytes;
    slab->freed = g_ptr_array_new();
    slab->list = list;
    g_queue_push_head_link(list, &slab->link);
  }
  char *slot = slab->range.start + slab->fresh_bytes;
  if (slab->freed->len) {
    slot = g_ptr_array_steal_index_fast(slab->freed, slab->freed->len - 1);
    if (!heap->options.scratch) memset(slot, 0, slot_bytes);
  } else {
    slab->fresh_bytes += slot_bytes;
  }
  slab->used++;
  if (!has_room(slab)) g_queue_unlink(list, &slab->link);
  return slot;
}

static void *take_spare(Heap *heap, size_t bytes) {
  for (GList *link = heap->spare.head; link; link = link->next) {
    const Range range = ((const Slab *)link->data)->range;
    if (range.bytes < bytes || range.bytes / 2 > bytes) continue;
    if (!heap->options.scratch) {
      if (!arena_set_accessible(range.start, range.bytes, true)) return NULL;
      memset(range.start, 0, bytes);
    }
    g_queue_unlink(&heap->spare, link);
    heap->spare_bytes -= range.bytes;
    return range.start;
  }
  return NULL;
}

static void *allocate_large(Heap *heap, size_t bytes) {
  void *spare = take_spare(heap, bytes);
  if (spare) return spare;
  // The arena staggers pages; this staggers the place in a page, which decides the set of the first-level cache.
  size_t offset = heap->stagger++ * MAX(heap->options.alignment, STAGGER_BYTES) % ARENA_ALIGNMENT;
  const Slab *slab = slab_new(heap, bytes, offset);
  return slab ? slab->range.start : NULL;
}

void *heap_allocate(Heap *heap, size_t bytes) {
  if (heap->guarded && bytes <= G_MAXSSIZE) bytes += CLAMP(bytes, 2 * heap->options.alignment, WIDEST_GAP_BYTES);
  g_mutex_lock(&heap->lock);
  void *address = bytes <= LARGEST_SLOT_BYTES ? allocate_small(heap, MAX(bytes, 1)) : allocate_large(heap, bytes);
  g_mutex_unlock(&heap->lock);
  return address;
}

static void release_small(Heap *heap, Slab *slab, void *slot) {
  if (!has_room(slab)) g_queue_push_head_link(slab->list, &slab->link);
  g_ptr_array_add(slab->freed, slot);
  if (--slab->used || slab->list->length == 1) return;
  g_queue_unlink(slab->list, &slab->link);
  slab_free(heap, slab);
}

static void release_large(Heap *heap, Slab *slab) {
  const size_t most_bytes = heap->options.scratch ? SPARE_SCRATCH_BYTES : SPARE_BYTES;
  if (slab->range.bytes > most_bytes ||
      (!heap->options.scratch && !arena_set_accessible(slab->range.start, slab->range.bytes, false))) {
    slab_free(heap, slab);
    return;
  }
  g_queue_push_head_link(&heap->spare, &slab->link);
  heap->spare_bytes += slab->range.bytes;
  while (heap->spare_bytes > most_bytes) {
    Slab *oldest = g_queue_pop_tail_link(&heap->spare)->data;
    heap->spare_bytes -= oldest->range.bytes;
    slab_free(heap, oldest);
  }
}

// A large allocation is unmapped, which keeps its addresses out of use. Small ones wait their turn.
static void release_guarded(Heap *heap, Slab *slab, void *address) {
  if (!slab->freed) {
    slab_free(heap, slab);
    return;
  }
  g_queue_push_tail(&heap->quarantine, address);
  heap->quarantine_bytes += slab->slot_bytes;
  while (heap->quarantine_bytes > QUARANTINE_BYTES) {
    void *oldest = g_queue_pop_head(&heap->quarantine);
    slab = ranges_find(heap->slabs, oldest);
    heap->quarantine_bytes -= slab->slot_bytes;
    release_small(heap, slab, oldest);
  }
}

void heap_release(Heap *heap, void *address) {
  g_mutex_lock(&heap->lock);
  Slab *slab = ranges_find(heap->slabs, address);
  if (heap->guarded)
    release_guarded(heap, slab, address);
  else if (slab->freed)
    release_small(heap, slab, address);
  else
    release_large(heap, slab);
  g_mutex_unlock(&heap->lock);
}
