// gputwin roofline: a language model's ceilings, memory and expected speed on one device or several.
#include "cli/cli.h"

#include <math.h>
#include <string.h>

typedef struct Options {
  char *params, *model, *bits, *kv_bits, *peak, *engine, *gpus, *batch, *context, *prompt, *output;
  char *contract_folder, *svg_path;
  char **devices, **hardware;
  gboolean all;
} Options;

static void options_clear(Options *options) {
  char *texts[] = {options->params,  options->model,  options->bits,   options->kv_bits,
                   options->peak,    options->engine, options->gpus,   options->batch,
                   options->context, options->prompt, options->output, options->contract_folder,
                   options->svg_path};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
  g_strfreev(options->devices);
  g_strfreev(options->hardware);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool parse_options(int argc, char **argv, Options *options, CliArguments *arguments, GError **error) {
  const GOptionArg text = G_OPTION_ARG_FILENAME, list = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry entries[] = {
      {"params", 0, 0, text, &options->params, "The number of parameters, such as 7B, 350M or 7e9", "P"},
      {"model", 0, 0, text, &options->model, "A config.json, a safetensors folder or a GGUF file", "PATH"},
      {"bits", 0, 0, text, &options->bits, "Bits a weight, such as 4.5 (default: the file's, or 4)", "B"},
      {"gpu", 0, 0, list, &options->devices, "The device (default: h100); several are compared", "NAME|FILE.json"},
      {"hardware", 0, 0, list, &options->hardware, "The same as --gpu", "NAME|FILE.json"},
      {"all", 0, 0, G_OPTION_ARG_NONE, &options->all, "Compare all devices of the catalogue", NULL},
      {"peak", 0, 0, text, &options->peak, "fp32, fp16, fp8, ... (default: the engine's type)", "TYPE"},
      {"engine", 0, 0, text, &options->engine, "(default: vllm with --batch or --gpus)", "llama.cpp|vllm"},
      {"gpus", 0, 0, text, &options->gpus, "GPUs that share the model (default: 1)", "N"},
      {"batch", 0, 0, text, &options->batch, "Sequences decoded at once (default: 1)", "N"},
      {"context", 0, 0, text, &options->context, "Tokens that each sequence holds (default: 1024)", "N"},
      {"prompt", 0, 0, text, &options->prompt, "Tokens of each prompt (default: the context)", "N"},
      {"output", 0, 0, text, &options->output, "Tokens that each request writes", "N"},
      {"kv-bits", 0, 0, text, &options->kv_bits, "Bits a cached value (default: 16, or 8 with FP8 and FP4)", "B"},
      {"svg", 0, 0, text, &options->svg_path, "Also draw the roofline to FILE", "FILE"},
      {"contract-dir", 0, 0, text, &options->contract_folder, "Where roofline-model-v1.yaml is", "DIR"},
      G_OPTION_ENTRY_NULL,
  };
  const CliSyntax syntax = {
      .summary = "A language model's tokens a second: its ceilings, whether it fits, and what to expect.",
      .entries = entries,
      .more_formats = 1U << CLI_FORMAT_SVG,
  };
  return cli_parse(&syntax, argc, argv, arguments, error);
}

// Leaves *value alone if the option was not given. Each of `suffixes` is `step` times the one before.
static bool parse_amount(const char *option, const char *text, const char *suffixes, double step, double *value,
                         GError **error) {
  if (!text) return true;
  char *end = NULL;
  *value = g_ascii_strtod(text, &end);
  const char *suffix = *end ? strchr(suffixes, g_ascii_toupper(*end)) : NULL;
  if (suffix) {
    *value = round(*value * pow(step, (double)(suffix - suffixes + 1)));
    end++;
  }
  // strtod would read the B of 0x7B as a digit.
  if (!*end && !strpbrk(text, "xX") && isfinite(*value) && *value > 0) return true;
  g_autofree char *printable = report_printable(text);
  return error_set(error, ERROR_INPUT, "%s needs a number above 0, not '%s'", option, printable);
}

// `--params 70` is a forgotten suffix, not a model.
static bool parse_params(const char *text, double *params, GError **error) {
  if (!parse_amount("--params", text, "KMBT", 1000, params, error)) return false;
  return !text || *params >= 1e4 ||
         error_set(error, ERROR_INPUT, "--params %s is too few for a language model; billions are written as 7B", text);
}

static bool read_question(const Options *options, LlmQuestion *question, GError **error) {
  if (!options->params == !options->model)
    return error_set(error, ERROR_INPUT, "give %s --params (such as 7B) or --model PATH%s",
                     options->params ? "either" : "the model's", options->params ? ", not both" : "");
  question->has_peak = options->peak != NULL;
  return parse_params(options->params, &question->shape.params, error) &&
         parse_amount("--bits", options->bits, "", 1, &question->bits, error) &&
         parse_amount("--kv-bits", options->kv_bits, "", 1, &question->kv_bits, error) &&
         parse_amount("--gpus", options->gpus, "", 1, &question->gpus, error) &&
         parse_amount("--batch", options->batch, "", 1, &question->batch, error) &&
         parse_amount("--context", options->context, "KM", 1024, &question->context_tokens, error) &&
         parse_amount("--prompt", options->prompt, "KM", 1024, &question->prompt_tokens, error) &&
         parse_amount("--output", options->output, "KM", 1024, &question->output_tokens, error) &&
         (!options->peak || peak_by_name("--peak", options->peak, &question->peak, error)) &&
         (!options->engine || llm_engine_by_name(options->engine, &question->engine, error)) &&
         (!options->model || llm_file_read(options->model, &question->shape, error)) &&
         llm_check_question(question, error);
}

// A model's folder holds inputs whose names are not known here, so all files of their kinds are spared.
static bool check_output(const char *option, const char *path, const Options *options, const GPtrArray *devices,
                         GError **error) {
  if (!path || !g_file_test(path, G_FILE_TEST_EXISTS)) return true;
  g_autofree char *name = g_path_get_basename(path);
  bool is_input = g_str_equal(name, "config.json") || g_str_equal(name, ROOFLINE_CONTRACT_ID ".yaml") ||
                  g_str_has_suffix(name, ".safetensors") || g_str_has_suffix(name, ".index.json") ||
                  g_str_has_suffix(name, ".gguf") || (options->model && file_is_same(path, options->model));
  if (is_input) return error_set(error, ERROR_INPUT, "%s would overwrite the input %s", option, path);
  return cli_spare_devices(option, path, devices, error);
}

static bool choose_devices(const Options *options, GPtrArray *devices, GError **error) {
  return cli_add_devices(options->devices, devices, error) && cli_add_devices(options->hardware, devices, error) &&
         (!options->all || device_list_add(devices, DEVICE_LIST_ALL, error)) &&
         (devices->len > 0 || device_list_add(devices, "h100", error));
}

static bool read_description(const char *folder, char **description, GError **error) {
  if (!folder) return true;
  if (!contract_read_description(folder, description, error)) return false;
  // As in pv, a missing contract does not stop the answer.
  if (!*description)
    g_printerr("gputwin: warning: --contract-dir has no " ROOFLINE_CONTRACT_ID ".yaml with a metadata.description\n");
  return true;
}

// Those that fit first, and then the fastest.
static int compare_answers(const void *left, const void *right) {
  const LlmAnswer *a = left, *b = right;
  if (a->memory.fits != b->memory.fits) return b->memory.fits - a->memory.fits;
  return (a->decode_tok_s.expected < b->decode_tok_s.expected) - (a->decode_tok_s.expected > b->decode_tok_s.expected);
}

// Among several devices, one that lacks a figure is left out rather than ending the comparison.
static bool answer_all(const GPtrArray *devices, const LlmQuestion *question, GArray *answers, GPtrArray *left_out,
                       GError **error) {
  for (unsigned i = 0; i < devices->len; i++) {
    LlmAnswer answer;
    g_autoptr(GError) cause = NULL;
    if (llm_predict(devices->pdata[i], question, &answer, &cause))
      g_array_append_val(answers, answer);
    else
      g_ptr_array_add(left_out, g_strdup(cause->message));
  }
  g_array_sort(answers, compare_answers);
  g_ptr_array_add(left_out, NULL);
  return answers->len > 0 || error_set(error, ERROR_INPUT, "%s", (char *)left_out->pdata[0]);
}

static bool write_reports(const RooflineReport *report, const char *svg_path, const CliArguments *arguments,
                          GError **error) {
  g_autofree char *svg = svg_path || arguments->format == CLI_FORMAT_SVG ? report_roofline_svg(report) : NULL;
  if (svg_path && !file_write(svg_path, svg, strlen(svg), 0666, error)) return false;
  if (arguments->format == CLI_FORMAT_SVG) return cli_write_text(arguments, svg, error);
  if (arguments->format == CLI_FORMAT_JSON) {
    g_autoptr(json_t) json = report_roofline_json(report);
    return cli_write_json(arguments, json, error);
  }
  g_autofree char *text = report_roofline_text(report);
  return cli_write_text(arguments, text, error);
}

int command_roofline(int argc, char **argv, GError **error) {
  g_auto(Options) options = {0};
  g_auto(CliArguments) arguments = {0};
  LlmQuestion question = {0};
  g_autofree char *description = NULL;
  g_autoptr(GPtrArray) devices = device_list_new();
  g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) answers = g_array_new(FALSE, FALSE, sizeof(LlmAnswer));
  if (!parse_options(argc, argv, &options, &arguments, error) || !read_question(&options, &question, error) ||
      !choose_devices(&options, devices, error) ||
      !check_output("--report", arguments.report_path, &options, devices, error) ||
      !check_output("--svg", options.svg_path, &options, devices, error) ||
      !read_description(options.contract_folder, &description, error))
    return ERROR_INPUT;
  question.peak_optional = devices->len == 1 && !options.svg_path && arguments.format != CLI_FORMAT_SVG;
  if (!answer_all(devices, &question, answers, left_out, error)) return ERROR_INPUT;
  const RooflineReport report = {
      .answers = (const LlmAnswer *)answers->data,
      .answer_count = answers->len,
      .compares = devices->len > 1,
      .left_out = (char *const *)left_out->pdata,
      .description = description,
  };
  return write_reports(&report, options.svg_path, &arguments, error) ? 0 : ERROR_INPUT;
}
