#include "runtime/transfer.h"

#include "runtime/guard.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

// A huge page, so that two threads seldom wait for the same page fault.
enum { PIECE_BYTES = 2 << 20 };

typedef struct Job {
  const Transfer *transfer;
  size_t bytes, piece_bytes;
  atomic_bool faulted;
} Job;

// A run of the box's bytes, counted without the padding.
typedef struct Piece {
  const Transfer *transfer;
  size_t begin, end;
} Piece;

bool transfer_span(const Transfer *transfer, const Strided *side, size_t *bytes) {
  size_t rows = 0, slices = 0;
  return g_size_checked_mul(&rows, transfer->height - 1, side->row_pitch) &&
         g_size_checked_mul(&slices, transfer->depth - 1, side->slice_pitch) &&
         g_size_checked_add(bytes, rows, slices) && g_size_checked_add(bytes, *bytes, transfer->width) &&
         *bytes <= G_MAXSSIZE && *bytes <= UINTPTR_MAX - (uintptr_t)side->start;
}

static void fill(char *to, uint32_t pattern, size_t bytes) {
  if (pattern == (pattern & 0xff) * 0x01010101U) {
    memset(to, (int)(pattern & 0xff), bytes);
    return;
  }
  for (size_t i = 0; i < bytes / sizeof pattern; i++) memcpy(to + i * sizeof pattern, &pattern, sizeof pattern);
  memcpy(to + bytes - bytes % sizeof pattern, &pattern, bytes % sizeof pattern);
}

static char *locate(const Strided *side, size_t row, size_t height) {
  return side->start + row / height * side->slice_pitch + row % height * side->row_pitch;
}

static void move_piece(void *data) {
  const Piece *piece = data;
  const Transfer *transfer = piece->transfer;
  for (size_t at = piece->begin, bytes = 0; at < piece->end; at += bytes) {
    size_t row = at / transfer->width, column = at % transfer->width;
    bytes = MIN(transfer->width - column, piece->end - at);
    char *to = locate(&transfer->to, row, transfer->height) + column;
    if (transfer->from.start)
      memmove(to, locate(&transfer->from, row, transfer->height) + column, bytes);
    else
      fill(to, transfer->pattern, bytes);
  }
}

static void run_piece(void *data, size_t index) {
  Job *job = data;
  Piece piece = {job->transfer, index * job->piece_bytes, MIN((index + 1) * job->piece_bytes, job->bytes)};
  if (!job->faulted && !guard_run(move_piece, &piece, NULL)) job->faulted = true;
}

static bool overlaps(const Transfer *transfer) {
  size_t to_bytes = 0, from_bytes = 0;
  uintptr_t to = (uintptr_t)transfer->to.start, from = (uintptr_t)transfer->from.start;
  return from && transfer_span(transfer, &transfer->to, &to_bytes) &&
         transfer_span(transfer, &transfer->from, &from_bytes) && to < from + from_bytes && from < to + to_bytes;
}

bool transfer_run(const Transfer *transfer, Pool *pool) {
  Job job = {.transfer = transfer, .bytes = transfer->width * transfer->height * transfer->depth};
  if (!job.bytes) return true;
  // A GPU leaves overlapping copies undefined; here they at least do not depend on timing.
  job.piece_bytes = overlaps(transfer) ? job.bytes : PIECE_BYTES;
  guard_install();
  pool_for(pool, (job.bytes - 1) / job.piece_bytes + 1, run_piece, &job);
  return !job.faulted;
}
