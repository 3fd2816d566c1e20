#include "report/roofline.h"

#include "device/peak.h"
#include "formats/contract.h"
#include "report/report.h"
#include "report/table.h"

#include <math.h>

// Three digits or more, and no exponent at any usual size.
static ShortText number(double value) {
  ShortText result;
  const char *format = value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : value >= 1 ? "%.2f" : "%.3g";
  g_ascii_formatd(result.text, sizeof result.text, format, value);
  return result;
}

// As pv prints it: to one decimal.
static ShortText ceiling(double tok_s) {
  ShortText result;
  g_ascii_formatd(result.text, sizeof result.text, tok_s >= 1 ? "%.1f" : "%.3g", tok_s);
  return result;
}

static ShortText scaled(double value, double first_unit, const char *const *units, size_t unit_count) {
  size_t unit = 0;
  for (value /= first_unit; value >= 999.5 && unit + 1 < unit_count; unit++) value /= 1000;
  ShortText result = number(value);
  g_strlcat(result.text, units[unit], sizeof result.text);
  return result;
}

ShortText roofline_params_text(double params) {
  return scaled(params, 1, (const char *const[]){"", "K", "M", "B", "T"}, 5);
}

static ShortText size(double bytes) {
  return scaled(bytes, 1, (const char *const[]){" B", " kB", " MB", " GB"}, 4);
}
static ShortText duration(double s) {
  return scaled(s, 1e-6, (const char *const[]){" us", " ms", " s"}, 3);
}
static const char *plural(double count) {
  return count == 1 ? "" : "s";
}

static void append_model(const LlmAnswer *answer, GString *text) {
  const LlmShape *shape = &answer->setup.shape;
  g_string_append_printf(text, "Model     %s parameters at %.3g bits: %s\n", roofline_params_text(shape->params).text,
                         answer->setup.bits, size(answer->model_bytes).text);
  if (!shape->origin) return;
  g_string_append_printf(text, "          from %s: %s%s%.0f layers, %.0f heads", shape->origin, shape->architecture,
                         *shape->architecture ? ", " : "", shape->layers, shape->heads);
  if (shape->latent_dim > 0)
    g_string_append_printf(text, " on a latent of %.0f", shape->latent_dim);
  else if (shape->kv_heads < shape->heads)
    g_string_append_printf(text, " on %.4g of keys and values", shape->kv_heads);
  if (shape->windowed_layers > 0)
    g_string_append_printf(text, ", a window of %.0f in %.0f layers", shape->window_tokens, shape->windowed_layers);
  if (shape->experts > 0)
    g_string_append_printf(text, "\n          %.0f of %.0f experts a token: %s active parameters",
                           shape->active_experts, shape->experts, roofline_params_text(answer->active_params).text);
  g_string_append_c(text, '\n');
}

static void append_workload(const LlmSetup *setup, GString *text) {
  g_string_append_printf(text, "Workload  %.0f sequence%s of %.0f tokens", setup->batch, plural(setup->batch),
                         setup->context_tokens);
  if (!setup->output_assumed)
    g_string_append_printf(text, " (%.0f of prompt, %.0f of output)", setup->prompt_tokens, setup->output_tokens);
  g_string_append_printf(text, " on %.0f GPU%s\n", setup->gpus, plural(setup->gpus));
}

static void append_ceilings(const LlmAnswer *answer, GString *text) {
  const LlmCeilings *ceilings = &answer->ceilings;
  if (answer->setup.lacks_peak) {
    g_string_append_printf(text,
                           "Hardware  %s: %.6g GB/s\n\nCeilings (counted, for the weights alone)\n"
                           "  Bandwidth    %s tok/s\n  Compute      unknown\n\n",
                           answer->device->name, device_value(answer->device, DEVICE_MEMORY_GB_S),
                           ceiling(ceilings->bandwidth_tok_s).text);
    return;
  }
  g_string_append_printf(text,
                         "Hardware  %s: %.6g GB/s, %.7g GFLOPS (the %s peak)\n\n"
                         "Ceilings (counted, for the weights alone)\n"
                         "  Bandwidth    %s tok/s\n  Compute      %s tok/s\n  Bottleneck   %s, at %s tok/s\n\n",
                         answer->device->name, device_value(answer->device, DEVICE_MEMORY_GB_S),
                         device_value(answer->device, answer->setup.peak) * 1000, peak_name(answer->setup.peak),
                         ceiling(ceilings->bandwidth_tok_s).text, ceiling(ceilings->compute_tok_s).text,
                         ceilings->bandwidth_bound ? "bandwidth" : "compute", ceiling(ceilings->throughput_tok_s).text);
}

static void append_memory(const LlmAnswer *answer, GString *text) {
  const LlmMemory *memory = &answer->memory;
  g_string_append_printf(text,
                         "Memory (counted, plus an allowance for the runtime)\n  KV cache     %s at %.3g bits, %s a "
                         "token\n  Needed       %s",
                         size(memory->kv_bytes).text, answer->setup.kv_bits, size(memory->kv_bytes_per_token).text,
                         size(memory->needed_bytes).text);
  if (!memory->known) {
    g_string_append(text, "\n  Fits         unknown: the device's file has no memory_gib\n\n");
    return;
  }
  g_string_append_printf(text, " of %s usable\n  Fits         %s", size(memory->usable_bytes).text,
                         memory->fits ? "yes" : "NO");
  if (memory->max_batch >= 1)
    g_string_append_printf(text, "; room for %.0f such sequence%s", memory->max_batch, plural(memory->max_batch));
  if (memory->max_context_tokens >= 1 && isfinite(memory->max_context_tokens))
    g_string_append_printf(text, "%s for a context of %.0f", memory->max_batch >= 1 ? ", or" : "; room",
                           memory->max_context_tokens);
  g_string_append(text, "\n\n");
}

