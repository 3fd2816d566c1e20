// Improves on the first guess, one change at a time, for as long as probing runs show signs of a launch that the kernel
// was not written for. The limits count work, so that the result does not depend on the machine's speed.
#include "launch/infer/guess.h"

#include <string.h>

enum { MOST_TRIALS = 200, MOST_WORK = 48 << 20, LEAD_ELEMENTS = 16 };

// What each sign costs.
enum { USELESS = 1000, STUCK = 500, OVERFLOW = 100, UNWRITTEN = 30, COLLISION = 10, UNDERRUN = 5, UNTOUCHED = 2 };

typedef struct Search {
  const Kernel *kernel;
  unsigned most_threads, trials;
  uint64_t work;
  Guess *best;
  Outcome *outcome;
} Search;

bool outcome_is_idle(const Kernel *kernel, const Outcome *outcome) {
  for (guint i = 0; i < kernel->accesses->len; i++) {
    const Access *access = kernel_access(kernel, i);
    if (access->writes && (access->place == PLACE_BUFFER || access->place == PLACE_VARIABLE)) return !outcome->wrote;
  }
  return false;
}

static bool is_accessed(const Kernel *kernel, const Slot *slot) {
  for (guint i = 0; i < kernel->accesses->len; i++)
    if (kernel_access(kernel, i)->origin == slot) return true;
  return false;
}

static unsigned cost_of(const Kernel *kernel, const Outcome *outcome, unsigned collisions) {
  if (outcome->ending == ENDING_REFUSED) return 0; // no launch would do better
  if (outcome->ending == ENDING_DEADLOCK) return STUCK;
  if (outcome->ending != ENDING_FINISHED || outcome_is_idle(kernel, outcome)) return USELESS;
  unsigned cost = (outcome->overflows ? OVERFLOW + outcome->overflows : 0) + outcome->unwritten * UNWRITTEN +
                  (collisions ? COLLISION + collisions : 0);
  for (guint i = 0; i < kernel->slots->len; i++) {
    if (outcome->lacking[i]) cost += UNDERRUN;
    if (!outcome->counts[i] && is_accessed(kernel, kernel_slot(kernel, i))) cost += UNTOUCHED;
  }
  return MIN(cost, STUCK - 1);
}

static unsigned best_cost(const Search *search) {
  return cost_of(search->kernel, search->outcome, search->outcome->collisions);
}

// Less work has fewer collisions even where the kernel has a race, so a candidate that `shrinks` gets no credit for it.
static bool try_guess(Search *search, Guess *guess, bool shrinks) {
  if (!best_cost(search) || search->trials >= MOST_TRIALS || search->work >= MOST_WORK) return false;
  guess_grid(search->kernel, guess);
  if (memcmp(guess, search->best, sizeof *guess) == 0) return false;
  Outcome outcome;
  probe_run(search->kernel, guess, &outcome);
  search->trials++;
  search->work += outcome.work;
  for (unsigned axis = 0; axis < AXES; axis++) shrinks |= guess->grid[axis] == 1 && search->best->grid[axis] > 1;
  const unsigned collisions = shrinks ? MAX(outcome.collisions, search->outcome->collisions) : outcome.collisions;
  if (cost_of(search->kernel, &outcome, collisions) >= best_cost(search)) return false;
  *search->best = *guess;
  *search->outcome = outcome;
  return true;
}

static bool can_hold(const Slot *slot, int64_t value) {
  return slot->kind != SLOT_BUFFER && slot->kind != SLOT_REAL && number_fits(slot->type, value);
}

static bool scale_sizes(Search *search) {
  static const double FACTORS[] = {1. / 2, 1. / 4, 1. / 8, 1. / 16, 1. / 32, 2, 4};
  const bool too_long = search->outcome->ending == ENDING_TOO_LONG;
  for (size_t i = 0; i < G_N_ELEMENTS(FACTORS) && (FACTORS[i] < 1 || !too_long); i++) {
    Guess guess = *search->best;
    for (guint slot = 0; slot < search->kernel->slots->len; slot++) {
      const int64_t scaled = (int64_t)((double)guess.values[slot] * FACTORS[i]);
      if (guess.values[slot] >= USUAL_SIZE && can_hold(kernel_slot(search->kernel, slot), scaled))
        guess.values[slot] = scaled;
    }
    if (try_guess(search, &guess, FACTORS[i] < 1)) return true;
  }
  return false;
}

