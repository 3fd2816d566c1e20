#include "launch/harness/buffer.h"

#include "formats/npy.h"

#include <math.h>
#include <string.h>

enum { FIRST_VALUES = 4 };
static const NumberType BYTE = {NUMBER_UNSIGNED, 1};

void buffer_free(Buffer *buffer) {
  g_free(buffer->name);
  g_free(buffer->kernel);
  g_free(buffer->path);
  g_free(buffer->type);
  element_clear(&buffer->element);
  if (buffer->shape) g_array_unref(buffer->shape);
  g_free(buffer->before);
  g_free(buffer);
}

static bool allocate(Buffer *buffer, GError **error) {
  size_t bytes = 0;
  if (g_size_checked_mul(&bytes, buffer->count, buffer->element.bytes)) buffer->before = g_try_malloc0(MAX(bytes, 1));
  return buffer->before || error_set(error, ERROR_UNSUPPORTED, "this machine has no memory for %zu elements of %s",
                                     buffer->count, buffer->type);
}

static bool convert(Buffer *buffer, const NpyArray *array, GError **error) {
  const Element *element = &buffer->element;
  const size_t fields = element->fields->len;
  for (size_t i = 0; i < buffer->count * fields; i++) {
    const ElementField *field = element_field(element, i % fields);
    const long double value = number_read(array->type, (const char *)array->data + i * array->type.bytes);
    if (!number_fits(field->type, value))
      return error_set(error, ERROR_INPUT, "%s holds %.17Lg at index %zu, which does not fit %s", buffer->path, value,
                       i, number_type_name(field->type));
    number_write(field->type, buffer->before + i / fields * element->bytes + field->offset, value);
  }
  return true;
}

static bool load(Buffer *buffer, GError **error) {
  g_autoptr(NpyArray) array = npy_read(buffer->path, error);
  if (!array) return false;
  const Element *element = &buffer->element;
  // Structs of mixed types are saved as bytes.
  const bool uniform = element_is_uniform(element);
  const bool as_is = number_same_type(array->type, uniform ? element_field(element, 0)->type : BYTE);
  const size_t each = as_is ? element->bytes / array->type.bytes : element->fields->len;
  if (!each || npy_count(array) % each)
    return error_set(error, ERROR_INPUT, "%s holds %zu numbers, but each %s takes %zu", buffer->path, npy_count(array),
                     buffer->type, each);
  buffer->count = npy_count(array) / each;
  if (uniform)
    buffer->shape = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(size_t)), array->shape, array->axes);
  if (as_is) buffer->before = g_steal_pointer(&array->data);
  return as_is || (allocate(buffer, error) && convert(buffer, array, error));
}

static bool check_fill(const Buffer *buffer, GError **error) {
  const Fill *fill = &buffer->fill;
  const bool between = fill->kind == FILL_RANDOM_BETWEEN;
  if (!buffer->element.fields->len && (fill->kind != FILL_CONSTANT || fill->low != 0))
    return error_set(error, ERROR_INPUT, "%s holds no numbers, so only zeros() can make it", buffer->type);
  for (size_t i = 0; i < buffer->element.fields->len; i++) {
    const NumberType type = element_field(&buffer->element, i)->type;
    const bool whole = between && !number_is_real(type);
    const long double least = whole ? ceill(fill->low) : fill->low, most = whole ? ceill(fill->high) - 1 : fill->high;
    if (between && !(isfinite(fill->high - fill->low) && fill->low < fill->high && least <= most))
      return error_set(error, ERROR_INPUT, "there is no %s from %Lg up to %Lg", number_type_name(type), fill->low,
                       fill->high);
    if (!number_fits(type, least) || !number_fits(type, most))
      return error_set(error, ERROR_INPUT, "%.17Lg does not fit %s", number_fits(type, least) ? most : least,
                       number_type_name(type));
  }
  return true;
}

bool buffer_make_contents(Buffer *buffer, GError **error) {
  if (buffer->path) return load(buffer, error);
  if (!check_fill(buffer, error) || !allocate(buffer, error)) return false;
  element_fill(&buffer->element, &buffer->fill, buffer->before, 0, buffer->count);
  return true;
}

static json_t *number_json(long double value) {
  if (!isfinite(value)) return json_null();
  return value == truncl(value) && fabsl(value) < 0x1p63L ? json_integer((json_int_t)value) : json_real((double)value);
}

static json_t *text_json(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

json_t *buffer_summary(const Buffer *buffer, const char *after) {
  const Element *element = &buffer->element;
  json_int_t changed = 0, finite = 0, not_finite = 0;
  long double least = INFINITY, most = -INFINITY, sum = 0;
  json_t *first = json_array();
  for (size_t start = 0; start < buffer_bytes(buffer); start += element->bytes) {
    changed += memcmp(buffer->before + start, after + start, element->bytes) != 0;
    for (size_t i = 0; i < element->fields->len; i++) {
      const ElementField *field = element_field(element, i);
      const long double value = number_read(field->type, after + start + field->offset);
      if (finite + not_finite < FIRST_VALUES) json_array_append_new(first, number_json(value));
      ++*(isfinite(value) ? &finite : &not_finite);
      if (!isfinite(value)) continue;
      least = MIN(least, value);
      most = MAX(most, value);
      sum += value;
    }
  }
  return json_pack("{s:o, s:o, s:o, s:I, s:I, s:o, s:o, s:o, s:I, s:o}", "name", text_json(buffer->name), "kernel",
                   text_json(buffer->kernel), "type", text_json(buffer->type), "elements", (json_int_t)buffer->count,
                   "changed", changed, "min", number_json(least), "max", number_json(most), "mean",
                   number_json(finite ? sum / finite : NAN), "not_finite", not_finite, "first", first);
}

bool buffer_save(const Buffer *buffer, char *after, const char *path, GError **error) {
  const NumberType type = element_is_uniform(&buffer->element) ? element_field(&buffer->element, 0)->type : BYTE;
  const size_t each = buffer->element.bytes / type.bytes;
  NpyArray array = {type, each > 1 ? 2 : 1, {buffer->count, each}, after};
  if (buffer->shape) array.axes = buffer->shape->len;
  for (unsigned axis = 0; buffer->shape && axis < array.axes; axis++)
    array.shape[axis] = g_array_index(buffer->shape, size_t, axis);
  return npy_write(&array, path, error);
}
