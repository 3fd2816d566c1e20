// A GGUF header: a magic number, a version, two counts, that many typed key-value pairs, then that many descriptions of
// tensors. Every count and length is checked against the file's size and a cap before anything loops or allocates.
#include "formats/cursor.h"
#include "formats/llm_readers.h"

#include <math.h>
#include <string.h>

enum {
  LARGEST_HEADER_BYTES = 64 << 20,
  MOST_PAIRS = 1 << 16,
  MOST_TENSORS = 1 << 18,
  MOST_LAYERS = 1 << 12,
  MOST_DIMENSIONS = 4,
  DEEPEST_ARRAY = 4,
  LONGEST_NAME = 255,
};

enum { TYPE_STRING = 8, TYPE_ARRAY = 9 };

// By the number of the type. The kind is unsigned, signed or floating.
static const struct {
  unsigned bytes;
  char kind;
} VALUE_TYPES[] = {{1, 'u'}, {1, 's'}, {2, 'u'}, {2, 's'}, {4, 'u'}, {4, 's'}, {4, 'f'},
                   {1, 'u'}, {0, 0},   {0, 0},   {8, 'u'}, {8, 's'}, {8, 'f'}};

// A tensor is stored in blocks of so many elements and bytes.
static const struct {
  unsigned elements, bytes;
} TENSOR_TYPES[] = {
    [0] = {1, 4},      // F32
    [1] = {1, 2},      // F16
    [2] = {32, 18},    // Q4_0
    [3] = {32, 20},    // Q4_1
    [6] = {32, 22},    // Q5_0
    [7] = {32, 24},    // Q5_1
    [8] = {32, 34},    // Q8_0
    [9] = {32, 36},    // Q8_1
    [10] = {256, 84},  // Q2_K
    [11] = {256, 110}, // Q3_K
    [12] = {256, 144}, // Q4_K
    [13] = {256, 176}, // Q5_K
    [14] = {256, 210}, // Q6_K
    [15] = {256, 292}, // Q8_K
    [16] = {256, 66},  // IQ2_XXS
    [17] = {256, 74},  // IQ2_XS
    [18] = {256, 98},  // IQ3_XXS
    [19] = {256, 50},  // IQ1_S
    [20] = {32, 18},   // IQ4_NL
    [21] = {256, 110}, // IQ3_S
    [22] = {256, 82},  // IQ2_S
    [23] = {256, 136}, // IQ4_XS
    [24] = {1, 1},     // I8
    [25] = {1, 2},     // I16
    [26] = {1, 4},     // I32
    [27] = {1, 8},     // I64
    [28] = {1, 8},     // F64
    [29] = {256, 56},  // IQ1_M
    [30] = {1, 2},     // BF16
    [34] = {256, 54},  // TQ1_0
    [35] = {256, 66},  // TQ2_0
    [39] = {32, 17},   // MXFP4
    [40] = {64, 36},   // NVFP4
};

typedef struct Gguf {
  Cursor *cursor;      // of the file being read
  GHashTable *numbers; // key -> double; for an array with a value a layer, their mean
  LlmShape *shape;
  double embedding_params;
  bool has_output, cut_short;
} Gguf;

static bool check(const Gguf *gguf, GError **error) {
  return cursor_check(gguf->cursor, "GGUF header", error);
}

static bool refuse(const Gguf *gguf, const char *what, uint64_t value, GError **error) {
  return check(gguf, error) &&
         error_set(error, ERROR_INPUT,
                   "%s: the GGUF header is corrupt: %s is %" G_GUINT64_FORMAT " near byte %" G_GUINT64_FORMAT,
                   gguf->cursor->path, what, value, gguf->cursor->position);
}

// Keeps the start of a longer string.
static void read_name(Cursor *cursor, char name[LONGEST_NAME + 1]) {
  uint64_t length = cursor_unsigned(cursor, 8);
  size_t kept = MIN(length, LONGEST_NAME);
  cursor_read(cursor, name, kept);
  name[kept] = '\0';
  cursor_skip(cursor, length - kept);
}

static double read_scalar(Cursor *cursor, uint64_t type) {
  unsigned bytes = VALUE_TYPES[type].bytes;
  union {
    uint64_t bits;
    double wide;
  } value = {cursor_unsigned(cursor, bytes)};
  union {
    uint32_t bits;
    float narrow;
  } half = {(uint32_t)value.bits};
  if (VALUE_TYPES[type].kind == 'f') return bytes == 4 ? half.narrow : value.wide;
  bool negative = VALUE_TYPES[type].kind == 's' && value.bits >> (8 * bytes - 1);
  return (double)value.bits - (negative ? ldexp(1, 8 * (int)bytes) : 0);
}

