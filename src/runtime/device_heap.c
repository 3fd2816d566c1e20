#include "runtime/device_heap.h"

#include "runtime/heap.h"

enum { ALIGNMENT = 16 };

struct DeviceHeap {
  Arena *arena;
  bool guarded;
  GMutex lock;
  Heap *heap;
  GHashTable *sizes; // by address
  size_t used_bytes;
};

DeviceHeap *device_heap_new(Arena *arena, bool guarded) {
  DeviceHeap *heap = g_new0(DeviceHeap, 1);
  heap->arena = arena;
  heap->guarded = guarded;
  heap->sizes = g_hash_table_new(NULL, NULL);
  g_mutex_init(&heap->lock);
  device_heap_reset(heap);
  return heap;
}

void device_heap_reset(DeviceHeap *heap) {
  g_mutex_lock(&heap->lock);
  if (heap->heap) heap_free(heap->heap);
  heap->heap = heap_new(heap->arena, (HeapOptions){.alignment = ALIGNMENT});
  if (heap->guarded) heap_guard(heap->heap);
  g_hash_table_remove_all(heap->sizes);
  heap->used_bytes = 0;
  g_mutex_unlock(&heap->lock);
}

void *device_heap_allocate(DeviceHeap *heap, size_t bytes, size_t limit_bytes) {
  if (bytes > limit_bytes) return NULL;
  bytes = round_up(MAX(bytes, 1), ALIGNMENT);
  g_mutex_lock(&heap->lock);
  void *address = heap->used_bytes + bytes <= limit_bytes ? heap_allocate(heap->heap, bytes) : NULL;
  if (address) {
    g_hash_table_insert(heap->sizes, address, GSIZE_TO_POINTER(bytes));
    heap->used_bytes += bytes;
  }
  g_mutex_unlock(&heap->lock);
  return address;
}

bool device_heap_release(DeviceHeap *heap, void *address) {
  void *bytes = NULL;
  g_mutex_lock(&heap->lock);
  bool live = g_hash_table_steal_extended(heap->sizes, address, NULL, &bytes);
  if (live) heap_release(heap->heap, address);
  heap->used_bytes -= GPOINTER_TO_SIZE(bytes);
  g_mutex_unlock(&heap->lock);
  return live;
}
