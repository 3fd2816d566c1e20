// A Hugging Face config.json. It gives sizes but no parameter count, so the matrices that they imply are added up;
// biases and small norms, well under a thousandth of any real model, are left out.
#include "formats/llm_readers.h"

#include <math.h>
#include <string.h>

typedef struct Config {
  const char *path;
  const json_t *root, *text; // they differ in a multimodal model
  GError *error;             // the first bad field
} Config;

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The first of the synonyms that is there and not null.
static const json_t *find(const Config *config, const char *const *keys, const char **found) {
  const json_t *places[] = {config->text, json_object_get(config->text, "attn_config"),
                            json_object_get(config->text, "ffn_config")};
  for (; *keys; keys++) {
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
      const json_t *value = json_object_get(places[i], *keys);
      if (!value || json_is_null(value)) continue;
      if (found) *found = *keys;
      return value;
    }
  }
  return NULL;
}

static double count_from(Config *config, const char *const *keys, double least, double otherwise) {
  const char *key = NULL;
  const json_t *value = find(config, keys, &key);
  if (!value) return otherwise;
  double number = json_number_value(value);
  if (json_is_number(value) && number >= least && number <= 1e10 && number == floor(number)) return number;
  if (!config->error)
    error_set(&config->error, ERROR_INPUT, "%s: %s must be a whole number from %g to 1e10", config->path, key, least);
  return 1;
}

// A size, which cannot be 0; a count, which can.
static double size(Config *config, const char *const *keys, double otherwise) {
  return count_from(config, keys, 1, otherwise);
}
static double count(Config *config, const char *const *keys) {
  return count_from(config, keys, 0, 0);
}

static double required(Config *config, const char *const *keys) {
  if (!find(config, keys, NULL) && !config->error)
    error_set(&config->error, ERROR_INPUT, "%s lacks %s: is it the config.json of a language model?", config->path,
              keys[0]);
  return size(config, keys, 1);
}

static bool flag(const Config *config, const char *key) {
  return json_is_true(json_object_get(config->text, key));
}

static bool is_one_of(const LlmShape *shape, const char *const *families) {
  return g_strv_contains(families, shape->architecture);
}

static bool is_gemma3(const LlmShape *shape) {
  return is_one_of(shape, KEYS("gemma3", "gemma3_text"));
}

// Whether the feed-forward part has two matrices, not three.
static bool is_ungated(const LlmShape *shape) {
  return is_one_of(shape, KEYS("gpt2", "gptj", "gpt_neo", "gpt_neox", "gpt_bigcode", "opt", "bloom", "falcon", "mpt",
                               "phi", "starcoder2", "nemotron", "codegen", "persimmon", "arcee", "apertus"));
}

static bool is_known(const LlmShape *shape) {
  for (const char *const *family = KEYS("llama", "mistral", "mixtral", "qwen", "gemma", "deepseek", "phi", "gpt_oss",
                                        "cohere", "olmo", "granite", "glm", "kimi", "internlm", "smollm");
       *family; family++)
    if (g_str_has_prefix(shape->architecture, *family)) return true;
  return is_ungated(shape);
}

static const char *unsupported_sign(const Config *config, const LlmShape *shape) {
  const char *key = NULL;
  if (find(config,
           KEYS("state_size", "mamba_d_state", "ssm_state_size", "ssm_cfg", "linear_attn_config", "attn_type_list",
                "linear_num_value_heads", "hybrid_override_pattern", "block_configs", "num_kv_shared_layers"),
           &key))
    return key;
  if (json_is_true(json_object_get(config->root, "is_encoder_decoder"))) return "is_encoder_decoder";
  const json_t *types = json_object_get(config->text, "layer_types");
  for (size_t i = 0; i < json_array_size(types); i++) {
    const char *type = json_string_value(json_array_get(types, i));
    if (!type || !g_strv_contains(KEYS("attention", "full_attention", "sliding_attention", "chunked_attention"), type))
      return "layer_types";
  }
  return llm_is_other_family(shape->architecture) ? "model_type" : NULL;
}

static void read_window(Config *config, LlmShape *shape) {
  if (json_is_false(json_object_get(config->text, "use_sliding_window"))) return;
  shape->window_tokens = count(config, KEYS("sliding_window", "attention_chunk_size"));
  if (shape->window_tokens == 0) return;
  const json_t *types = json_object_get(config->text, "layer_types");
  for (size_t i = 0; i < json_array_size(types) && (double)i < shape->layers; i++) {
    const char *type = json_string_value(json_array_get(types, i));
    shape->windowed_layers += g_str_has_prefix(type, "sliding") || g_str_has_prefix(type, "chunked");
  }
  if (json_is_array(types)) return;
  double period = size(config, KEYS("sliding_window_pattern"), llm_window_period(shape->architecture));
  double full_layers = period > 0 ? floor(shape->layers / period) : count(config, KEYS("max_window_layers"));
  shape->windowed_layers = fmax(shape->layers - full_layers, 0);
}

