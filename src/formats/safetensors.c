// A safetensors file starts with the length of a JSON header that lists each tensor's type, shape and bytes. The
// tensors give the sizes exactly; the layout of attention comes from the config.json beside them, or else from their
// names.
#include "formats/cursor.h"
#include "formats/llm_readers.h"
#include "formats/safetensors_header.h"

#include <math.h>
#include <string.h>

enum { LARGEST_HEADER_BYTES = 32 << 20, USUAL_HEAD_DIM = 128 };

typedef struct Totals {
  double params, bytes, expert_params, embedding_params, vision_params;
  double layers, hidden, query_width, key_width;
  double data_bytes; // of the file being read
  bool has_output, packed, cut_short;
} Totals;

static bool name_has(const SafeTensor *tensor, const char *const *parts) {
  for (; *parts; parts++)
    if (strstr(tensor->name, *parts)) return true;
  return false;
}

#define NAME_HAS(tensor, ...) name_has(tensor, (const char *const[]){__VA_ARGS__, NULL})

static void add_tensor(const SafeTensor *tensor, void *context) {
  Totals *totals = context;
  totals->bytes += tensor->bytes;
  totals->cut_short |= tensor->end > totals->data_bytes;
  if (!g_str_has_suffix(tensor->name, ".weight")) {
    totals->packed |= NAME_HAS(tensor, "qweight", "weight_packed", "_blocks", ".absmax");
    // Scales and stored masks take room but are not parameters.
    if (NAME_HAS(tensor, "_scale", ".scales", ".attn.bias", "inv_freq")) return;
  }
  totals->params += tensor->elements;
  if (NAME_HAS(tensor, ".experts.")) {
    totals->expert_params += tensor->elements;
    return;
  }
  if (NAME_HAS(tensor, "vision", "visual", "audio_tower")) {
    totals->vision_params += tensor->elements;
    return;
  }
  if (NAME_HAS(tensor, "lm_head.", "embed_out.") || g_str_equal(tensor->name, "output.weight"))
    totals->has_output = true;
  if (NAME_HAS(tensor, "embed_tokens.weight", "tok_embeddings.weight", "wte.weight", "embed_in.weight")) {
    totals->embedding_params = tensor->elements;
    totals->hidden = tensor->columns;
  }
  if (NAME_HAS(tensor, "q_proj.weight", ".wq.weight")) totals->query_width = tensor->rows;
  if (NAME_HAS(tensor, "k_proj.weight", ".wk.weight")) totals->key_width = tensor->rows;
  const char *layer = strstr(tensor->name, "layers.");
  if (layer) totals->layers = fmax(totals->layers, (double)g_ascii_strtoull(layer + strlen("layers."), NULL, 10) + 1);
}

static bool add_file(const char *path, Totals *totals, GError **error) {
  g_autoptr(Cursor) cursor = cursor_open(path, LARGEST_HEADER_BYTES, error);
  if (!cursor) return false;
  uint64_t bytes = cursor_unsigned(cursor, 8);
  if (memcmp(&bytes, "version ", 8) == 0)
    return error_set(error, ERROR_INPUT, "%s is a Git LFS pointer; name the config.json beside it instead", path);
  g_autofree char *text = cursor_take(cursor, bytes);
  if (!cursor_check(cursor, "safetensors header", error)) return false;
  totals->data_bytes = (double)(cursor->file_bytes - cursor->position);
  return safetensors_visit(text, bytes, path, add_tensor, totals, error);
}

static bool guess_attention(const char *path, const Totals *totals, LlmShape *shape, GError **error) {
  if (totals->packed || totals->expert_params > 0)
    return error_set(error, ERROR_INPUT, "%s: a model with %s needs its config.json in the same folder", path,
                     totals->packed ? "packed weights" : "experts");
  if (totals->layers == 0 || totals->hidden == 0 || totals->key_width == 0 || totals->query_width < totals->key_width)
    return true;
  llm_note(&shape->notes, "There is no config.json, so attention is worked out from the tensors' shapes.");
  // Only the widths matter to the cache, however they are cut into heads.
  shape->layers = totals->layers;
  shape->hidden = totals->hidden;
  shape->key_dim = shape->value_dim = fmod(totals->key_width, USUAL_HEAD_DIM) == 0 ? USUAL_HEAD_DIM : totals->key_width;
  shape->kv_heads = totals->key_width / shape->key_dim;
  shape->heads = ceil(totals->query_width / shape->key_dim);
  return true;
}

static bool read_shards(const char *folder, const GPtrArray *paths, LlmShape *shape, GError **error) {
  Totals totals = {0};
  for (unsigned i = 0; i < paths->len; i++)
    if (!add_file(paths->pdata[i], &totals, error)) return false;
  if (totals.params == 0) return error_set(error, ERROR_INPUT, "%s holds no weights", (char *)paths->pdata[0]);
  g_autofree char *config = g_build_filename(folder, "config.json", NULL);
  if (!(g_file_test(config, G_FILE_TEST_EXISTS) ? hf_config_read(config, totals.packed, shape, error)
                                                : guess_attention(paths->pdata[0], &totals, shape, error)))
    return false;
  if (!totals.packed && !shape->packed) {
    if (shape->params > 0 && fabs((totals.params - totals.vision_params) / shape->params - 1) > 0.1)
      llm_note(&shape->notes, "The tensors and config.json disagree on the model's size; the tensors were believed.");
    if (shape->experts > 0 && totals.expert_params == 0)
      totals.expert_params = shape->params > 0 ? totals.params * shape->expert_params / shape->params : 0;
    shape->params = totals.params;
    shape->expert_params = shape->experts > 0 ? totals.expert_params : 0;
    shape->unread_params = totals.vision_params + (totals.has_output ? totals.embedding_params : 0);
  }
  shape->origin = "safetensors";
  shape->weight_bytes = totals.bytes;
  if (totals.cut_short) llm_note(&shape->notes, LLM_NOTE_WEIGHTS_CUT_SHORT);
  return true;
}

bool safetensors_read(const char *path, LlmShape *shape, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GPtrArray) paths = llm_shard_paths(path);
  return read_shards(folder, paths, shape, error);
}

// NULL unless every tensor is in a file of the index's own folder.
static GPtrArray *indexed_paths(const char *folder, json_t *map) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  const char *tensor = NULL;
  json_t *file = NULL;
  json_object_foreach(map, tensor, file) {
    const char *name = json_string_value(file);
    if (!name || strchr(name, '/')) return NULL;
    if (g_hash_table_add(seen, (char *)name)) g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  }
  return paths->len > 0 ? g_steal_pointer(&paths) : NULL;
}

bool safetensors_read_index(const char *path, LlmShape *shape, GError **error) {
  json_t *index = llm_read_json(path, "safetensors index", error);
  if (!index) return false;
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GPtrArray) paths = indexed_paths(folder, json_object_get(index, "weight_map"));
  json_decref(index);
  if (!paths)
    return error_set(error, ERROR_INPUT, "%s: weight_map must name a file of this folder for each tensor", path);
  return read_shards(folder, paths, shape, error);
}
