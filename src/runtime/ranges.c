#include "runtime/ranges.h"

static int compare_addresses(const void *a, const void *b) {
  return ((guintptr)a > (guintptr)b) - ((guintptr)a < (guintptr)b);
}

GTree *ranges_new(void) {
  return g_tree_new(compare_addresses);
}

void ranges_add(GTree *ranges, Range *range) {
  g_tree_insert(ranges, range->start, range);
}

void ranges_remove(GTree *ranges, const Range *range) {
  g_tree_remove(ranges, range->start);
}

void *ranges_overlap(GTree *ranges, Range range) {
  GTreeNode *after = g_tree_upper_bound(ranges, (void *)((guintptr)range.start + range.bytes - 1));
  GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(ranges);
  Range *found = node ? g_tree_node_value(node) : NULL;
  return found && (guintptr)found->start + found->bytes > (guintptr)range.start ? found : NULL;
}

void *ranges_find(GTree *ranges, const void *address) {
  return ranges_overlap(ranges, (Range){(char *)address, 1});
}