static bool read_array(Gguf *gguf, unsigned depth, double *mean, GError **error) {
  Cursor *cursor = gguf->cursor;
  uint64_t type = cursor_unsigned(cursor, 4), count = cursor_unsigned(cursor, 8);
  if (type >= G_N_ELEMENTS(VALUE_TYPES)) return refuse(gguf, "the type of an array", type, error);
  if (count > LARGEST_HEADER_BYTES / 8) return refuse(gguf, "the length of an array", count, error);
  if (depth > DEEPEST_ARRAY) return refuse(gguf, "the nesting of arrays", depth, error);
  if (type == TYPE_STRING) {
    for (uint64_t i = 0; i < count && cursor_skip(cursor, cursor_unsigned(cursor, 8)); i++) continue;
  } else if (type == TYPE_ARRAY) {
    for (uint64_t i = 0; i < count; i++)
      if (!read_array(gguf, depth + 1, NULL, error)) return false;
  } else if (mean && count > 0 && count <= MOST_LAYERS) {
    *mean = 0;
    for (uint64_t i = 0; i < count; i++) *mean += read_scalar(cursor, type);
    *mean /= (double)count;
  } else {
    cursor_skip(cursor, count * VALUE_TYPES[type].bytes);
  }
  return check(gguf, error);
}

static bool read_pair(Gguf *gguf, GError **error) {
  char key[LONGEST_NAME + 1], text[LONGEST_NAME + 1];
  read_name(gguf->cursor, key);
  uint64_t type = cursor_unsigned(gguf->cursor, 4);
  if (type >= G_N_ELEMENTS(VALUE_TYPES)) return refuse(gguf, "the type of a value", type, error);
  double number = NAN;
  if (type == TYPE_STRING) {
    read_name(gguf->cursor, text);
    if (g_str_equal(key, "general.architecture")) llm_set_architecture(gguf->shape, text);
  } else if (type == TYPE_ARRAY) {
    if (!read_array(gguf, 1, &number, error)) return false;
    // This key holds either a period or, as here, a flag for each layer.
    if (g_str_has_suffix(key, ".sliding_window_pattern")) g_strlcat(key, ".share", sizeof key);
  } else {
    number = read_scalar(gguf->cursor, type);
  }
  if (!isnan(number)) g_hash_table_replace(gguf->numbers, g_strdup(key), g_memdup2(&number, sizeof number));
  return check(gguf, error);
}

// Experts are stacked in blk.0.ffn_up_exps.weight or, in older files, numbered as in blk.0.ffn_up.3.weight.
static bool is_expert(const char *name) {
  const char *part = strstr(name, ".ffn_"), *next = part ? strchr(part + 1, '.') : NULL;
  return next && (strstr(part, "_exps.") || g_ascii_isdigit(next[1]));
}

// `end` grows to where the tensor's data ends, counted from the start of all data.
static bool read_tensor(Gguf *gguf, double *end, GError **error) {
  char name[LONGEST_NAME + 1];
  read_name(gguf->cursor, name);
  uint64_t dimensions = cursor_unsigned(gguf->cursor, 4);
  if (dimensions < 1 || dimensions > MOST_DIMENSIONS) return refuse(gguf, "the rank of a tensor", dimensions, error);
  double elements = 1;
  for (uint64_t i = 0; i < dimensions; i++) {
    uint64_t extent = cursor_unsigned(gguf->cursor, 8);
    elements *= (double)extent;
    if (elements > 1e13) return refuse(gguf, "a side of a tensor", extent, error);
  }
  uint64_t type = cursor_unsigned(gguf->cursor, 4), offset = cursor_unsigned(gguf->cursor, 8);
  if (!check(gguf, error)) return false;
  if (type > 255) return refuse(gguf, "the type of a tensor", type, error);
  if (offset > (uint64_t)1 << 50) return refuse(gguf, "the offset of a tensor", offset, error);
  if (type >= G_N_ELEMENTS(TENSOR_TYPES) || TENSOR_TYPES[type].elements == 0)
    return error_set(error, ERROR_UNSUPPORTED, "%s: GGUF tensor type %u is not supported; use --params and --bits",
                     gguf->cursor->path, (unsigned)type);
  if (strstr(name, ".ssm_") || strstr(name, ".time_mix_") || strstr(name, ".shortconv."))
    return llm_refuse_architecture(gguf->cursor->path, gguf->shape, "it has recurrent layers", error);
  double bytes = ceil(elements / TENSOR_TYPES[type].elements) * TENSOR_TYPES[type].bytes;
  *end = fmax(*end, (double)offset + bytes);
  gguf->shape->params += elements;
  gguf->shape->weight_bytes += bytes;
  if (is_expert(name)) gguf->shape->expert_params += elements;
  if (g_str_equal(name, "token_embd.weight")) gguf->embedding_params = elements;
  gguf->has_output |= g_str_equal(name, "output.weight");
  return true;
}

