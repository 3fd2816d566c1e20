#include "launch/element.h"

#include <math.h>
#include <string.h>

enum { RANDOM_INTEGERS = 100 };

Element element_new(size_t bytes) {
  return (Element){bytes, g_array_new(FALSE, FALSE, sizeof(ElementField))};
}

void element_clear(Element *element) {
  g_clear_pointer(&element->fields, g_array_unref);
}

void element_add_field(Element *element, size_t offset, NumberType type) {
  const ElementField field = {offset, type};
  const ElementField *last = element->fields->len ? element_field(element, element->fields->len - 1) : NULL;
  if (number_type_name(type) && offset < element->bytes && type.bytes <= element->bytes - offset &&
      (!last || offset >= last->offset + last->type.bytes))
    g_array_append_val(element->fields, field);
}

bool element_is_uniform(const Element *element) {
  const size_t count = element->fields->len;
  for (size_t i = 1; i < count; i++)
    if (!number_same_type(element_field(element, i)->type, element_field(element, 0)->type)) return false;
  return count && count * element_field(element, 0)->type.bytes == element->bytes;
}

bool element_number_class(const char *name, NumberType *type) {
  static const char *const BFLOATS[] = {"__nv_bfloat16", "__hip_bfloat16", "hip_bfloat16", "__bf16", NULL};
  *type = (NumberType){g_strv_contains(BFLOATS, name) ? NUMBER_BFLOAT : NUMBER_FLOAT, 2};
  return type->kind == NUMBER_BFLOAT || g_str_equal(name, "__half") || g_str_equal(name, "_Float16");
}

// SplitMix64's output function.
static uint64_t mix(uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static void write_random(NumberType type, const Fill *fill, uint64_t bits, char *to) {
  const bool real = number_is_real(type), given = fill->kind == FILL_RANDOM_BETWEEN;
  const long double usual_high = real ? 1 : type.kind == NUMBER_BOOL ? 2 : RANDOM_INTEGERS;
  long double low = given ? fill->low : 0, high = given ? fill->high : usual_high;
  if (!real) low = ceill(low), high = ceill(high);
  const long double value = low + (high - low) * (bits * 0x1p-64L);
  number_write(type, to, real ? value : floorl(value));
  if (number_read(type, to) >= high) number_write(type, to, low); // rounded up
}

void element_fill(const Element *element, const Fill *fill, char *buffer, size_t first, size_t end) {
  if (fill->kind == FILL_CONSTANT && fill->low == 0) return;
  const uint64_t key = mix(mix(fill->seed) + fill->stream);
  const size_t fields = element->fields->len;
  for (size_t index = first; index < end; index++)
    for (size_t i = 0; i < fields; i++) {
      const ElementField *field = element_field(element, i);
      char *to = buffer + index * element->bytes + field->offset;
      const uint64_t number = index * fields + i;
      if (fill->kind == FILL_CONSTANT || fill->kind == FILL_IOTA)
        number_write(field->type, to, fill->kind == FILL_IOTA ? number : fill->low);
      else
        write_random(field->type, fill, mix(key ^ mix(number)), to);
    }
}
