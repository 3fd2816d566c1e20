// Reads the shape of a language model from its files, and never its weights.
#pragma once

#include "base/error.h"
#include "formats/llm_shape.h"

// `path` is a Hugging Face config.json, a .safetensors or GGUF file, or a folder that holds one model.
bool llm_file_read(const char *path, LlmShape *shape, GError **error);
