#include "fixtures.h"

#include "model/llm_work.h"

static LlmShape read_config(const char *text) {
  g_autoptr(Scratch) folder = scratch_new(NULL);
  put_json(folder, "config.json", text);
  return read_model(folder, "");
}

// The counts are those that the models' makers publish.
static void real_models_get_their_sizes(void **state) {
  (void)state;
  static const struct {
    double params, active_params, kv_bytes_at_8k;
    const char *config;
  } models[] = {
      {8030261248, 8.03e9, 131072.0 * 8192, "{" LLAMA_3_8B "}"},
      {124439808, 124e6, 36864.0 * 8192,
       "{'model_type': 'gpt2', 'n_layer': 12, 'n_embd': 768, 'n_head': 12, 'n_positions': 1024, 'vocab_size': 50257}"},
      {6921720704, 6.92e9, 8192.0 * 8192,
       "{'model_type': 'falcon', 'num_hidden_layers': 32, 'hidden_size': 4544, 'num_attention_heads': 71,"
       "'multi_query': true, 'vocab_size': 65024}"},
      {7615616512, 7.6e9, 57344.0 * 8192,
       "{'model_type': 'qwen2', 'num_hidden_layers': 28, 'hidden_size': 3584, 'intermediate_size': 18944,"
       "'num_attention_heads': 28, 'num_key_value_heads': 4, 'vocab_size': 152064, 'sliding_window': 4096,"
       "'use_sliding_window': false}"},
      {9241705984, 9.24e9, 8192.0 * 21 * (8192 + 4096),
       "{'model_type': 'gemma2', 'num_hidden_layers': 42, 'hidden_size': 3584, 'intermediate_size': 14336,"
       "'num_attention_heads': 16, 'num_key_value_heads': 8, 'head_dim': 256, 'vocab_size': 256000,"
       "'sliding_window': 4096}"},
      {3880263168, 3.88e9, 4096.0 * (5 * 8192 + 29 * 1024),
       "{'model_type': 'gemma3', 'vision_config': {}, 'text_config': {'model_type': 'gemma3_text',"
       "'num_hidden_layers': 34, 'hidden_size': 2560, 'intermediate_size': 10240, 'sliding_window': 1024}}"},
      {46702792704, 12.9e9, 131072.0 * 8192,
       "{'model_type': 'mixtral', 'num_hidden_layers': 32, 'hidden_size': 4096, 'intermediate_size': 14336,"
       "'num_attention_heads': 32, 'num_key_value_heads': 8, 'vocab_size': 32000, 'num_local_experts': 8,"
       "'num_experts_per_tok': 2, 'sliding_window': null}"},
      {30532122624, 3.3e9, 98304.0 * 8192,
       "{'model_type': 'qwen3_moe', 'num_hidden_layers': 48, 'hidden_size': 2048, 'intermediate_size': 6144,"
       "'moe_intermediate_size': 768, 'num_attention_heads': 32, 'num_key_value_heads': 4, 'head_dim': 128,"
       "'vocab_size': 151936, 'num_experts': 128, 'num_experts_per_tok': 8, 'mlp_only_layers': []}"},
      {671e9, 37e9, 70272.0 * 8192,
       "{'model_type': 'deepseek_v3', 'num_hidden_layers': 61, 'hidden_size': 7168, 'intermediate_size': 18432,"
       "'moe_intermediate_size': 2048, 'num_attention_heads': 128, 'num_key_value_heads': 128, 'vocab_size': 129280,"
       "'n_routed_experts': 256, 'n_shared_experts': 1, 'num_experts_per_tok': 8, 'first_k_dense_replace': 3,"
       "'kv_lora_rank': 512, 'q_lora_rank': 1536, 'qk_nope_head_dim': 128, 'qk_rope_head_dim': 64, 'v_head_dim': 128}"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
    LlmSetup setup = {.shape = read_config(models[i].config), .kv_bits = 16, .gpus = 1};
    assert_within(setup.shape.params, models[i].params, 1e-3);
    assert_within(llm_params_used(&setup.shape, 1), models[i].active_params, 0.02);
    assert_within(llm_kv_bytes(&setup, 8192), models[i].kv_bytes_at_8k, 0);
  }
}

static void an_unknown_family_is_flagged(void **state) {
  (void)state;
  assert_int_equal(read_config("{" LLAMA_3_8B ", 'model_type': ' Llama'}").notes.count, 0);
  assert_non_null(strstr(read_config("{" LLAMA_3_8B ", 'model_type': 'new'}").notes.texts[0], "not known"));
}

static void the_weights_type_gives_their_bytes(void **state) {
  (void)state;
  assert_within(read_config("\xef\xbb\xbf{" LLAMA_3_8B ", 'limit': [0, Infinity]}").weight_bytes, 16060522496, 0);
  assert_within(read_config("{" LLAMA_3_8B ", 'quantization_config': {'bits': 4, 'group_size': 128}}").weight_bytes,
                5.73e9, 0.005);
  assert_within(read_config("{" LLAMA_3_8B ", 'quantization_config': {'quant_method': 'fp8'}}").weight_bytes, 9.08e9,
                0.005);
  assert_within(read_config("{" LLAMA_3_8B ", 'quantization_config': {'quant_method': 'new'}}").weight_bytes, 0, 0);
}

static void bad_and_unsupported_files_are_refused_by_name(void **state) {
  (void)state;
  static const struct {
    const char *config, *cause;
    ErrorKind kind;
  } cases[] = {
      {"{'hidden_size': 1,\n", "config.json:2: the model configuration is not valid JSON", ERROR_INPUT},
      {"[]", "not an object", ERROR_INPUT},
      {"{}", "lacks num_hidden_layers", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'num_attention_heads': 0}", "num_attention_heads must be a whole number", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'hidden_size': -4096}", "hidden_size must be", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'vocab_size': 1e300}", "vocab_size must be", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'vocab_size': null}", "lacks vocab_size", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'num_hidden_layers': 1000000}", "1000000 layers", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'num_key_value_heads': 64}", "64 key-value heads", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'num_experts': 8}", "lacks num_experts_per_tok", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'num_experts': 8, 'num_experts_per_tok': 9}", "9 active experts", ERROR_INPUT},
      {"{" LLAMA_3_8B ", 'layer_types': ['linear_attention']}", "not supported (layer_types)", ERROR_UNSUPPORTED},
      {"{" LLAMA_3_8B ", 'model_type': 'bert'}", "'bert' is not supported", ERROR_UNSUPPORTED},
      {"{" LLAMA_3_8B ", 'is_encoder_decoder': true}", "is_encoder_decoder", ERROR_UNSUPPORTED},
  };
  g_autoptr(Scratch) folder = scratch_new(NULL);
  assert_refused(folder, "", ERROR_INPUT, "holds no config.json");
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    put_json(folder, "config.json", cases[i].config);
    assert_refused(folder, "config.json", cases[i].kind, cases[i].cause);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(real_models_get_their_sizes),
      cmocka_unit_test(an_unknown_family_is_flagged),
      cmocka_unit_test(the_weights_type_gives_their_bytes),
      cmocka_unit_test(bad_and_unsupported_files_are_refused_by_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
