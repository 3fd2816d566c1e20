// Linked into an unedited CUDA program by record.sh, this appends a CSV row for each kernel that the program runs to
// the file KERNEL_TIMES_FILE. The times are the GPU's own, from CUPTI's activity records, which leave the program's
// streams and synchronisation as they are.
#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static FILE *rows;
static const char *run;

static void stop(const char *why) {
  fprintf(stderr, "kernel times: %s\n", why);
  _exit(3);
}

static void check(CUptiResult result) {
  const char *why = "CUPTI failed";
  if (result == CUPTI_SUCCESS) return;
  cuptiGetResultString(result, &why);
  stop(why);
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records) {
  *bytes = 1 << 22;
  *buffer = static_cast<uint8_t *>(malloc(*bytes));
  *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t, size_t filled_bytes) {
  CUpti_Activity *record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, filled_bytes, &record) == CUPTI_SUCCESS) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    // Later versions of the record only add to this one, which every toolkit since CUDA 9 declares.
    const auto *kernel = reinterpret_cast<const CUpti_ActivityKernel4 *>(record);
    if (kernel->end <= kernel->start) stop("a kernel had not finished when the program ended");
    fprintf(rows, "%s,%s,%d,%d,%d,%d,%d,%d,%llu\n", run, kernel->name, kernel->gridX, kernel->gridY, kernel->gridZ,
            kernel->blockX, kernel->blockY, kernel->blockZ,
            static_cast<unsigned long long>(kernel->end - kernel->start));
  }
  size_t dropped = 0;
  if (cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS && dropped)
    stop("CUPTI lost records");
  fflush(rows);
  free(buffer);
}

static void finish() {
  check(cuptiActivityFlushAll(1));
}

__attribute__((constructor)) static void start() {
  const char *path = getenv("KERNEL_TIMES_FILE");
  run = getenv("KERNEL_TIMES_RUN");
  if (!path || !run) return;
  if (!(rows = fopen(path, "a"))) stop("cannot open KERNEL_TIMES_FILE");
  check(cuptiActivityRegisterCallbacks(give_buffer, take_buffer));
  check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  atexit(finish);
}