// Where constants set the problem's size, a corner of it has to do.
static bool cut_grid(Search *search) {
  Guess guess = *search->best;
  guess.most_blocks = 2;
  const uint32_t *grid = guess.grid;
  return MAX(grid[0], MAX(grid[1], grid[2])) > guess.most_blocks && try_guess(search, &guess, true);
}

static bool try_block(Search *search, uint32_t x, uint32_t y, uint32_t z) {
  const uint32_t sides[AXES] = {x, y, z}, threads = x * y * z;
  Guess guess = *search->best;
  for (unsigned axis = 0; axis < AXES; axis++) {
    if ((sides[axis] > 1) != (search->kernel->thread_axes >> axis & 1)) return false;
    guess.block[axis] = sides[axis];
  }
  return threads && threads <= search->most_threads && z <= 64 && try_guess(search, &guess, false);
}

static bool change_block(Search *search) {
  static const uint32_t COMMON[][AXES] = {
      {256, 1, 1}, {128, 1, 1}, {64, 1, 1}, {512, 1, 1}, {32, 1, 1}, {1024, 1, 1}, {16, 1, 1}, {8, 1, 1}, {16, 16, 1},
      {32, 8, 1},  {32, 32, 1}, {8, 8, 1},  {32, 4, 1},  {64, 4, 1}, {4, 4, 1},    {8, 8, 8},  {4, 4, 4},
  };
  const uint32_t x = search->best->block[0], y = search->best->block[1], z = search->best->block[2];
  bool changed = false;
  for (uint32_t part = 2; part <= 8 && !changed; part *= 2)
    changed =
        try_block(search, x, y / part, z) || try_block(search, x / part, y, z) || try_block(search, x, y, z / part);
  changed = changed || try_block(search, 2 * x, y, z) || try_block(search, x, 2 * y, z);
  for (size_t i = 0; i < G_N_ELEMENTS(COMMON) && !changed; i++)
    changed = try_block(search, COMMON[i][0], COMMON[i][1], COMMON[i][2]);
  return changed;
}

static bool change_slot(Search *search, unsigned index) {
  static const int64_t VALUES[] = {1, 1024, 4096, USUAL_SIZE, 256, 16, 4, 2, 0};
  const Slot *slot = kernel_slot(search->kernel, index);
  const int64_t now = search->best->values[index];
  Guess guess = *search->best;
  if (slot->kind == SLOT_BUFFER) {
    // Other data is no cure for collisions, nor worth a search for small gains.
    const bool holds_integers = slot->element.fields->len && !number_is_real(element_field(&slot->element, 0)->type);
    for (guess.values[index] = 0; guess.values[index] < CONTENTS_COUNT; guess.values[index]++)
      if (holds_integers && best_cost(search) >= OVERFLOW && try_guess(search, &guess, true)) return true;
    return false;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(VALUES); i++) {
    guess.values[index] = VALUES[i];
    if (can_hold(slot, VALUES[i]) && try_guess(search, &guess, VALUES[i] < now)) return true;
  }
  return false;
}

// The kernel expects a pointer into the middle of an array. Whole vectors precede it, which keeps its alignment.
static void add_leads(const Search *search) {
  bool lacking = false;
  for (guint i = 0; i < search->kernel->slots->len; i++) {
    search->best->leads[i] += align_up(search->outcome->lacking[i], LEAD_ELEMENTS);
    lacking |= search->outcome->lacking[i] != 0;
  }
  if (lacking) probe_run(search->kernel, search->best, search->outcome);
}

void search_launch(const Kernel *kernel, unsigned lanes, Guess *guess, Outcome *outcome) {
  Search search = {kernel, probe_most_threads(kernel), .best = guess, .outcome = outcome};
  *guess = guess_first(kernel, search.most_threads, lanes);
  probe_run(kernel, guess, outcome);
  for (bool changed = true; changed;) {
    changed = (outcome->ending == ENDING_TOO_LONG && (scale_sizes(&search) || cut_grid(&search))) ||
              change_block(&search) || scale_sizes(&search);
    for (guint i = 0; i < kernel->slots->len && !changed; i++) changed = change_slot(&search, i);
  }
  add_leads(&search);
}
