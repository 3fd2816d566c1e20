// A stand-in libcupti, built against the installed toolkit's header. At a flush it reports a copy and one kernel, in
// the newest layout of the record that the header has.
#include <cupti.h>
#include <string.h>

static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool enabled;

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc give,
                                           CUpti_BuffersCallbackCompleteFunc take) {
  request = give;
  complete = take;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  enabled = kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
  uint8_t *buffer = nullptr;
  size_t bytes = 0, max_records = 0;
  request(&buffer, &bytes, &max_records);
  auto *records = static_cast<NEWEST_KERNEL_RECORD *>(memset(buffer, 0, bytes));
  records[0].kind = CUPTI_ACTIVITY_KIND_MEMCPY;
  records[1].kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  records[1].name = "_Z3addPf";
  records[1].start = 1000;
  records[1].end = 5321;
  records[1].gridX = 1, records[1].gridY = 2, records[1].gridZ = 3;
  records[1].blockX = 4, records[1].blockY = 5, records[1].blockZ = 6;
  complete(nullptr, 0, buffer, bytes, enabled ? 2 * sizeof *records : 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t filled_bytes, CUpti_Activity **record) {
  uint8_t *next = *record ? reinterpret_cast<uint8_t *>(*record) + sizeof(NEWEST_KERNEL_RECORD) : buffer;
  *record = reinterpret_cast<CUpti_Activity *>(next);
  return next < buffer + filled_bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t *dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char **text) {
  *text = "stand-in";
  return CUPTI_SUCCESS;
}
