// A mixture of experts has tens of thousands of tensors, too many to build JSON trees for within an answer's time. So
// the one spelling that the safetensors library writes is scanned directly, and any other goes to Jansson.
#include "formats/safetensors_header.h"

#include "formats/llm_readers.h"

#include <math.h>
#include <string.h>

enum { MOST_SCANNED_DIMENSIONS = 8, LONGEST_SCANNED_NAME = 255 };
#define LARGEST_COUNT 1e15

// As the header has it. A value that is no number is NaN.
typedef struct Entry {
  const char *name, *dtype;
  const double *shape;
  size_t dimensions;
  double begin, end;
} Entry;

// 0 for a type that names no width, whose size then goes unchecked.
static double dtype_bits(const char *dtype) {
  if (strcmp(dtype, "BOOL") == 0) return 8;
  while (*dtype && !g_ascii_isdigit(*dtype)) dtype++;
  double bits = 0;
  while (g_ascii_isdigit(*dtype)) bits = 10 * bits + (*dtype++ - '0');
  return bits;
}

static bool is_count(double number) {
  return number >= 0 && number <= LARGEST_COUNT && number == floor(number);
}

// Returns what is wrong with the entry, or NULL.
static const char *measure(const Entry *entry, SafeTensor *tensor) {
  if (!is_count(entry->begin) || !is_count(entry->end)) return "has absurd data_offsets";
  *tensor = (SafeTensor){.name = entry->name,
                         .elements = 1,
                         .bytes = entry->end - entry->begin,
                         .end = entry->end,
                         .rows = entry->dimensions > 0 ? entry->shape[0] : 0,
                         .columns = entry->dimensions > 1 ? entry->shape[1] : 0};
  for (size_t i = 0; i < entry->dimensions; i++) {
    tensor->elements *= entry->shape[i];
    if (!is_count(entry->shape[i]) || tensor->elements > LARGEST_COUNT) return "has an absurd shape";
  }
  double bits = dtype_bits(entry->dtype);
  if (tensor->bytes < 0 || (bits > 0 && ceil(tensor->elements * bits / 8) != tensor->bytes))
    return "has data_offsets that do not match its shape";
  return NULL;
}

// The scanning functions move *at past what they match.
static bool scan_literal(const char **at, const char *literal) {
  const char *next = *at;
  while (*literal && *next == *literal) next++, literal++;
  if (!*literal) *at = next;
  return !*literal;
}

// ASCII without escapes.
static bool scan_string(const char **at, char text[LONGEST_SCANNED_NAME + 1]) {
  if (!scan_literal(at, "\"")) return false;
  const char *start = *at, *end = start;
  while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\') end++;
  if (*end != '"' || end - start > LONGEST_SCANNED_NAME) return false;
  *(char *)mempcpy(text, start, (size_t)(end - start)) = '\0';
  *at = end + 1;
  return true;
}

static bool scan_number(const char **at, double *number) {
  const char *start = *at, *end = start;
  guint64 value = 0;
  while (g_ascii_isdigit(*end)) value = 10 * value + (guint64)(*end++ - '0');
  *number = (double)value;
  *at = end;
  return end > start && end - start <= 15 && (*start != '0' || end - start == 1);
}

static bool scan_metadata(const char **at) {
  char text[LONGEST_SCANNED_NAME + 1];
  do {
    if (!scan_string(at, text) || !scan_literal(at, ":") || !scan_string(at, text)) return false;
  } while (scan_literal(at, ","));
  return scan_literal(at, "}");
}

static bool scan_tensor(const char **at, GArray *tensors, GStringChunk *names) {
  char name[LONGEST_SCANNED_NAME + 1], dtype[LONGEST_SCANNED_NAME + 1];
  double shape[MOST_SCANNED_DIMENSIONS];
  Entry entry = {.dtype = dtype, .shape = shape};
  if (!scan_string(at, name) || !scan_literal(at, ":{\"dtype\":") || !scan_string(at, dtype) ||
      !scan_literal(at, ",\"shape\":["))
    return false;
  for (; **at != ']'; entry.dimensions++)
    if (entry.dimensions == MOST_SCANNED_DIMENSIONS || (entry.dimensions > 0 && !scan_literal(at, ",")) ||
        !scan_number(at, &shape[entry.dimensions]))
      return false;
  entry.name = g_string_chunk_insert(names, name);
  SafeTensor tensor;
  if (!scan_literal(at, "],\"data_offsets\":[") || !scan_number(at, &entry.begin) || !scan_literal(at, ",") ||
      !scan_number(at, &entry.end) || !scan_literal(at, "]}") || measure(&entry, &tensor))
    return false;
  g_array_append_val(tensors, tensor);
  return true;
}

// False for any other spelling, and for any fault.
static bool scan(const char *text, size_t bytes, GArray *tensors, GStringChunk *names) {
  const char *at = text;
  if (!scan_literal(&at, "{")) return false;
  do {
    if (scan_literal(&at, "\"__metadata__\":{") ? !scan_metadata(&at) : !scan_tensor(&at, tensors, names)) return false;
  } while (scan_literal(&at, ","));
  return scan_literal(&at, "}") && at + strspn(at, " ") == text + bytes;
}

static double number_at(const json_t *array, size_t index) {
  const json_t *value = json_array_get(array, index);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *measure_json(const char *name, const json_t *value, SafeTensor *tensor) {
  const char *dtype = json_string_value(json_object_get(value, "dtype"));
  const json_t *shape = json_object_get(value, "shape"), *offsets = json_object_get(value, "data_offsets");
  if (!dtype || !json_is_array(shape) || json_array_size(offsets) != 2) return "lacks its dtype, shape or data_offsets";
  g_autofree double *sides = g_new(double, json_array_size(shape));
  for (size_t i = 0; i < json_array_size(shape); i++) sides[i] = number_at(shape, i);
  Entry entry = {name, dtype, sides, json_array_size(shape), number_at(offsets, 0), number_at(offsets, 1)};
  return measure(&entry, tensor);
}

static bool visit_json(json_t *header, const char *path, SafeTensorVisitor *visit, void *context, GError **error) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(header, name, value) {
    if (g_str_equal(name, "__metadata__")) continue;
    SafeTensor tensor;
    const char *fault = measure_json(name, value, &tensor);
    if (fault) {
      g_autofree char *printable = g_strescape(name, NULL);
      return error_set(error, ERROR_INPUT, "%s: the tensor '%.80s' %s", path, printable, fault);
    }
    visit(&tensor, context);
  }
  return true;
}

bool safetensors_visit(const char *text, size_t bytes, const char *path, SafeTensorVisitor *visit, void *context,
                       GError **error) {
  g_autoptr(GArray) tensors = g_array_new(FALSE, FALSE, sizeof(SafeTensor));
  g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 14);
  if (scan(text, bytes, tensors, names)) {
    for (unsigned i = 0; i < tensors->len; i++) visit(&g_array_index(tensors, SafeTensor, i), context);
    return true;
  }
  json_t *header = llm_parse_json(text, bytes, path, "safetensors header", error);
  bool visited = header && visit_json(header, path, visit, context, error);
  json_decref(header);
  return visited;
}
