// The type of a buffer's elements, and the values that a buffer starts with. The harness and the probing runs share
// this, so that both see the same data.
#pragma once

#include "formats/number.h"

#include <glib.h>
#include <stdint.h>

typedef struct ElementField {
  size_t offset;
  NumberType type;
} ElementField;

typedef struct Element {
  size_t bytes;
  GArray *fields; // ElementField: every number in it. Pointers and bit fields are not among them, and start as zero.
} Element;

Element element_new(size_t bytes);
void element_clear(Element *element);
// Leaves out a field that lies outside the element or overlaps an earlier one, as a union's later members do.
void element_add_field(Element *element, size_t offset, NumberType type);
// Whether it is an array of numbers of one type and nothing else, as float and float4 are.
bool element_is_uniform(const Element *element);

static inline const ElementField *element_field(const Element *element, size_t index) {
  return &g_array_index(element->fields, ElementField, index);
}

// Recognises the classes that are one number, such as __half.
bool element_number_class(const char *name, NumberType *type);

typedef enum FillKind { FILL_CONSTANT, FILL_IOTA, FILL_RANDOM, FILL_RANDOM_BETWEEN } FillKind;

typedef struct Fill {
  FillKind kind;
  long double low, high; // a constant is `low`; `high` is never reached
  uint64_t seed;
  unsigned stream; // the buffer's place among those of its launch
} Fill;

// Writes the elements from `first` up to `end` of a zeroed buffer. A value does not depend on the buffer's length.
void element_fill(const Element *element, const Fill *fill, char *buffer, size_t first, size_t end);
