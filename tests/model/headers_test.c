// GGUF and safetensors headers.
#include "fixtures.h"

#include "formats/safetensors_header.h"
#include "model/llm.h"

#include <sys/stat.h>

enum { F16 = 1, Q4_K = 12, Q6_K = 14, UINT32 = 4, STRING = 8, ARRAY = 9 };

static void add_number(GString *file, uint64_t value, int bytes) {
  for (int i = 0; i < bytes; i++) g_string_append_c(file, (char)(value >> (8 * i)));
}

static void add_text(GString *file, const char *text) {
  add_number(file, strlen(text), 8);
  g_string_append(file, text);
}

static void add_key(GString *file, const char *key, unsigned type) {
  add_text(file, key);
  add_number(file, type, 4);
}

static void add_array(GString *file, unsigned type, uint64_t count) {
  add_number(file, type, 4);
  add_number(file, count, 8);
}

static void add_tensor(GString *file, const char *name, uint64_t columns, uint64_t rows, unsigned type) {
  add_text(file, name);
  add_number(file, 2, 4);
  add_number(file, columns, 8);
  add_number(file, rows, 8);
  add_number(file, type, 4);
  add_number(file, 0, 8);
}

static GString *start_gguf(uint64_t tensors, uint64_t pairs) {
  GString *file = g_string_new("GGUF");
  add_number(file, 3, 4);
  add_number(file, tensors, 8);
  add_number(file, pairs, 8);
  return file;
}

static GString *small_gguf(unsigned expert_type) {
  static const struct {
    const char *key;
    unsigned value;
  } counts[] = {{"moe.block_count", 2},
                {"moe.embedding_length", 256},
                {"moe.attention.head_count", 8},
                {"moe.expert_count", 4},
                {"moe.expert_used_count", 1}};
  GString *file = start_gguf(3, G_N_ELEMENTS(counts) + 3);
  for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
    add_key(file, counts[i].key, UINT32);
    add_number(file, counts[i].value, 4);
  }
  add_key(file, "general.architecture", STRING);
  add_text(file, "moe");
  add_key(file, "moe.attention.head_count_kv", ARRAY);
  add_array(file, UINT32, 2);
  add_number(file, 1, 4);
  add_number(file, 3, 4);
  add_key(file, "tokenizer.ggml.tokens", ARRAY);
  add_array(file, STRING, 2);
  add_text(file, "a");
  add_text(file, "bc");
  add_tensor(file, "token_embd.weight", 256, 100, F16);
  add_tensor(file, "blk.0.ffn_up_exps.weight", 256, 4000, expert_type);
  add_tensor(file, "output.weight", 256, 100, Q6_K);
  return file;
}

static void a_gguf_header_gives_the_shape(void **state) {
  (void)state;
  g_autoptr(Scratch) folder = scratch_new(NULL);
  g_autoptr(GString) file = small_gguf(Q4_K);
  put_file(folder, "m-00001-of-00002.gguf", file->str, file->len);
  assert_refused(folder, "", ERROR_INPUT, "m-00002-of-00002.gguf: No such file");
  g_autoptr(GString) second = start_gguf(1, 0);
  add_tensor(second, "blk.1.ffn_up.0.weight", 256, 10, F16);
  put_file(folder, "m-00002-of-00002.gguf", second->str, second->len);
  LlmShape shape = read_model(folder, "m-00002-of-00002.gguf");
  assert_within(shape.params, 256 * 4210, 0);
  assert_within(shape.weight_bytes, 110 * 512 + 4000 * 144 + 100 * 210, 0);
  assert_within(shape.expert_params, 256 * 4010, 0);
  assert_within(shape.unread_params, 25600, 0);
  assert_true(shape.layers == 2 && shape.kv_heads == 2 && shape.key_dim == 32 && shape.active_experts == 1);
  assert_non_null(strstr(shape.notes.texts[0], "ends before its weights"));
  put_file(folder, "other.gguf", file->str, file->len);
  assert_refused(folder, "", ERROR_INPUT, "more than one model");
  put_file(folder, "bare.gguf", second->str, second->len);
  shape = read_model(folder, "bare.gguf");
  assert_true(shape.weight_bytes == 5120 && shape.layers == 0);
}

static void refuse_gguf(const char *folder, GString *file, ErrorKind kind, const char *cause) {
  put_file(folder, "m.gguf", file->str, file->len);
  g_string_free(file, TRUE);
  assert_refused(folder, "m.gguf", kind, cause);
}

static GString *gguf_with_array(unsigned type, uint64_t count, int depth) {
  GString *file = start_gguf(0, 1);
  add_key(file, "a", ARRAY);
  for (int i = 0; i < depth; i++) add_array(file, type, count);
  return file;
}

