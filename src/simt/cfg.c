#include "simt/cfg.h"

int cfg_number(const Cfg *cfg, Block block) {
  return GPOINTER_TO_INT(g_hash_table_lookup(cfg->numbers, block)) - 1;
}

int cfg_number_of(const Cfg *cfg, Value instruction) {
  return cfg_number(cfg, LLVMGetInstructionParent(instruction));
}

bool cfg_dominates(const Cfg *cfg, int dominator, int node) {
  while (node > dominator) node = cfg->nodes[node].dominator;
  return node == dominator;
}

static void free_nodes(Cfg *cfg) {
  for (int i = 0; i < cfg->count; i++) g_free(cfg->nodes[i].successors);
  g_free(cfg->nodes);
}

void cfg_free(Cfg *cfg) {
  free_nodes(cfg);
  g_hash_table_unref(cfg->numbers);
  g_free(cfg);
}

// Successors are tried last first, so that the reversed order follows the source.
static GPtrArray *reverse_postorder(Value function) {
  typedef struct Visit {
    Block block;
    unsigned remaining;
  } Visit;
  g_autoptr(GArray) path = g_array_new(false, false, sizeof(Visit));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) finished = g_ptr_array_new();
  Block next = LLVMGetEntryBasicBlock(function);
  do {
    if (next && g_hash_table_add(seen, next))
      g_array_append_vals(path, &(Visit){next, LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(next))}, 1);
    Visit *top = &g_array_index(path, Visit, path->len - 1);
    next = top->remaining ? LLVMGetSuccessor(LLVMGetBasicBlockTerminator(top->block), --top->remaining) : NULL;
    if (next) continue;
    g_ptr_array_add(finished, top->block);
    g_array_set_size(path, path->len - 1);
  } while (path->len);
  GPtrArray *order = g_ptr_array_sized_new(finished->len);
  for (guint i = finished->len; i-- > 0;) g_ptr_array_add(order, finished->pdata[i]);
  return order;
}

// Cooper, Harvey and Kennedy's iteration, which needs only that a dominator has a lower number.
static void find_dominators(Cfg *cfg) {
  for (bool changed = true; changed;) {
    changed = false;
    for (int from = 0; from < cfg->count; from++)
      for (int i = 0; i < cfg->nodes[from].successor_count; i++) {
        CfgNode *to = &cfg->nodes[cfg->nodes[from].successors[i]];
        int common = from, other = to->dominator < 0 ? from : to->dominator;
        while (common != other) {
          int *later = common > other ? &common : &other;
          *later = cfg->nodes[*later].dominator;
        }
        changed |= common != to->dominator;
        to->dominator = common;
      }
  }
}

static void number_blocks(Cfg *cfg, const GPtrArray *order) {
  free_nodes(cfg);
  cfg->count = (int)order->len;
  cfg->nodes = g_new0(CfgNode, order->len);
  for (int i = 0; i < cfg->count; i++) g_hash_table_insert(cfg->numbers, order->pdata[i], GINT_TO_POINTER(i + 1));
  for (int i = 0; i < cfg->count; i++) {
    Value last = LLVMGetBasicBlockTerminator(order->pdata[i]);
    int count = (int)LLVMGetNumSuccessors(last);
    if (count == 2 && LLVMGetSuccessor(last, 0) == LLVMGetSuccessor(last, 1)) count = 1;
    cfg->nodes[i] = (CfgNode){order->pdata[i], g_new(int, count), count, .dominator = -1, .loop = -1};
    for (int k = 0; k < count; k++) cfg->nodes[i].successors[k] = cfg_number(cfg, LLVMGetSuccessor(last, k));
  }
  find_dominators(cfg);
}

// Marks what reaches the header's back edges. Outer headers come first, so the innermost loop's mark stays. A cycle
// with several ways in counts too, headed by its first node, so that what follows it is numbered after all of it.
static void mark_loop(Cfg *cfg, int header) {
  g_autoptr(GArray) work = g_array_new(false, false, sizeof(int));
  g_array_append_val(work, header);
  for (guint i = 0; i < work->len; i++) {
    const int node = g_array_index(work, int, i);
    EACH_USE (use, LLVMBasicBlockAsValue(cfg->nodes[node].block)) {
      const int from = LLVMIsAInstruction(LLVMGetUser(use)) ? cfg_number_of(cfg, LLVMGetUser(use)) : -1;
      if (from < header || cfg->nodes[from].loop == header) continue;
      cfg->irreducible |= node == header && !cfg_dominates(cfg, header, from);
      cfg->nodes[header].loop = cfg->nodes[from].loop = header;
      cfg->nodes[header].loop_end = MAX(cfg->nodes[header].loop_end, from + 1);
      if (from != header) g_array_append_val(work, from);
    }
  }
}

// Appends the nodes of `loop` (-1 for the whole function) in their present order, each inner loop all at once.
static void gather_loop(const Cfg *cfg, const int *outer_loops, int loop, GPtrArray *order) {
  const int end = loop < 0 ? cfg->count : cfg->nodes[loop].loop_end;
  for (int i = MAX(loop, 0); i < end; i++) {
    if (cfg->nodes[i].loop == loop)
      g_ptr_array_add(order, cfg->nodes[i].block);
    else if (cfg->nodes[i].loop == i && outer_loops[i] == loop)
      gather_loop(cfg, outer_loops, i, order);
  }
}

Cfg *cfg_new(Value function) {
  Cfg *cfg = g_new0(Cfg, 1);
  cfg->numbers = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) order = reverse_postorder(function), compact = g_ptr_array_new();
  number_blocks(cfg, order);
  g_autofree int *outer_loops = g_new(int, cfg->count);
  for (int i = 0; i < cfg->count; i++) {
    outer_loops[i] = cfg->nodes[i].loop;
    mark_loop(cfg, i);
  }
  gather_loop(cfg, outer_loops, -1, compact);
  number_blocks(cfg, compact);
  for (int i = 0; i < cfg->count; i++) mark_loop(cfg, i);
  return cfg;
}
