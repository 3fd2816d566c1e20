// The readers behind llm_file_read(), and what they share.
#pragma once

#include "formats/llm_file.h"

#include <jansson.h>

// Leaves `params` at 0 if the file has no vocabulary or feed-forward size and `needs_params` is false.
bool hf_config_read(const char *path, bool needs_params, LlmShape *shape, GError **error);

// `path` is any one file of the model; the other shards and a config.json are looked for beside it.
bool safetensors_read(const char *path, LlmShape *shape, GError **error);
// As above, for the shards that a model.safetensors.index.json lists.
bool safetensors_read_index(const char *path, LlmShape *shape, GError **error);

// `path` is any one file of the model.
bool gguf_read(const char *path, LlmShape *shape, GError **error);

// The paths of all files of the model, given one called NAME-00002-of-00005.EXT; just `path` for any other name.
GPtrArray *llm_shard_paths(const char *path);

// Parses a JSON object as Python writes it. All numbers become reals. `what` names the text in errors.
json_t *llm_parse_json(const char *text, size_t bytes, const char *path, const char *what, GError **error);
json_t *llm_read_json(const char *path, const char *what, GError **error);

void llm_set_architecture(LlmShape *shape, const char *name);

// One layer in how many attends to the whole context, in families whose files give a window but no layout; 0 where all
// layers have the window.
double llm_window_period(const char *architecture);

// Refuses by name a model that is not a stack of attention layers. `sign` is what gave it away.
bool llm_refuse_architecture(const char *path, const LlmShape *shape, const char *sign, GError **error);
// Whether the name is that of a family of encoders or recurrent models.
bool llm_is_other_family(const char *architecture);

#define LLM_NOTE_WEIGHTS_CUT_SHORT "The file ends before its weights do; the figures come from its header."
