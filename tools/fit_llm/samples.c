#include "samples.h"

#include "base/files.h"
#include "formats/csv.h"

#include <math.h>
#include <string.h>

static const char *const COLUMNS[] = {"gpu",          "gpu_count", "params", "quant", "model_bytes",
                                      "engine",       "phase",     "tokens", "batch", "tokens_per_s",
                                      "input_tokens", "ttft_ms",   "flag"};

static bool is_header(const CsvRow *row) {
  for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
    if (!g_strv_contains((const char *const *)row->cells, COLUMNS[i])) return false;
  return true;
}

static const char *cell(const CsvTable *table, const CsvRow *row, const char *name) {
  unsigned column = 0;
  while (!g_str_equal(table->header->cells[column], name)) column++;
  return csv_cell(row, column);
}

static double number(const CsvTable *table, const CsvRow *row, const char *name) {
  return g_ascii_strtod(cell(table, row, name), NULL);
}

static Phase phase_by_name(const char *name) {
  static const char *const names[] = {"prefill", "decode", "serve_decode", "end_to_end"};
  for (Phase phase = 0; phase < G_N_ELEMENTS(names); phase++)
    if (g_str_equal(name, names[phase])) return phase;
  return PHASE_COUNT;
}

static LlmQuestion read_question(const CsvTable *table, const CsvRow *row, Phase phase) {
  const char *quant = cell(table, row, "quant");
  double params = number(table, row, "params"), bytes = number(table, row, "model_bytes");
  double tokens = number(table, row, "tokens"), nominal_bits = strstr(quant, "fp4") ? 4 : strstr(quant, "fp8") ? 8 : 16;
  return (LlmQuestion){
      .shape = {.params = params},
      .bits = bytes > 0 ? 8 * bytes / params : nominal_bits,
      .engine = g_str_equal(cell(table, row, "engine"), "llama.cpp") ? LLM_ENGINE_LLAMA_CPP : LLM_ENGINE_VLLM,
      .gpus = number(table, row, "gpu_count"),
      .batch = number(table, row, "batch"),
      .prompt_tokens = phase == PHASE_PREFILL ? tokens : fmax(number(table, row, "input_tokens"), 1),
      .output_tokens = phase == PHASE_PREFILL ? 0 : tokens,
  };
}

static bool add_row(const CsvTable *table, const CsvRow *row, Samples *samples, GError **error) {
  Sample sample = {.phase = phase_by_name(cell(table, row, "phase")), .tok_s = number(table, row, "tokens_per_s")};
  if (sample.phase == PHASE_COUNT) return true;
  if (!(sample.tok_s > 0)) return error_set(error, ERROR_INPUT, "tokens_per_s must be above 0");
  const char *name = cell(table, row, "gpu");
  if (!g_hash_table_contains(samples->devices, name)) {
    Device *device = device_find(name, error);
    if (!device) return false;
    g_hash_table_insert(samples->devices, g_strdup(name), device);
  }
  sample.device = g_hash_table_lookup(samples->devices, name);
  sample.question = read_question(table, row, sample.phase);
  sample.family = llm_family(sample.device, sample.question.engine);
  LlmAnswer answer;
  if (!llm_predict(sample.device, &sample.question, &answer, error)) return false;
  // A rate far above the ceiling is a run that failed.
  double ceiling = sample.phase == PHASE_PREFILL ? answer.ceilings.compute_tok_s * sample.question.gpus
                                                 : answer.ceilings.throughput_tok_s;
  sample.flagged = *cell(table, row, "flag") || sample.tok_s > 2 * ceiling;
  g_array_append_val(samples->rows, sample);
  double first_token_s = number(table, row, "ttft_ms") / 1000;
  if (sample.phase != PHASE_SERVE_DECODE || sample.question.batch > 4 || first_token_s <= 0) return true;
  sample.phase = PHASE_FIRST_TOKEN;
  sample.tok_s = sample.question.prompt_tokens / first_token_s;
  g_array_append_val(samples->rows, sample);
  return true;
}

static void free_device(void *device) {
  device_free(device);
}

bool samples_read(const char *path, Samples *samples, GError **error) {
  samples->rows = g_array_new(FALSE, FALSE, sizeof(Sample));
  samples->devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_device);
  g_autoptr(GBytes) contents = file_read(path, error);
  if (!contents) return false;
  g_autoptr(CsvTable) table = csv_parse(contents, path, is_header, "the columns that docs/roofline.md lists", error);
  if (!table) return false;
  for (unsigned i = 0; i < table->rows->len; i++) {
    const CsvRow *row = table->rows->pdata[i];
    if (add_row(table, row, samples, error)) continue;
    g_prefix_error(error, "%s:%u: ", path, row->line);
    return false;
  }
  return true;
}

void samples_clear(Samples *samples) {
  g_clear_pointer(&samples->rows, g_array_unref);
  g_clear_pointer(&samples->devices, g_hash_table_unref);
}

double sample_predict(const Sample *sample, const LlmCalibration *calibration, LlmAnswer *answer) {
  LlmAnswer own;
  if (!answer) answer = &own;
  if (!llm_predict_with(calibration, sample->device, &sample->question, answer, NULL)) return NAN;
  if (sample->phase == PHASE_PREFILL) return answer->prefill_tok_s.expected;
  if (sample->phase == PHASE_FIRST_TOKEN) return answer->setup.prompt_tokens / answer->first_token_s.expected;
  if (sample->phase != PHASE_END_TO_END) return answer->decode_tok_s.expected;
  const LlmSetup *setup = &answer->setup;
  double decode_s = setup->output_tokens * (llm_step_total_s(&answer->step) - answer->step.prefill_s);
  return setup->batch * setup->output_tokens /
         (setup->batch * setup->prompt_tokens / answer->prefill_tok_s.expected + decode_s);
}
