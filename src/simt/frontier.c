#include "simt/frontier.h"

#include "simt/dialect.h"

static bool has(const uint64_t *set, int node) {
  return set[node / 64] >> node % 64 & 1;
}

static bool add(uint64_t *set, int node) {
  const bool is_new = !has(set, node);
  set[node / 64] |= UINT64_C(1) << node % 64;
  return is_new;
}

static uint64_t *set_of(const Frontiers *frontiers, uint64_t *sets, int node) {
  return sets + (size_t)node * frontiers->words;
}

void frontiers_init(Frontiers *frontiers, const Cfg *cfg) {
  const size_t nodes = (size_t)cfg->count + 1, words = nodes / 64 + 1;
  *frontiers = (Frontiers){
      cfg, words, g_new0(uint64_t, nodes *words), g_new0(bool, nodes), g_new0(bool, nodes), g_new0(bool, nodes)};
}

void frontiers_clear(Frontiers *frontiers) {
  g_free(frontiers->waiting);
  g_free(frontiers->divergent);
  g_free(frontiers->merges);
  g_free(frontiers->may_be_idle);
}

bool frontiers_waits(const Frontiers *frontiers, int running, int node) {
  return has(set_of(frontiers, frontiers->waiting, running), node);
}

int frontiers_first(const Frontiers *frontiers, int running) {
  const uint64_t *set = set_of(frontiers, frontiers->waiting, running);
  for (size_t word = 0; word < frontiers->words; word++)
    if (set[word]) return (int)word * 64 + __builtin_ctzll(set[word]);
  return INT_MAX;
}

static bool raise_flag(bool *flag, bool value) {
  const bool rises = value && !*flag;
  *flag |= value;
  return rises;
}

// The warp leaves `from`, having sent lanes to some or all of `targets`.
static bool leave(Frontiers *frontiers, int from, const int *targets, int count) {
  int next = frontiers_first(frontiers, from);
  bool grew = false;
  for (int i = 0; i < count; i++) {
    next = MIN(next, targets[i]);
    grew |= raise_flag(&frontiers->merges[targets[i]], frontiers_waits(frontiers, from, targets[i]));
  }
  if (next == INT_MAX) return grew;
  grew |= raise_flag(&frontiers->may_be_idle[next], count != 1 || next != targets[0]);
  uint64_t *after = set_of(frontiers, frontiers->waiting, next);
  const uint64_t *before = set_of(frontiers, frontiers->waiting, from);
  for (size_t word = 0; word < frontiers->words; word++) {
    const uint64_t moved = before[word] & ~(word == (size_t)next / 64 ? UINT64_C(1) << next % 64 : 0);
    grew |= (moved & ~after[word]) != 0;
    after[word] |= moved;
  }
  for (int i = 0; i < count; i++)
    if (targets[i] != next) grew |= add(after, targets[i]);
  return grew;
}

bool frontiers_grow(Frontiers *frontiers) {
  const Cfg *cfg = frontiers->cfg;
  bool grew = false;
  for (int from = 0; from < cfg->count; from++) {
    const CfgNode *node = &cfg->nodes[from];
    if (frontiers->may_be_idle[from]) grew |= leave(frontiers, from, NULL, 0);
    if (node->successor_count == 0)
      grew |= leave(frontiers, from, &cfg->count, 1);
    else if (frontiers->divergent[from])
      grew |= leave(frontiers, from, node->successors, node->successor_count);
    else
      for (int i = 0; i < node->successor_count; i++) grew |= leave(frontiers, from, &node->successors[i], 1);
  }
  return grew;
}

// Sets of nodes, by what they hold.
typedef struct Contents {
  uint64_t *meetings, *barriers, *accesses, *shared_accesses;
} Contents;

static bool is_shared(Value root) {
  return dialect_primitive(root) == PRIMITIVE_SHARED_BASE ||
         (LLVMIsAGlobalVariable(root) && LLVMGetPointerAddressSpace(LLVMTypeOf(root)) == IR_SHARED_SPACE);
}

static bool is_seen_by_others(Value root) {
  return !LLVMIsAArgument(root) && dialect_primitive(root) != PRIMITIVE_PRIVATE_BASE;
}

static void note_contents(const Contents *contents, int node, Block block) {
  EACH_INSTRUCTION (instruction, block) {
    Value pointer = ir_accessed_pointer(instruction);
    if (dialect_is_meeting(dialect_primitive(instruction))) add(contents->meetings, node);
    if (dialect_primitive(instruction) == PRIMITIVE_BARRIER) add(contents->barriers, node);
    if (pointer && ir_may_point_into(pointer, is_seen_by_others)) add(contents->accesses, node);
    if (pointer && ir_may_point_into(pointer, is_shared)) add(contents->shared_accesses, node);
  }
}

// For each node, the nodes that lie ahead of it without going round a loop again, itself included.
static uint64_t *nodes_ahead(const Frontiers *frontiers) {
  const Cfg *cfg = frontiers->cfg;
  uint64_t *ahead = g_new0(uint64_t, ((size_t)cfg->count + 1) * frontiers->words);
  for (int node = cfg->count - 1; node >= 0; node--) {
    uint64_t *own = set_of(frontiers, ahead, node);
    add(own, node);
    int first = node; // a latch also leads to every exit of its loop
    for (int i = 0; i < cfg->nodes[node].successor_count; i++) first = MIN(first, cfg->nodes[node].successors[i]);
    for (int from = first; from <= node; from++)
      for (int i = 0; i < cfg->nodes[from].successor_count; i++) {
        const int to = cfg->nodes[from].successors[i];
        for (size_t word = 0; to > node && word < frontiers->words; word++)
          own[word] |= set_of(frontiers, ahead, to)[word];
      }
  }
  return ahead;
}

// Whether lanes with `own` ahead must wait for lanes with `others` ahead. A barrier also waits for lanes on their way
// out of the kernel, which shows if they touch memory that those at the barrier may be about to use.
static bool must_wait(const Frontiers *frontiers, const Contents *contents, const uint64_t *own, const uint64_t *others,
                      bool at_barrier) {
  uint64_t meetings = 0, barriers = 0, accesses = 0;
  for (size_t word = 0; word < frontiers->words; word++) {
    meetings |= others[word] & ~own[word] & contents->meetings[word];
    barriers |= others[word] & contents->barriers[word];
    accesses |= others[word] & ((~own[word] & contents->accesses[word]) | contents->shared_accesses[word]);
  }
  return meetings || (at_barrier && accesses && !barriers);
}

Value frontiers_find_split_meeting(const Frontiers *frontiers) {
  const Cfg *cfg = frontiers->cfg;
  g_autofree uint64_t *ahead = nodes_ahead(frontiers), *sets = g_new0(uint64_t, 4 * frontiers->words);
  const Contents contents = {sets, set_of(frontiers, sets, 1), set_of(frontiers, sets, 2), set_of(frontiers, sets, 3)};
  for (int node = 0; node < cfg->count; node++) note_contents(&contents, node, cfg->nodes[node].block);
  for (int node = 0; node < cfg->count; node++)
    for (int other = node + 1; has(contents.meetings, node) && other < cfg->count; other++) {
      if (!frontiers_waits(frontiers, node, other) ||
          !must_wait(frontiers, &contents, set_of(frontiers, ahead, node), set_of(frontiers, ahead, other),
                     has(contents.barriers, node)))
        continue;
      EACH_INSTRUCTION (instruction, cfg->nodes[node].block)
        if (dialect_is_meeting(dialect_primitive(instruction))) return instruction;
    }
  return NULL;
}