static void hostile_gguf_headers_are_refused(void **state) {
  (void)state;
  g_autoptr(Scratch) folder = scratch_new(NULL);
  refuse_gguf(folder, g_string_new("<html>Not found</html>"), ERROR_INPUT, "not a GGUF file");
  refuse_gguf(folder, g_string_new("version https://git-lfs.github.com/spec/v1"), ERROR_INPUT, "Git LFS pointer");
  refuse_gguf(folder, g_string_new_len("GGUF\0\0\0\3", 8), ERROR_UNSUPPORTED, "big-endian");
  refuse_gguf(folder, start_gguf(UINT64_MAX, 0), ERROR_INPUT, "the number of tensors");
  refuse_gguf(folder, start_gguf(0, 1ULL << 40), ERROR_INPUT, "the number of keys");
  refuse_gguf(folder, start_gguf(0, 0), ERROR_INPUT, "holds no weights");
  refuse_gguf(folder, g_string_append(start_gguf(0, 1), "\xff\xff\xff\xff\xff\xff\xff\xff"), ERROR_INPUT, "truncated");
  refuse_gguf(folder, gguf_with_array(UINT32, 1ULL << 62, 1), ERROR_INPUT, "the length of an array");
  refuse_gguf(folder, gguf_with_array(ARRAY, 1, 10000), ERROR_INPUT, "the nesting of arrays");
  refuse_gguf(folder, gguf_with_array(99, 1, 1), ERROR_INPUT, "the type of an array");
  refuse_gguf(folder, small_gguf(200), ERROR_UNSUPPORTED, "tensor type 200");
  GString *huge = start_gguf(1, 0);
  add_tensor(huge, "t", 1ULL << 32, 1ULL << 32, F16);
  refuse_gguf(folder, huge, ERROR_INPUT, "a side of a tensor");
  g_autofree char *pipe = g_build_filename(folder, "pipe.gguf", NULL);
  assert_int_equal(mkfifo(pipe, 0600), 0);
  assert_refused(folder, "pipe.gguf", ERROR_INPUT, "not a regular file");
}

// The header has ' for ".
static GString *safetensors(const char *header) {
  GString *file = g_string_new(NULL);
  add_text(file, header);
  g_strdelimit(file->str + 8, "'", '"');
  return file;
}

static void put_safetensors(const char *folder, const char *name, const char *header) {
  g_autoptr(GString) file = safetensors(header);
  put_file(folder, name, file->str, file->len);
}

#define FIRST_SHARD                                                                                                    \
  "{'__metadata__': {}, 'model.embed_tokens.weight': {'dtype': 'BF16', 'shape': [10, 512], 'data_offsets': [0, "       \
  "10240]},"                                                                                                           \
  "'model.layers.2.self_attn.q_proj.weight': {'dtype': 'F8_E4M3', 'shape': [512, 512], 'data_offsets': [0, 262144]},"  \
  "'model.layers.2.self_attn.k_proj.weight': {'dtype': 'F8_E4M3', 'shape': [128, 512], 'data_offsets': [0, 65536]}}"
#define SECOND_SHARD "{'lm_head.weight': {'dtype': 'F32', 'shape': [10, 512], 'data_offsets': [0, 20480]}}"

static void safetensors_shards_add_up(void **state) {
  (void)state;
  g_autoptr(Scratch) folder = scratch_new(NULL);
  put_safetensors(folder, "model-00001-of-00002.safetensors", FIRST_SHARD);
  assert_refused(folder, "", ERROR_INPUT, "model-00002-of-00002.safetensors: No such file");
  put_safetensors(folder, "model-00002-of-00002.safetensors", SECOND_SHARD);
  put_safetensors(folder, "consolidated.safetensors", FIRST_SHARD);
  LlmShape shape = read_model(folder, "");
  assert_within(shape.params, 660 * 512, 0);
  assert_within(shape.weight_bytes, 10240 + 262144 + 65536 + 20480, 0);
  assert_true(shape.layers == 3 && shape.heads == 4 && shape.kv_heads == 1 && shape.unread_params == 5120);

  put_json(folder, "config.json", "{" LLAMA_3_8B "}");
  shape = read_model(folder, "");
  assert_true(shape.layers == 32 && shape.params == 660 * 512);
  assert_non_null(strstr(shape.notes.texts[0], "disagree"));
}

static void packed_weights_are_counted_from_the_config(void **state) {
  (void)state;
  g_autoptr(Scratch) folder = scratch_new(NULL);
  put_safetensors(folder, "a.safetensors", "{'q.qweight': {'dtype': 'I32', 'shape': [1e9], 'data_offsets': [0, 4e9]}}");
  assert_refused(folder, "", ERROR_INPUT, "packed weights needs its config.json");
  put_safetensors(folder, "b.safetensors", SECOND_SHARD);
  put_json(folder, "config.json", "{" LLAMA_3_8B "}");
  put_json(folder, "model.safetensors.index.json", "{'weight_map': {'q': 'a.safetensors', 'h': 'b.safetensors'}}");
  LlmShape shape = read_model(folder, "");
  assert_within(shape.params, 8030261248, 0);
  assert_within(shape.weight_bytes, 4e9 + 20480, 0);
  put_json(folder, "model.safetensors.index.json", "{'weight_map': {'q': '../a.safetensors'}}");
  assert_refused(folder, "", ERROR_INPUT, "a file of this folder");
}