static bool read_header(Gguf *gguf, GError **error) {
  Cursor *cursor = gguf->cursor;
  char magic[4];
  cursor_read(cursor, magic, sizeof magic);
  if (!cursor->failed && memcmp(magic, "GGUF", sizeof magic) != 0)
    return error_set(error, ERROR_INPUT, "%s is not a GGUF file: it does not start with \"GGUF\"", cursor->path);
  uint64_t version = cursor_unsigned(cursor, 4);
  if (version == 1 || version == 2 << 24 || version == 3 << 24)
    return error_set(error, ERROR_UNSUPPORTED, "%s: %s GGUF is not supported", cursor->path,
                     version == 1 ? "version 1 of" : "big-endian");
  if (version != 2 && version != 3) return refuse(gguf, "the version", version, error);
  uint64_t tensors = cursor_unsigned(cursor, 8), pairs = cursor_unsigned(cursor, 8);
  if (tensors > MOST_TENSORS) return refuse(gguf, "the number of tensors", tensors, error);
  if (pairs > MOST_PAIRS) return refuse(gguf, "the number of keys", pairs, error);
  for (uint64_t i = 0; i < pairs; i++)
    if (!read_pair(gguf, error)) return false;
  double end = 0;
  for (uint64_t i = 0; i < tensors; i++)
    if (!read_tensor(gguf, &end, error)) return false;
  gguf->cut_short |= end > (double)(cursor->file_bytes - cursor->position);
  return check(gguf, error);
}

// The value of ARCHITECTURE.name.
static double setting(const Gguf *gguf, const char *name, double otherwise) {
  g_autofree char *key = g_strconcat(gguf->shape->architecture, ".", name, NULL);
  const double *number = g_hash_table_lookup(gguf->numbers, key);
  return number ? *number : otherwise;
}

static void describe_attention(const Gguf *gguf, LlmShape *shape) {
  shape->kv_heads = setting(gguf, "attention.head_count_kv", shape->heads);
  shape->key_dim = setting(gguf, "attention.key_length", shape->hidden / shape->heads);
  shape->value_dim = setting(gguf, "attention.value_length", shape->hidden / shape->heads);
  double rank = setting(gguf, "attention.kv_lora_rank", 0);
  if (rank > 0) {
    shape->latent_dim = rank + setting(gguf, "rope.dimension_count", 0);
    shape->key_dim = setting(gguf, "attention.key_length_mla", shape->key_dim);
    shape->value_dim = setting(gguf, "attention.value_length_mla", shape->value_dim);
    shape->kv_heads = 1;
  }
  // llama.cpp applies a window only where it knows which layers have it.
  double period = setting(gguf, "attention.sliding_window_pattern", llm_window_period(shape->architecture));
  double share = setting(gguf, "attention.sliding_window_pattern.share",
                         period >= 1 ? 1 - floor(shape->layers / period) / shape->layers : 0);
  double window = setting(gguf, "attention.sliding_window", 0);
  if (window < 1 || window > 1e10 || share <= 0 || share > 1) return;
  shape->window_tokens = window;
  shape->windowed_layers = round(share * shape->layers);
}

// A header that lacks one of these still gives the weights, and the layers are left to be guessed.
static bool describe_layers(const Gguf *gguf, const char *path, LlmShape *shape, GError **error) {
  static const char *const names[] = {"block_count", "embedding_length", "attention.head_count"};
  double values[G_N_ELEMENTS(names)];
  bool complete = true;
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    values[i] = setting(gguf, names[i], NAN);
    complete &= !isnan(values[i]);
    if (values[i] < 1)
      return error_set(error, ERROR_INPUT, "%s: %s.%s is below 1", path, shape->architecture, names[i]);
  }
  if (!complete) return true;
  shape->layers = values[0];
  shape->hidden = values[1];
  shape->heads = values[2];
  describe_attention(gguf, shape);
  return true;
}

static bool describe(const Gguf *gguf, const char *path, LlmShape *shape, GError **error) {
  if (llm_is_other_family(shape->architecture))
    return llm_refuse_architecture(path, shape, "general.architecture", error);
  if (shape->params == 0) return error_set(error, ERROR_INPUT, "%s holds no weights", path);
  if (!describe_layers(gguf, path, shape, error)) return false;
  shape->max_context_tokens = fmax(setting(gguf, "context_length", 0), 0);
  shape->experts = setting(gguf, "expert_count", 0);
  if (shape->experts > 1)
    shape->active_experts = setting(gguf, "expert_used_count", 0);
  else
    shape->experts = shape->expert_params = 0;
  shape->unread_params = gguf->has_output ? gguf->embedding_params : 0;
  if (gguf->cut_short) llm_note(&shape->notes, LLM_NOTE_WEIGHTS_CUT_SHORT);
  return true;
}

bool gguf_read(const char *path, LlmShape *shape, GError **error) {
  g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GPtrArray) paths = llm_shard_paths(path);
  Gguf gguf = {.numbers = numbers, .shape = shape};
  shape->origin = "gguf";
  for (unsigned i = 0; i < paths->len; i++) {
    g_autoptr(Cursor) cursor = cursor_open(paths->pdata[i], LARGEST_HEADER_BYTES, error);
    gguf.cursor = cursor;
    if (!cursor || !read_header(&gguf, error)) return false;
  }
  const double *parts = g_hash_table_lookup(numbers, "split.count");
  if (parts && *parts > paths->len)
    return error_set(error, ERROR_INPUT, "%s is one of %g parts, which must be named like NAME-00001-of-%05.0f.gguf",
                     path, *parts, *parts);
  return describe(&gguf, path, shape, error);
}
