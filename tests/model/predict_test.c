#include "fixtures.h"

#include "model/llm.h"

// The answer's device is gone.
static LlmAnswer ask(const char *name, LlmQuestion question) {
  g_autoptr(Device) device = device_find(name, NULL);
  LlmAnswer answer;
  assert_true(llm_predict(device, &question, &answer, NULL));
  return answer;
}

// Measurements by Xiongjie Dai (GPU-Benchmarks-on-LLM-Inference) and from NVIDIA's aiconfigurator.
static void predictions_stay_near_measurements(void **state) {
  (void)state;
  static const struct {
    const char *device;
    LlmEngine engine;
    double params, bits, gpus, batch, prompt, output, tok_s;
  } rows[] = {
      {"rtx4090", LLM_ENGINE_LLAMA_CPP, 8.03e9, 4.9, 1, 1, 1, 1024, 127.74},
      {"rtx4090", LLM_ENGINE_LLAMA_CPP, 70.55e9, 4.82, 2, 1, 1, 1024, 19.06},
      {"a100-pcie", LLM_ENGINE_LLAMA_CPP, 8.03e9, 16, 1, 1, 1, 8192, 51.24},
      {"apple-m2-ultra", LLM_ENGINE_LLAMA_CPP, 70.55e9, 4.82, 1, 1, 1, 1024, 12.13},
      {"h200", LLM_ENGINE_VLLM, 70e9, 8, 2, 16, 1024, 1024, 16 / 15.7e-3},
      {"b200", LLM_ENGINE_VLLM, 70e9, 4, 4, 32, 8192, 1024, 32 / 15.8e-3},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    LlmAnswer answer = ask(rows[i].device, (LlmQuestion){.shape.params = rows[i].params,
                                                         .bits = rows[i].bits,
                                                         .engine = rows[i].engine,
                                                         .gpus = rows[i].gpus,
                                                         .batch = rows[i].batch,
                                                         .prompt_tokens = rows[i].prompt,
                                                         .output_tokens = rows[i].output});
    assert_within(answer.decode_tok_s.expected, rows[i].tok_s, 0.2);
    assert_true(answer.memory.fits && answer.calibrated);
  }
}

static void tensor_parallelism_adds_bandwidth_and_layer_splitting_does_not(void **state) {
  (void)state;
  LlmQuestion question = {.shape.params = 70.6e9, .bits = 16, .engine = LLM_ENGINE_VLLM};
  LlmAnswer one = ask("h100", question);
  question.gpus = 4;
  LlmAnswer four = ask("h100", question);
  assert_true(!one.memory.fits && four.memory.fits);
  assert_within(four.ceilings.bandwidth_tok_s, 4 * one.ceilings.bandwidth_tok_s, 1e-12);
  assert_within(four.decode_tok_s.expected / one.decode_tok_s.expected, 3, 0.25);
  assert_within(four.memory.kv_bytes_per_token, 327680, 0);
  question.gpus = 16; // twice the key-value heads
  assert_within(ask("h100", question).memory.kv_bytes_per_token, 2 * 327680, 0);
  question.engine = LLM_ENGINE_LLAMA_CPP;
  assert_within(ask("h100", question).ceilings.bandwidth_tok_s, one.ceilings.bandwidth_tok_s, 1e-12);
}

static void a_batch_reads_more_experts(void **state) {
  (void)state;
  LlmQuestion question = {.shape = {.params = 100e9, .expert_params = 96e9, .experts = 16, .active_experts = 1},
                          .bits = 8};
  assert_within(ask("h200", question).ceilings.bandwidth_tok_s, 4800 / 10.0, 1e-12);
  question.batch = 1000;
  assert_within(ask("h200", question).ceilings.bandwidth_tok_s, 1000 * 4800 / 100.0, 1e-9);
}

static double pick(GRand *random, double low, double high) {
  return round(exp(g_rand_double_range(random, log(low), log(high))));
}

static void check_range(LlmRange range, double ceiling) {
  assert_true(range.low > 0 && range.low < range.expected && range.expected <= range.high && range.high <= ceiling);
}

static void check_memory_edges(const Device *device, LlmQuestion question, const LlmMemory *memory) {
  assert_int_equal(memory->fits, memory->max_batch >= question.batch);
  if (memory->max_context_tokens < 1 || memory->max_context_tokens >= 1e8) return;
  for (int beyond = 0; beyond < 2; beyond++) {
    LlmAnswer edge;
    question.context_tokens = memory->max_context_tokens + beyond;
    assert_true(llm_predict(device, &question, &edge, NULL));
    assert_int_equal(edge.memory.fits, !beyond);
  }
}

static void answers_obey_physics(void **state) {
  (void)state;
  g_autoptr(GPtrArray) devices = device_catalogue(NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int trial = 0; trial < 5000; trial++) {
    const Device *device = devices->pdata[g_rand_int_range(random, 0, (int)devices->len)];
    LlmQuestion question = {
        .shape = {.params = pick(random, 1e3, 1e13), .window_tokens = 512, .windowed_layers = trial % 2},
        .bits = pick(random, 1, 32),
        .engine = g_rand_int_range(random, 0, 3),
        .gpus = pick(random, 1, 64),
        .batch = pick(random, 1, 1024),
        .context_tokens = pick(random, 1, 1e6)};
    LlmAnswer answer, longer;
    assert_true(llm_predict(device, &question, &answer, NULL));
    check_range(answer.decode_tok_s, answer.ceilings.throughput_tok_s);
    check_range(answer.prefill_tok_s, answer.ceilings.compute_tok_s * question.gpus);
    assert_within(llm_step_total_s(&answer.step) * answer.decode_tok_s.expected, question.batch, 1e-9);
    if (answer.memory.known) check_memory_edges(device, question, &answer.memory);
    question.context_tokens *= 2;
    assert_true(llm_predict(device, &question, &longer, NULL));
    assert_true(longer.decode_tok_s.expected <= answer.decode_tok_s.expected * (1 + 1e-9));
    assert_true(longer.first_token_s.expected >= answer.first_token_s.expected * (1 - 1e-9));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(predictions_stay_near_measurements),
      cmocka_unit_test(tensor_parallelism_adds_bandwidth_and_layer_splitting_does_not),
      cmocka_unit_test(a_batch_reads_more_experts),
      cmocka_unit_test(answers_obey_physics),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