static void hostile_safetensors_headers_are_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"{}", "holds no weights"},
      {"[", "not valid JSON"},
      {"{'t': 1}", "'t' lacks its dtype"},
      {"{'t': {'dtype': 'F16', 'shape': [1e10, 1e10], 'data_offsets': [0, 2]}}", "absurd shape"},
      {"{'t': {'dtype': 'F16', 'shape': [-1, -1], 'data_offsets': [0, 2]}}", "absurd shape"},
      {"{'t': {'dtype': 'F16', 'shape': [2], 'data_offsets': [4, 0]}}", "do not match"},
      {"{'t': {'dtype': 'F16', 'shape': [2], 'data_offsets': [0, 1e19]}}", "absurd data_offsets"},
  };
  g_autoptr(Scratch) folder = scratch_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    put_safetensors(folder, "m.safetensors", cases[i][0]);
    assert_refused(folder, "m.safetensors", ERROR_INPUT, cases[i][1]);
  }
  put_file(folder, "m.safetensors", "\xff\xff\xff\xff\xff\xff\xff\xff{}", 10);
  assert_refused(folder, "m.safetensors", ERROR_INPUT, "truncated or corrupt");
}

// Every prefix is refused, and every damaged copy is either refused or gives finite answers.
static void damage(const char *name, GString *file) {
  g_autoptr(Scratch) folder = scratch_new(NULL);
  g_autoptr(Device) device = device_find("h100", NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  for (size_t bytes = 1; bytes < file->len; bytes++) {
    put_file(folder, name, file->str, bytes);
    assert_refused(folder, name, ERROR_INPUT, "truncated");
  }
  for (int trial = 0; trial < 800; trial++) {
    g_autofree char *copy = g_memdup2(file->str, file->len);
    copy[g_rand_int_range(random, 0, (int)file->len)] = (char)g_rand_int(random);
    put_file(folder, name, copy, file->len);
    LlmQuestion question = {0};
    LlmAnswer answer;
    if (llm_file_read(path, &question.shape, NULL) && llm_predict(device, &question, &answer, NULL))
      assert_true(isnormal(answer.decode_tok_s.expected) && isnormal(answer.first_token_s.expected));
  }
  g_string_free(file, TRUE);
}

static void damaged_headers_do_no_harm(void **state) {
  (void)state;
  damage("m.gguf", small_gguf(Q4_K));
  damage("m.safetensors", safetensors(FIRST_SHARD));
}

static void sum_tensor(const SafeTensor *tensor, void *sum) {
  *(double *)sum += tensor->elements + 3 * tensor->rows + 5 * tensor->columns + 7 * tensor->bytes + 11 * tensor->end +
                    (double)g_str_hash(tensor->name);
}

// A leading space sends a header to the JSON parser instead of the scanner.
static void the_scanner_agrees_with_the_json_parser(void **state) {
  (void)state;
  static const char header[] =
      " {'__metadata__':{'format':'pt'},'first':{'dtype':'BF16','shape':[10,3],'data_offsets':[0,60]},"
      "'scalar':{'dtype':'F32','shape':[],'data_offsets':[60,64]}}  ";
  static const char symbols[] = "\"\\,:[]{}019-.e x\x01\xff";
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  unsigned accepted = 0;
  for (int trial = 0; trial < 5000; trial++) {
    g_autofree char *text = g_strdelimit(g_strdup(header), "'", '"');
    text[g_rand_int_range(random, 1, sizeof header - 1)] = symbols[g_rand_int_range(random, 0, sizeof symbols)];
    double scanned = 0, parsed = 0;
    bool sound = safetensors_visit(text, sizeof header - 1, "", sum_tensor, &parsed, NULL);
    assert_int_equal(safetensors_visit(text + 1, sizeof header - 2, "", sum_tensor, &scanned, NULL), sound);
    assert_within(scanned, parsed, 0);
    accepted += sound;
  }
  assert_in_range(accepted, 300, 3000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_gguf_header_gives_the_shape),
      cmocka_unit_test(hostile_gguf_headers_are_refused),
      cmocka_unit_test(safetensors_shards_add_up),
      cmocka_unit_test(packed_weights_are_counted_from_the_config),
      cmocka_unit_test(hostile_safetensors_headers_are_refused),
      cmocka_unit_test(the_scanner_agrees_with_the_json_parser),
      cmocka_unit_test(damaged_headers_do_no_harm),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
