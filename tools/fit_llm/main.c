// fit_llm MEASUREMENTS.csv: fits the constants of src/model/llm_calibration.c, and scores the model with each GPU left
// out of its own fit.
#include "fit.h"

#include <math.h>
#include <stdio.h>

#define ANY_FAMILY (-1)
#define ANY_LLAMA_CPP (-2)

// How the question is put.
typedef enum Asking {
  ASK_IN_FULL,
  ASK_BY_MEAN_CONTEXT, // --context alone: the prompt and half the output
  ASK_BY_LAST_CONTEXT, // --context alone: the prompt and all the output
  ASK_FOR_CEILING,
} Asking;

typedef struct Score {
  const char *title;
  int family;
  Phase phase;
  double least_gpus, most_gpus;
  Asking asking;
  bool by_device;
} Score;

static const Score SCORES[] = {
    {"llama.cpp decode, one GPU", ANY_LLAMA_CPP, PHASE_DECODE, 1, 1, ASK_IN_FULL, true},
    {"  NVIDIA", LLM_FAMILY_LLAMA_CPP, PHASE_DECODE, 1, 1, ASK_IN_FULL, false},
    {"  Apple", LLM_FAMILY_LLAMA_CPP_METAL, PHASE_DECODE, 1, 1, ASK_IN_FULL, false},
    {"  --context at the last token", ANY_LLAMA_CPP, PHASE_DECODE, 1, 1, ASK_BY_LAST_CONTEXT, false},
    {"  the bare ceiling", ANY_LLAMA_CPP, PHASE_DECODE, 1, 1, ASK_FOR_CEILING, false},
    {"llama.cpp decode, several GPUs", ANY_LLAMA_CPP, PHASE_DECODE, 2, INFINITY, ASK_IN_FULL, false},
    {"llama.cpp prefill, one NVIDIA GPU", LLM_FAMILY_LLAMA_CPP, PHASE_PREFILL, 1, 1, ASK_IN_FULL, false},
    {"llama.cpp prefill, Apple", LLM_FAMILY_LLAMA_CPP_METAL, PHASE_PREFILL, 1, 1, ASK_IN_FULL, false},
    {"llama.cpp prefill, several GPUs", ANY_LLAMA_CPP, PHASE_PREFILL, 2, INFINITY, ASK_IN_FULL, false},
    {"serving", ANY_FAMILY, PHASE_SERVE_DECODE, 1, INFINITY, ASK_IN_FULL, true},
    {"  --context alone, mean", ANY_FAMILY, PHASE_SERVE_DECODE, 1, INFINITY, ASK_BY_MEAN_CONTEXT, false},
    {"  --context alone, at the last token", ANY_FAMILY, PHASE_SERVE_DECODE, 1, INFINITY, ASK_BY_LAST_CONTEXT, false},
    {"serving, first token, 4 requests", ANY_FAMILY, PHASE_FIRST_TOKEN, 1, INFINITY, ASK_IN_FULL, false},
    {"end to end", ANY_FAMILY, PHASE_END_TO_END, 1, INFINITY, ASK_IN_FULL, true},
};

static bool covers(const Score *score, const Sample *sample) {
  bool family = score->family == ANY_FAMILY || score->family == (int)sample->family ||
                (score->family == ANY_LLAMA_CPP && sample->family != LLM_FAMILY_SERVER);
  return family && sample->phase == score->phase && sample->question.gpus >= score->least_gpus &&
         sample->question.gpus <= score->most_gpus;
}

static double predict(Sample sample, Asking asking, const LlmCalibration *calibration) {
  LlmQuestion *question = &sample.question;
  if (asking == ASK_BY_MEAN_CONTEXT || asking == ASK_BY_LAST_CONTEXT) {
    double output = asking == ASK_BY_MEAN_CONTEXT ? floor(question->output_tokens / 2) : question->output_tokens;
    question->context_tokens = question->prompt_tokens + output;
    question->prompt_tokens = question->output_tokens = 0;
  }
  LlmAnswer answer;
  double tok_s = sample_predict(&sample, calibration, &answer);
  return asking == ASK_FOR_CEILING ? answer.ceilings.throughput_tok_s : tok_s;
}

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

