// What a model must read, compute and keep, counted from its shape alone.
#pragma once

#include "model/llm.h"

// Fills in everything but `params` as in a Llama 3 of that size.
void llm_guess_shape(LlmShape *shape);

// The parameters of which at least one of `tokens` tokens makes use, with tokens routed to experts evenly.
double llm_params_used(const LlmShape *shape, double tokens);

// The bytes that one sequence of that length keeps, summed over the GPUs, which may hold copies.
double llm_kv_bytes(const LlmSetup *setup, double tokens);

// Query-key pairs of one head over all layers: for the next token of a sequence, and for all the tokens of a prompt.
double llm_decode_pairs(const LlmShape *shape, double tokens);
double llm_prefill_pairs(const LlmShape *shape, double tokens);

// The arithmetic of attention, over all heads.
double llm_decode_attention_flops(const LlmShape *shape, double tokens);
double llm_prefill_attention_flops(const LlmShape *shape, double tokens);
