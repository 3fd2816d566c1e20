#include "runtime/arena.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
  HUGE_PAGE_BYTES = 2 << 20,
  // A GPU maps memory in large pages, so real programs get away with reading a little beyond their arrays.
  SLACK_BYTES = 64 << 10,
  // Arrays that all begin on a huge page would compete for the same cache sets.
  STAGGER_STEPS = 16,
  // The first regions lie far apart, so that even a wildly wrong index finds no neighbour.
  SPACIOUS_REGIONS = 128,
};

static const size_t WANTED_BYTES = (size_t)1 << 44, LEAST_BYTES = (size_t)1 << 26;
static const int RESERVATION = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Arena {
  Range reservation, usable;
  GMutex lock;
  GTree *regions; // of Range, each with the unmapped gap that follows it
  size_t cursor;  // where the search for room begins
  unsigned stagger;
};

static size_t first_size_to_try(void) {
  struct rlimit limit;
  size_t bytes = WANTED_BYTES;
  if (getrlimit(RLIMIT_AS, &limit) == 0)
    while (bytes > LEAST_BYTES && bytes > limit.rlim_cur / 2) bytes /= 2;
  return bytes;
}

Arena *arena_new(GError **error) {
  for (size_t bytes = first_size_to_try(); bytes >= LEAST_BYTES; bytes /= 2) {
    size_t guard = bytes / 16, total = bytes + 2 * guard;
    char *start = mmap(NULL, total, PROT_NONE, RESERVATION, -1, 0);
    if (start == MAP_FAILED) continue;
    Arena *arena = g_new0(Arena, 1);
    arena->reservation = (Range){start, total};
    arena->usable = (Range){(char *)round_up((guintptr)start + guard, HUGE_PAGE_BYTES), bytes};
    arena->regions = ranges_new();
    g_mutex_init(&arena->lock);
    return arena;
  }
  error_set(error, ERROR_UNSUPPORTED, "cannot reserve address space for device memory: %s", g_strerror(errno));
  return NULL;
}

static gboolean free_region(G_GNUC_UNUSED void *start, void *region, G_GNUC_UNUSED void *data) {
  g_free(region);
  return FALSE;
}

void arena_free(Arena *arena) {
  munmap(arena->reservation.start, arena->reservation.bytes);
  g_tree_foreach(arena->regions, free_region, NULL);
  g_tree_unref(arena->regions);
  g_mutex_clear(&arena->lock);
  g_free(arena);
}

Range arena_range(const Arena *arena) {
  return arena->usable;
}

static Range *claim_from(Arena *arena, size_t offset, size_t bytes) {
  while (bytes <= arena->usable.bytes - offset) {
    Range wanted = {arena->usable.start + offset, bytes};
    const Range *taken = ranges_overlap(arena->regions, wanted);
    if (!taken) {
      Range *region = g_memdup2(&wanted, sizeof wanted);
      ranges_add(arena->regions, region);
      arena->cursor = offset + bytes;
      return region;
    }
    offset = (size_t)(taken->start - arena->usable.start) + taken->bytes;
  }
  return NULL;
}

static Range *claim(Arena *arena, size_t bytes) {
  size_t narrow_gap = MAX(arena->usable.bytes >> 18, HUGE_PAGE_BYTES);
  size_t gap =
      g_tree_nnodes(arena->regions) < SPACIOUS_REGIONS ? MAX(arena->usable.bytes >> 9, narrow_gap) : narrow_gap;
  Range *region = claim_from(arena, arena->cursor, bytes + gap);
  if (!region) region = claim_from(arena, 0, bytes + gap);
  return region ? region : claim_from(arena, 0, bytes + HUGE_PAGE_BYTES);
}

void *arena_map(Arena *arena, size_t bytes) {
  if (bytes > arena->usable.bytes) return NULL;
  g_mutex_lock(&arena->lock);
  size_t lead = SLACK_BYTES + (size_t)(arena->stagger++ % STAGGER_STEPS) * ARENA_ALIGNMENT;
  size_t mapped = round_up(lead + bytes + SLACK_BYTES, HUGE_PAGE_BYTES);
  const Range *region = claim(arena, mapped);
  g_mutex_unlock(&arena->lock);
  if (!region) return NULL;
  if (mprotect(region->start, mapped, PROT_READ | PROT_WRITE) != 0) {
    arena_unmap(arena, region->start);
    return NULL;
  }
  // Only where the array fills the page, so that huge pages waste next to nothing.
  if (bytes >= HUGE_PAGE_BYTES)
    madvise(region->start, (lead + bytes) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  return region->start + lead;
}

void arena_unmap(Arena *arena, void *address) {
  g_mutex_lock(&arena->lock);
  Range *region = ranges_find(arena->regions, address);
  // If the system refuses, the region stays claimed: its memory is no longer zero.
  if (mmap(region->start, region->bytes, PROT_NONE, RESERVATION | MAP_FIXED, -1, 0) != MAP_FAILED) {
    ranges_remove(arena->regions, region);
    g_free(region);
  }
  g_mutex_unlock(&arena->lock);
}

bool arena_set_accessible(void *address, size_t bytes, bool accessible) {
  char *start = (char *)address - (guintptr)address % HUGE_PAGE_BYTES; // the lead is shorter than that
  size_t mapped = round_up((size_t)((char *)address - start) + bytes + SLACK_BYTES, HUGE_PAGE_BYTES);
  return mprotect(start, mapped, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}
