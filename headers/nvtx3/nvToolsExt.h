// NVTX's marks and ranges. As on a GPU with no profiler attached, they do nothing.
#pragma once

#include <stdint.h>
#include <wchar.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE };
enum {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT,
};

typedef struct nvtxEventAttributes_t {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
    const wchar_t *unicode;
  } message;
} nvtxEventAttributes_t;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define __GPUTWIN_EVENTS(prefix, suffix, ...)                                                                          \
  static inline void prefix##Mark##suffix(__VA_ARGS__) {}                                                              \
  static inline int prefix##RangePush##suffix(__VA_ARGS__) {                                                           \
    return NVTX_NO_PUSH_POP_TRACKING;                                                                                  \
  }                                                                                                                    \
  static inline nvtxRangeId_t prefix##RangeStart##suffix(__VA_ARGS__) {                                                \
    return 0;                                                                                                          \
  }
__GPUTWIN_EVENTS(nvtx, A, const char *message)
__GPUTWIN_EVENTS(nvtx, W, const wchar_t *message)
__GPUTWIN_EVENTS(nvtx, Ex, const nvtxEventAttributes_t *event)
__GPUTWIN_EVENTS(nvtxDomain, Ex, nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
#undef __GPUTWIN_EVENTS
#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA

static inline int nvtxRangePop(void) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static inline void nvtxRangeEnd(nvtxRangeId_t range) {}
static inline int nvtxDomainRangePop(nvtxDomainHandle_t domain) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static inline void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {}
static inline nvtxDomainHandle_t nvtxDomainCreateA(const char *name) {
  return 0;
}
static inline void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}
static inline void nvtxNameCategoryA(uint32_t category, const char *name) {}
static inline void nvtxNameOsThreadA(uint32_t thread, const char *name) {}
static inline void nvtxNameCudaDeviceA(int device, const char *name) {}
static inline void nvtxNameCudaStreamA(const void *stream, const char *name) {}
static inline void nvtxNameCudaEventA(const void *event, const char *name) {}

#pragma GCC diagnostic pop
