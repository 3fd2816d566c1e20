// What the speed and the memory of a decoder-only language model depend on. Counts are doubles: they only enter
// products, which a hostile file could otherwise overflow.
#pragma once

#include <stdbool.h>

enum { LLM_MOST_NOTES = 12 };

// Caveats for the report. They are static strings.
typedef struct LlmNotes {
  const char *texts[LLM_MOST_NOTES];
  unsigned count;
} LlmNotes;

static inline void llm_note(LlmNotes *notes, const char *text) {
  if (notes->count < LLM_MOST_NOTES) notes->texts[notes->count++] = text;
}

typedef struct LlmShape {
  const char *origin;    // "config.json", "safetensors" or "gguf"; NULL for a shape guessed from a parameter count
  char architecture[48]; // as the file names it, in printable ASCII; may be empty

  double params;
  double weight_bytes;  // 0 where the file does not say
  bool packed;          // quantised in a way that hides the parameter count from the tensors
  double unread_params; // those that a step of decoding skips: an untied input embedding, a vision tower

  double layers, hidden, heads, kv_heads;
  double key_dim, value_dim;             // of one head
  double latent_dim;                     // with latent attention, all that a layer caches for a token; otherwise 0
  double window_tokens, windowed_layers; // layers that attend to the last window_tokens only
  double max_context_tokens;             // 0 where the file does not say

  double experts, active_experts; // routed experts of a layer; 0 in a dense model
  double expert_params;           // of all routed experts of all layers

  LlmNotes notes;
} LlmShape;