// Returns the parameters of one layer's attention.
static double read_latent_attention(Config *config, LlmShape *shape) {
  double rank = required(config, KEYS("kv_lora_rank")), rope = count(config, KEYS("qk_rope_head_dim"));
  double plain = required(config, KEYS("qk_nope_head_dim")), query_rank = count(config, KEYS("q_lora_rank"));
  shape->key_dim = plain + rope;
  shape->value_dim = size(config, KEYS("v_head_dim"), plain);
  shape->latent_dim = rank + rope;
  shape->kv_heads = 1;
  double queries = shape->heads * shape->key_dim;
  return (query_rank > 0 ? query_rank * (shape->hidden + queries) : shape->hidden * queries) +
         shape->hidden * shape->latent_dim + rank * shape->heads * (plain + shape->value_dim) +
         shape->heads * shape->value_dim * shape->hidden;
}

static double read_attention(Config *config, LlmShape *shape) {
  // Gemma 3's files leave out what equals the family's defaults.
  const char *const *heads = KEYS("num_attention_heads", "n_head", "n_heads", "num_heads");
  shape->heads = is_gemma3(shape) ? size(config, heads, 8) : required(config, heads);
  if (find(config, KEYS("kv_lora_rank"), NULL)) return read_latent_attention(config, shape);
  shape->kv_heads = size(
      config,
      KEYS("num_key_value_heads", "num_kv_heads", "n_head_kv", "n_kv_heads", "kv_n_heads", "multi_query_group_num"),
      is_gemma3(shape) ? 4 : shape->heads);
  if (flag(config, "multi_query") && !flag(config, "new_decoder_architecture")) shape->kv_heads = 1;
  shape->key_dim = size(config, KEYS("head_dim", "kv_channels"), is_gemma3(shape) ? 256 : shape->hidden / shape->heads);
  shape->value_dim = size(config, KEYS("v_head_dim"), shape->key_dim);
  return shape->hidden * (shape->heads + shape->kv_heads) * (shape->key_dim + shape->value_dim);
}

static double count_expert_layers(Config *config, const LlmShape *shape) {
  double step = size(config, KEYS("decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_freq"), 1);
  double dense = count(config, KEYS("first_k_dense_replace", "num_dense_layers")) +
                 (double)json_array_size(json_object_get(config->text, "mlp_only_layers"));
  return fmax(floor((shape->layers - dense) / step), 0);
}

// Returns the parameters of all layers' feed-forward parts, or 0 if the file has no size for them.
static double read_feed_forward(Config *config, LlmShape *shape) {
  bool ungated = is_ungated(shape);
  double per_unit = shape->hidden * (ungated ? 2 : 3);
  double width =
      size(config, KEYS("intermediate_size", "ffn_hidden_size", "ffn_dim", "n_inner"), ungated ? 4 * shape->hidden : 0);
  if (is_one_of(shape, KEYS("qwen"))) width /= 2; // it counts the gate too
  double experts = count(config, KEYS("num_local_experts", "n_routed_experts", "num_experts", "moe_num_experts"));
  if (experts <= 1) return shape->layers * per_unit * width;

  shape->experts = experts;
  shape->active_experts = required(config, KEYS("num_experts_per_tok", "experts_per_token", "moe_top_k", "moe_k"));
  double expert_width = size(config, KEYS("moe_intermediate_size"), width);
  double shared_width = count(config, KEYS("n_shared_experts", "num_shared_experts")) * expert_width +
                        count(config, KEYS("shared_expert_intermediate_size", "shared_intermediate_size"));
  if (g_str_has_prefix(shape->architecture, "llama4")) shared_width = expert_width;
  double expert_layers = count_expert_layers(config, shape);
  shape->expert_params = expert_layers * experts * per_unit * expert_width;
  if (expert_width == 0) return 0;
  return shape->expert_params + expert_layers * (per_unit * shared_width + shape->hidden * experts) +
         (shape->layers - expert_layers) * per_unit * size(config, KEYS("intermediate_size_mlp"), width);
}

// A member of the language model's part, or else of the whole.
static const json_t *inherited(const Config *config, const char *key) {
  const json_t *value = json_object_get(config->text, key);
  return value && !json_is_null(value) ? value : json_object_get(config->root, key);
}

static double dtype_bits(const Config *config) {
  const char *dtype = json_string_value(inherited(config, "torch_dtype"));
  if (!dtype) dtype = json_string_value(inherited(config, "dtype"));
  if (!dtype) return 0;
  if (strstr(dtype, "float16")) return 16;
  if (strstr(dtype, "float8")) return 8;
  return strstr(dtype, "float32") ? 32 : 0;
}