// `held_out` has, for each sample, the constants fitted without its GPU. `device` may be NULL for all.
static void print_score(const Samples *samples, const LlmCalibration *held_out, const Score *score,
                        const Device *device) {
  g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
  double sum = 0, sound_sum = 0;
  unsigned count = 0;
  for (unsigned i = 0; i < samples->rows->len; i++) {
    const Sample *sample = &g_array_index(samples->rows, Sample, i);
    if (!covers(score, sample) || (device && sample->device != device)) continue;
    double ratio = sample->tok_s / predict(*sample, score->asking, &held_out[i]);
    sum += fabs(1 / ratio - 1);
    count++;
    if (sample->flagged) continue;
    sound_sum += fabs(1 / ratio - 1);
    g_array_append_val(ratios, ratio);
  }
  if (ratios->len == 0) return;
  g_array_sort(ratios, compare_doubles);
  printf("%s%-*s %5u %6.1f%% %9.1f%%  ", device ? "    " : "", device ? 34 : 38, device ? device->name : score->title,
         count, 100 * sum / count, 100 * sound_sum / ratios->len);
  for (unsigned percent = 5; percent < 100; percent += 45)
    printf(" %5.2f", g_array_index(ratios, double, (ratios->len - 1) * percent / 100));
  putchar('\n');
}

static void print_constants(const Samples *samples) {
  static const char *const families[] = {"LLAMA_CPP", "LLAMA_CPP_METAL", "SERVER"};
  static const char *const names[LLM_CONSTANT_COUNT] = {
      "BANDWIDTH_SHARE", "SM_BYTES_PER_CYCLE", "UNPACK_FLOPS", "LAYER_US",         "HEAD_REREAD", "SEQUENCE_US",
      "REQUEST_MS",      "COMPUTE_SHARE",      "NARROW_GAIN",  "ACTIVATION_BYTES", "SCORE_BYTES"};
  for (LlmFamily family = 0; family < LLM_FAMILY_COUNT; family++) {
    LlmCalibration calibration = fit_family(samples, family, NULL);
    printf("\nLLM_FAMILY_%s, fitted to all GPUs:\n", families[family]);
    for (int i = 0; i < LLM_CONSTANT_COUNT; i++)
      if (calibration.constants[i] > 0) printf("  [LLM_%s] = %.3g,\n", names[i], calibration.constants[i]);
  }
}

static LlmCalibration *fit_held_out(const Samples *samples) {
  const Sample *rows = (const Sample *)samples->rows->data;
  LlmCalibration *held_out = g_new(LlmCalibration, samples->rows->len);
  for (unsigned i = 0; i < samples->rows->len; i++) {
    unsigned first = 0;
    while (rows[first].device != rows[i].device || rows[first].family != rows[i].family) first++;
    held_out[i] = first < i ? held_out[first] : fit_family(samples, rows[i].family, rows[i].device);
  }
  return held_out;
}

static int compare_ids(const void *left, const void *right) {
  return g_strcmp0(((const Device *)left)->id, ((const Device *)right)->id);
}

int main(int argc, char **argv) {
  g_auto(Samples) samples = {0};
  g_autoptr(GError) error = NULL;
  if (argc != 2 || !samples_read(argv[1], &samples, &error)) {
    fprintf(stderr, "%s\n", error ? error->message : "usage: fit_llm MEASUREMENTS.csv");
    return ERROR_INPUT;
  }
  g_autofree LlmCalibration *held_out = fit_held_out(&samples);
  g_autoptr(GList) devices = g_list_sort(g_hash_table_get_values(samples.devices), compare_ids);
  printf("%-38s %5s %7s %10s   %s\n", "Each GPU left out of its own fit", "Rows", "Error", "Unflagged",
         "Measured over predicted: 5th, 50th, 95th percentile");
  for (size_t i = 0; i < G_N_ELEMENTS(SCORES); i++) {
    print_score(&samples, held_out, &SCORES[i], NULL);
    for (const GList *device = devices; device && SCORES[i].by_device; device = device->next)
      print_score(&samples, held_out, &SCORES[i], device->data);
  }
  print_constants(&samples);
  return 0;
}
