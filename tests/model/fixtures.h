// What the tests of model files share.
#pragma once

#include "../unit.h"

#include "base/files.h"
#include "formats/llm_file.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define assert_within(value, expected, share) check_within(value, expected, share, #value)

static inline void check_within(double value, double expected, double share, const char *what) {
  if (!(fabs(value - expected) <= share * fabs(expected))) fail_msg("%s is %.12g, not %.12g", what, value, expected);
}

static inline void put_file(const char *folder, const char *name, const void *data, size_t bytes) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  unlink(path);
  assert_true(g_file_set_contents_full(path, data, (gssize)bytes, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

// The text has ' for ".
static inline void put_json(const char *folder, const char *name, const char *text) {
  g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
  put_file(folder, name, json, strlen(json));
}

static inline LlmShape read_model(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GError) error = NULL;
  LlmShape shape;
  if (!llm_file_read(path, &shape, &error)) fail_msg("%s", error->message);
  return shape;
}

static inline void assert_refused(const char *folder, const char *name, ErrorKind kind, const char *cause) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GError) error = NULL;
  if (llm_file_read(path, &(LlmShape){0}, &error)) fail_msg("accepted, in place of: %s", cause);
  if (error->code != (int)kind || !strstr(error->message, cause)) fail_msg("%s, not %s", error->message, cause);
}

#define LLAMA_3_8B                                                                                                     \
  "'model_type': 'llama', 'num_hidden_layers': 32, 'hidden_size': 4096, 'intermediate_size': 14336,"                   \
  "'num_attention_heads': 32, 'num_key_value_heads': 8, 'vocab_size': 128256, 'torch_dtype': 'bfloat16'"