// With the scales that each group of weights carries; 0 for a method that is not known.
static double quantised_bits(const json_t *quantisation) {
  const json_t *groups = json_object_get(quantisation, "config_groups");
  const json_t *weights = json_object_get(json_object_iter_value(json_object_iter((json_t *)groups)), "weights");
  if (!weights) weights = quantisation;
  double bits = 0, group = json_number_value(json_object_get(weights, "group_size"));
  for (const char *const *key = KEYS("bits", "num_bits", "w_bit"); *key && bits == 0; key++)
    bits = json_number_value(json_object_get(weights, *key));
  double scale_bits = g_strcmp0(json_string_value(json_object_get(weights, "type")), "float") == 0 ? 8 : 16 + bits;
  if (bits >= 1 && bits <= 16) return bits + (group >= 8 ? scale_bits / group : 0);
  const char *method = json_string_value(json_object_get(quantisation, "quant_method"));
  if (json_is_true(json_object_get(quantisation, "load_in_4bit"))) return 4.5;
  if (json_is_true(json_object_get(quantisation, "load_in_8bit")) || (method && strstr(method, "fp8"))) return 8;
  return g_strcmp0(method, "mxfp4") == 0 ? 4.25 : 0;
}

static void read_weight_bytes(const Config *config, double vocabulary_params, LlmShape *shape) {
  const json_t *quantisation = inherited(config, "quantization_config");
  if (!json_is_object(quantisation)) {
    shape->weight_bytes = shape->params * dtype_bits(config) / 8;
    return;
  }
  double bits = quantised_bits(quantisation);
  // Embeddings stay at 16 bits, and MXFP4 is for experts only.
  bool experts_only = g_strcmp0(json_string_value(json_object_get(quantisation, "quant_method")), "mxfp4") == 0;
  double quantised = experts_only && shape->experts > 0 ? shape->expert_params : shape->params - vocabulary_params;
  if (bits > 0) shape->weight_bytes = (quantised * bits + (shape->params - quantised) * 16) / 8;
}

static bool is_tied(const Config *config, const LlmShape *shape) {
  const json_t *tied = inherited(config, "tie_word_embeddings");
  if (json_is_boolean(tied)) return json_is_true(tied);
  return g_str_has_prefix(shape->architecture, "gemma") || g_str_has_prefix(shape->architecture, "cohere") ||
         is_one_of(shape, KEYS("gpt2", "gpt_neo", "gpt_bigcode", "opt", "bloom", "falcon", "mpt", "starcoder2"));
}

static void read_sizes(Config *config, bool needs_params, LlmShape *shape) {
  shape->layers = required(config, KEYS("num_hidden_layers", "n_layer", "n_layers", "num_layers"));
  shape->hidden = required(config, KEYS("hidden_size", "n_embd", "d_model", "n_embed"));
  shape->max_context_tokens = count(config, KEYS("max_position_embeddings", "n_positions", "max_seq_len"));
  double attention = read_attention(config, shape), feed_forward = read_feed_forward(config, shape);
  read_window(config, shape);
  const char *const *vocabulary_keys = KEYS("vocab_size", "padded_vocab_size");
  double vocabulary = size(config, vocabulary_keys, is_gemma3(shape) ? 262208 : 0);
  shape->packed = json_is_object(inherited(config, "quantization_config"));
  if (feed_forward == 0 || vocabulary == 0) {
    if (needs_params || shape->packed) required(config, vocabulary == 0 ? vocabulary_keys : KEYS("intermediate_size"));
    return;
  }
  double table = vocabulary * shape->hidden, positions = 0;
  if (is_one_of(shape, KEYS("gpt2", "gpt_neo", "gpt_bigcode", "opt")))
    positions = shape->max_context_tokens * shape->hidden;
  shape->unread_params = (is_tied(config, shape) ? 0 : table) + positions;
  shape->params =
      table + shape->unread_params + feed_forward + shape->layers * (attention + 2 * shape->hidden) + shape->hidden;
  read_weight_bytes(config, table + shape->unread_params, shape);
}

bool hf_config_read(const char *path, bool needs_params, LlmShape *shape, GError **error) {
  json_t *root = llm_read_json(path, "model configuration", error);
  if (!root) return false;
  Config config = {path, root, root, NULL};
  for (const char *const *key = KEYS("text_config", "llm_config", "language_config"); *key; key++)
    if (json_is_object(json_object_get(root, *key))) config.text = json_object_get(root, *key);
  shape->origin = "config.json";
  llm_set_architecture(shape, json_string_value(inherited(&config, "model_type")));
  const char *sign = unsupported_sign(&config, shape);
  if (sign)
    llm_refuse_architecture(path, shape, sign, &config.error);
  else
    read_sizes(&config, needs_params, shape);
  if (needs_params && json_object_get(root, "vision_config"))
    llm_note(&shape->notes, "Only the language model is counted, not the vision tower.");
  if (needs_params && !is_known(shape))
    llm_note(&shape->notes, "This model_type is not known, so its parameters are counted as a Llama's would be.");
  json_decref(root);
  if (!config.error) return true;
  g_propagate_error(error, config.error);
  return false;
}
