#include "simt/window.h"

#include <stdlib.h>

bool window_find(const Bundle *bundle, Shape address, unsigned first, unsigned width, Window *window) {
  const unsigned count = bundle->count * width;
  uint64_t offsets[MOST_MEMBERS * MOST_LANES];
  *window = (Window){.start = INT64_MAX, .length = 1, .contiguous = bundle->count == 1};
  for (unsigned i = 0; i < count; i++) {
    offsets[i] = (uint64_t)shape_offset(address, first + i % width) + (uint64_t)bundle->distances[i / width];
    window->start = MIN(window->start, (int64_t)offsets[i]);
  }
  bool taken[MOST_WINDOW] = {false};
  for (unsigned i = 0; i < count; i++) {
    const uint64_t distance = offsets[i] - (uint64_t)window->start, element = distance / bundle->bytes;
    if (distance % bundle->bytes || element >= (uint64_t)MOST_SPREAD * width || (bundle->stores && taken[element]))
      return false;
    window->element_of[i] = (int)element;
    window->contiguous &= element == i;
    window->used = MAX(window->used, (unsigned)element + 1);
    taken[element] = true;
  }
  while (window->length < window->used) window->length *= 2;
  return true;
}

unsigned window_choose_width(const Bundle *bundle, Shape address, unsigned lanes) {
  unsigned widest = 0;
  for (unsigned width = lanes / address.groups; width >= SMALLEST_CHUNK; width /= 2) {
    bool fits = true, plain = width >= SMALLEST_GROUP;
    Window window;
    for (unsigned first = 0; fits && first < lanes; first += width) {
      fits = window_find(bundle, address, first, width, &window);
      plain &= window.contiguous || window.used == 1;
    }
    if (fits && plain) return width;
    if (fits && !widest) widest = width;
  }
  return widest;
}

static bool is_plain(Value access) {
  return (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) && !LLVMGetVolatile(access) &&
         LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic;
}

static bool has_effect(Value instruction) {
  return ir_accessed_pointer(instruction) || LLVMIsAFenceInst(instruction) ||
         dialect_primitive(instruction) > PRIMITIVE_MATH;
}

Bundle bundle_find(const Shapes *shapes, Value access) {
  enum { MOST_LOOKED_AT = 48 };
  const Ir *ir = &shapes->compilation->ir;
  Bundle bundle = {1, {access}, {0}, (unsigned)ir_bytes(ir, ir_accessed_type(access)), LLVMIsAStoreInst(access)};
  const Shape address = shape_of(shapes, ir_accessed_pointer(access));
  const int64_t stride = shape_offset(address, 1) - shape_offset(address, 0);
  if (!is_plain(access) || stride <= bundle.bytes) return bundle;
  int64_t own_offset = 0;
  Value root = ir_strip_offsets(ir, ir_accessed_pointer(access), &own_offset), next = access;
  for (int i = 0; i < MOST_LOOKED_AT && bundle.count < MOST_MEMBERS && (next = LLVMGetNextInstruction(next)); i++) {
    if (!has_effect(next)) continue;
    if (!is_plain(next) || ir_opcode(next) != ir_opcode(access)) break;
    Bundle larger = bundle;
    int64_t offset = 0;
    const bool related = ir_strip_offsets(ir, ir_accessed_pointer(next), &offset) == root &&
                         ir_bytes(ir, ir_accessed_type(next)) == bundle.bytes && llabs(offset - own_offset) < stride;
    larger.members[larger.count] = next;
    larger.distances[larger.count++] = offset - own_offset;
    if (related && window_choose_width(&larger, address, shapes->compilation->lanes))
      bundle = larger;
    else if (bundle.stores)
      break; // stores may not pass each other
  }
  return bundle;
}
