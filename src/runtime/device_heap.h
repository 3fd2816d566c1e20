// What kernels get from malloc and new. Any thread may call these functions.
#pragma once

#include "runtime/arena.h"

typedef struct DeviceHeap DeviceHeap;

// `guarded` is as for heap_guard().
DeviceHeap *device_heap_new(Arena *arena, bool guarded);
void device_heap_reset(DeviceHeap *heap);

// NULL if the heap would then hold more than `limit_bytes`.
void *device_heap_allocate(DeviceHeap *heap, size_t bytes, size_t limit_bytes);
// False if `address` is not a live result of device_heap_allocate().
bool device_heap_release(DeviceHeap *heap, void *address);
