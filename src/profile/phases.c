#include "profile/phases.h"

#include <string.h>

static guint hash_key(const void *phase) {
  const PhaseKey *key = phase;
  return (key->from * 8191 + key->to) * 131 + key->visit;
}

static gboolean same_key(const void *one, const void *other) {
  return memcmp(one, other, sizeof(PhaseKey)) == 0;
}

static GHashTable *table_of(Phases *phases) {
  if (!phases->table) phases->table = g_hash_table_new_full(hash_key, same_key, g_aligned_free, NULL);
  return phases->table;
}

void phases_clear(Phases *phases) {
  g_clear_pointer(&phases->table, g_hash_table_unref);
}

Phase *phases_find(Phases *phases, PhaseKey key) {
  Phase *phase = g_hash_table_lookup(table_of(phases), &key);
  if (phase) return phase;
  phase = g_aligned_alloc0(1, sizeof(Phase) + phases->site_count * sizeof(SimtTally), alignof(Phase));
  phase->key = key;
  phase->order = UINT64_MAX;
  g_hash_table_add(phases->table, phase);
  return phase;
}

static uint64_t scaled(uint64_t count, uint64_t numerator, uint64_t denominator) {
  if (numerator == denominator) return count;
  return (uint64_t)(((unsigned __int128)count * numerator + denominator / 2) / denominator);
}

void phases_take(Phases *phases, Phases *more, uint64_t numerator, uint64_t denominator) {
  if (!more->table) return;
  if (!phases->table && numerator == denominator) {
    phases->table = g_steal_pointer(&more->table);
    return;
  }
  GHashTableIter each;
  g_hash_table_iter_init(&each, more->table);
  for (const Phase *from; g_hash_table_iter_next(&each, (void **)&from, NULL);) {
    Phase *to = phases_find(phases, from->key);
    to->order = MIN(to->order, from->order);
    to->last_visit = MAX(to->last_visit, from->last_visit);
    to->blocks += scaled(from->blocks, numerator, denominator);
    for (unsigned site = 0; site < phases->site_count; site++) {
      const SimtTally *tally = &from->tallies[site];
      tally_add(&to->tallies[site],
                &(SimtTally){scaled(tally->requests, numerator, denominator),
                             scaled(tally->lanes, numerator, denominator), scaled(tally->cost, numerator, denominator),
                             scaled(tally->more, numerator, denominator)});
    }
  }
  phases_clear(more);
}

// A block that leaves a loop early ends before others do, but the end belongs after the loop.
static int compare_phases(const void *left, const void *right) {
  const Phase *one = *(const Phase *const *)left, *other = *(const Phase *const *)right;
  if (!one->key.to != !other->key.to) return one->key.to ? -1 : 1;
  if (one->order != other->order) return one->order < other->order ? -1 : 1;
  return memcmp(&one->key, &other->key, sizeof one->key);
}

GPtrArray *phases_list(const Phases *phases) {
  GPtrArray *list = g_ptr_array_new();
  if (!phases->table) return list;
  GHashTableIter each;
  g_hash_table_iter_init(&each, phases->table);
  for (void *phase; g_hash_table_iter_next(&each, &phase, NULL);) g_ptr_array_add(list, phase);
  g_ptr_array_sort(list, compare_phases);
  return list;
}