static void append_step(const LlmStep *step, GString *text) {
  const struct {
    const char *name;
    double s;
  } parts[] = {{"weights", step->weights_s},
               {"attention", step->attention_s},
               {"communication", step->communication_s},
               {"overheads", step->overhead_s},
               {"others' prompts", step->prefill_s}};
  g_string_append_printf(text, "  A step       %s", duration(llm_step_total_s(step)).text);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (parts[i].s > 0)
      g_string_append_printf(text, "%s %s %.0f%%", i == 0 ? ":" : ",", parts[i].name,
                             100 * parts[i].s / llm_step_total_s(step));
  g_string_append_c(text, '\n');
}

static void append_prediction(const LlmAnswer *answer, GString *text) {
  const LlmRange *decode = &answer->decode_tok_s, *prefill = &answer->prefill_tok_s, *first = &answer->first_token_s;
  g_string_append_printf(text, "Expected with %s (predicted%s)\n  Decode       %s tok/s (%s to %s)",
                         llm_engine_name(answer->setup.engine),
                         answer->memory.known && !answer->memory.fits ? ", as if it fitted" : "",
                         number(decode->expected).text, number(decode->low).text, number(decode->high).text);
  if (answer->setup.batch > 1)
    g_string_append_printf(text, ", %s for each sequence", number(decode->expected / answer->setup.batch).text);
  g_string_append_c(text, '\n');
  append_step(&answer->step, text);
  g_string_append_printf(text, "  Prefill      %s tok/s (%s to %s)\n  First token  %s (%s to %s) after %.0f token%s\n",
                         number(prefill->expected).text, number(prefill->low).text, number(prefill->high).text,
                         duration(first->expected).text, duration(first->low).text, duration(first->high).text,
                         answer->setup.prompt_tokens, plural(answer->setup.prompt_tokens));
}

static void add_row(Table *table, const LlmAnswer *answer) {
  table_add(table, "%s", answer->device->id);
  table_add(table, "%s", !answer->memory.known ? "?" : answer->memory.fits ? "yes" : "no");
  table_add(table, "%s", llm_engine_name(answer->setup.engine));
  table_add(table, "%s", number(answer->decode_tok_s.expected).text);
  table_add(table, "%s to %s%s", number(answer->decode_tok_s.low).text, number(answer->decode_tok_s.high).text,
            answer->calibrated ? " " : "*");
  table_add(table, "%s", number(answer->prefill_tok_s.expected).text);
  table_add(table, "%s", duration(answer->first_token_s.expected).text);
  table_add(table, "%s", number(answer->ceilings.throughput_tok_s).text);
  table_add(table, "%s", answer->ceilings.bandwidth_bound ? "bandwidth" : "compute");
  table_add(table, "%s", peak_name(answer->setup.peak));
}

static void append_comparison(const RooflineReport *report, GString *text) {
  static const char *const headings[] = {"Device",  "Fits",        "Engine",  "Decode",     "Range ",
                                         "Prefill", "First token", "Ceiling", "Bottleneck", "Peak"};
  g_autoptr(Table) table = table_new("lllrrrrrll");
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) table_add(table, "%s", headings[i]);
  bool calibrated = true;
  for (unsigned i = 0; i < report->answer_count; i++) {
    add_row(table, &report->answers[i]);
    calibrated &= report->answers[i].calibrated;
  }
  g_string_append_c(text, '\n');
  table_append_to(table, "", text);
  g_string_append(
      text, "\nRates are tokens a second. Ceilings are counted; the rest is predicted, as if the model fitted.\n");
  if (!calibrated) g_string_append(text, "* Unlike the fitted measurements, so the range is wider.\n");
  for (char *const *reason = report->left_out; reason && *reason; reason++)
    g_string_append_printf(text, "Left out: %s.\n", *reason);
}

// Those that all the answers share.
static void append_notes(const RooflineReport *report, GString *text) {
  const LlmNotes *notes = &report->answers[0].notes;
  for (unsigned i = 0; i < notes->count; i++) {
    unsigned sharing = 0;
    for (unsigned j = 0; j < report->answer_count; j++)
      for (unsigned k = 0; k < report->answers[j].notes.count; k++)
        sharing += report->answers[j].notes.texts[k] == notes->texts[i];
    if (sharing == report->answer_count)
      g_string_append_printf(text, "%sNote: %s\n", i == 0 ? "\n" : "", notes->texts[i]);
  }
}

char *report_roofline_text(const RooflineReport *report) {
  const LlmAnswer *first = &report->answers[0];
  GString *text = g_string_new("Roofline (" ROOFLINE_CONTRACT_ID ")\n");
  g_auto(GStrv) lines = g_strsplit(report->description ? report->description : "", "\n", -1);
  for (char **line = lines; *line; line++) {
    g_autofree char *printable = report_printable(*line);
    g_string_append_printf(text, "  %s\n", printable);
  }
  g_string_append_c(text, '\n');
  append_model(first, text);
  append_workload(&first->setup, text);
  if (report->compares) {
    append_comparison(report, text);
  } else {
    append_ceilings(first, text);
    append_memory(first, text);
    if (!first->setup.lacks_peak) append_prediction(first, text);
  }
  append_notes(report, text);
  return g_string_free(text, FALSE);
}
