#include "model/llm_work.h"

#include <math.h>

void llm_guess_shape(LlmShape *shape) {
  static const struct {
    double params, layers, hidden;
  } sizes[] = {{1.24e9, 16, 2048}, {3.21e9, 28, 3072}, {8.03e9, 32, 4096}, {70.6e9, 80, 8192}, {406e9, 126, 16384}};
  enum { LAST = G_N_ELEMENTS(sizes) - 1, HEAD_DIM = 128, KV_HEADS = 8, VOCABULARY = 128256 };
  // Geometric between two sizes; beyond the ends, depth and width each grow as the cube root.
  double inside = CLAMP(shape->params, sizes[0].params, sizes[LAST].params), beyond = cbrt(shape->params / inside);
  size_t i = 0;
  while (i + 1 < LAST && sizes[i + 1].params < inside) i++;
  double along = log(inside / sizes[i].params) / log(sizes[i + 1].params / sizes[i].params);
  shape->layers = fmax(1, round(beyond * sizes[i].layers * pow(sizes[i + 1].layers / sizes[i].layers, along)));
  shape->heads =
      fmax(1, round(beyond * sizes[i].hidden * pow(sizes[i + 1].hidden / sizes[i].hidden, along) / HEAD_DIM));
  shape->hidden = shape->heads * HEAD_DIM;
  shape->kv_heads = fmin(KV_HEADS, shape->heads);
  shape->key_dim = shape->value_dim = HEAD_DIM;
  if (!shape->origin) shape->unread_params = fmin(VOCABULARY * shape->hidden, 0.07 * shape->params);
}

double llm_params_used(const LlmShape *shape, double tokens) {
  if (shape->experts == 0) return shape->params;
  return shape->params - shape->expert_params * pow(1 - shape->active_experts / shape->experts, tokens);
}

double llm_decode_pairs(const LlmShape *shape, double tokens) {
  return (shape->layers - shape->windowed_layers) * tokens +
         shape->windowed_layers * fmin(tokens, shape->window_tokens);
}

double llm_prefill_pairs(const LlmShape *shape, double tokens) {
  double past_window = fmax(tokens - shape->window_tokens, 0);
  return (shape->layers * tokens * tokens - shape->windowed_layers * past_window * past_window) / 2;
}

double llm_kv_bytes(const LlmSetup *setup, double tokens) {
  const LlmShape *shape = &setup->shape;
  // A head cannot be cut, so GPUs beyond the number of heads hold copies. A latent is one head.
  double heads = setup->tensor_parallel ? ceil(shape->kv_heads / setup->gpus) * setup->gpus : shape->kv_heads;
  double elements = shape->latent_dim > 0 ? shape->latent_dim : shape->key_dim + shape->value_dim;
  return llm_decode_pairs(shape, tokens) * heads * elements * setup->kv_bits / 8;
}

double llm_decode_attention_flops(const LlmShape *shape, double tokens) {
  // Latent attention decodes with the latent as both key and value.
  double width = shape->latent_dim > 0 ? 2 * shape->latent_dim : shape->key_dim + shape->value_dim;
  return 2 * llm_decode_pairs(shape, tokens) * shape->heads * width;
}

double llm_prefill_attention_flops(const LlmShape *shape, double tokens) {
  return 2 * llm_prefill_pairs(shape, tokens) * shape->heads * (shape->key_dim + shape->value_dim);
}
