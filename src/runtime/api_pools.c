// Memory pools. Allocation from them is in api_memory.c.
#include "runtime/api.h"
#include "runtime/memory.h"

#include <string.h>

static cudaError_t find_pool(cudaMemPool_t handle, MemoryPool **pool) {
  TRY(api_enter());
  *pool = handles_find(runtime_get()->handles, handle, HANDLE_MEMORY_POOL);
  REQUIRE(*pool, cudaErrorInvalidValue);
  return cudaSuccess;
}

static bool is_gpu(const cudaMemLocation *location) {
  return location && location->type == cudaMemLocationTypeDevice && runtime_find_gpu(location->id);
}

API(DeviceGetDefaultMemPool)(cudaMemPool_t *pool, int device) {
  REQUIRE(pool, cudaErrorInvalidValue);
  REQUIRE(runtime_find_gpu(device), cudaErrorInvalidDevice);
  *pool = (cudaMemPool_t)runtime_find_gpu(device)->default_pool;
  return cudaSuccess;
}

API(DeviceGetMemPool)(cudaMemPool_t *pool, int device) {
  TRY(cudaDeviceGetDefaultMemPool(pool, device));
  *pool = (cudaMemPool_t)runtime_find_gpu(device)->current_pool;
  return cudaSuccess;
}

API(DeviceSetMemPool)(int device, cudaMemPool_t pool) {
  MemoryPool *found = NULL;
  TRY(find_pool(pool, &found));
  REQUIRE(runtime_find_gpu(device), cudaErrorInvalidDevice);
  REQUIRE(found->device == device, cudaErrorInvalidValue);
  runtime_find_gpu(device)->current_pool = found;
  return cudaSuccess;
}

API(MemPoolCreate)(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
  TRY(api_enter());
  REQUIRE(pool && properties && properties->allocType == cudaMemAllocationTypePinned, cudaErrorInvalidValue);
  if (properties->handleTypes) runtime_refuse(NULL, NULL, "a memory pool that is shared between processes");
  if (properties->location.type == cudaMemLocationTypeHost) runtime_refuse(NULL, NULL, "a memory pool on the host");
  REQUIRE(is_gpu(&properties->location), cudaErrorInvalidValue);
  *pool = handles_add(runtime_get()->handles, memory_pool_new(properties->location.id, properties->maxSize),
                      HANDLE_MEMORY_POOL);
  return cudaSuccess;
}

API(MemPoolDestroy)(cudaMemPool_t pool) {
  MemoryPool *found = NULL;
  TRY(find_pool(pool, &found));
  Gpu *gpu = runtime_find_gpu(found->device);
  REQUIRE(found != gpu->default_pool, cudaErrorInvalidValue);
  if (gpu->current_pool == found) gpu->current_pool = gpu->default_pool;
  if (handles_remove(runtime_get()->handles, pool, HANDLE_MEMORY_POOL)) memory_pool_unref(found);
  return cudaSuccess;
}

// A pool holds nothing that is not in use.
API(MemPoolTrimTo)(cudaMemPool_t pool, G_GNUC_UNUSED size_t bytes) {
  MemoryPool *found = NULL;
  return find_pool(pool, &found);
}

static bool is_reuse_policy(cudaMemPoolAttr attribute) {
  return attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

API(MemPoolSetAttribute)(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  MemoryPool *found = NULL;
  TRY(find_pool(pool, &found));
  REQUIRE(value, cudaErrorInvalidValue);
  if (is_reuse_policy(attribute)) {
    found->reuse[attribute - cudaMemPoolReuseFollowEventDependencies] = *(const int *)value;
  } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
    found->release_threshold = *(const uint64_t *)value;
  } else {
    const bool used = attribute == cudaMemPoolAttrUsedMemHigh;
    REQUIRE((used || attribute == cudaMemPoolAttrReservedMemHigh) && !*(const uint64_t *)value, cudaErrorInvalidValue);
    *(used ? &found->used_high_bytes : &found->reserved_high_bytes) = found->used_bytes;
  }
  return cudaSuccess;
}

API(MemPoolGetAttribute)(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  MemoryPool *found = NULL;
  TRY(find_pool(pool, &found));
  REQUIRE(value && attribute && attribute <= cudaMemPoolAttrUsedMemHigh, cudaErrorInvalidValue);
  const uint64_t figures[] = {[cudaMemPoolAttrReleaseThreshold] = found->release_threshold,
                              [cudaMemPoolAttrReservedMemCurrent] = found->used_bytes,
                              [cudaMemPoolAttrReservedMemHigh] = found->reserved_high_bytes,
                              [cudaMemPoolAttrUsedMemCurrent] = found->used_bytes,
                              [cudaMemPoolAttrUsedMemHigh] = found->used_high_bytes};
  if (is_reuse_policy(attribute))
    *(int *)value = found->reuse[attribute - cudaMemPoolReuseFollowEventDependencies];
  else
    *(uint64_t *)value = figures[attribute];
  return cudaSuccess;
}

API(MemPoolSetAccess)(cudaMemPool_t pool, const cudaMemAccessDesc *accesses, size_t count) {
  MemoryPool *found = NULL;
  TRY(find_pool(pool, &found));
  REQUIRE(accesses || !count, cudaErrorInvalidValue);
  for (size_t i = 0; i < count; i++) {
    REQUIRE(is_gpu(&accesses[i].location), cudaErrorInvalidDevice);
    found->access[accesses[i].location.id] = accesses[i].flags;
  }
  return cudaSuccess;
}

API(MemPoolGetAccess)(cudaMemAccessFlags *flags, cudaMemPool_t pool, cudaMemLocation *location) {
  MemoryPool *found = NULL;
  TRY(find_pool(pool, &found));
  REQUIRE(flags && is_gpu(location), cudaErrorInvalidValue);
  *flags = location->id == found->device ? cudaMemAccessFlagsProtReadWrite : found->access[location->id];
  return cudaSuccess;
}
