#include "report/roofline.h"

#include "device/peak.h"
#include "formats/contract.h"
#include "report/report.h"

#include <math.h>

enum { ROOFLINE_REPORT_SCHEMA = 1 };

// Whole numbers are written as integers, so that typed readers can take counts as such.
static void set(json_t *object, const char *key, double value) {
  bool whole = value == floor(value) && fabs(value) < 0x1p62;
  json_object_set_new(object, key, whole ? json_integer((json_int_t)value) : report_json_number(value));
}

static void set_text(json_t *object, const char *key, const char *text) {
  json_object_set_new(object, key, report_json_string(text));
}

static json_t *add_object(json_t *parent, const char *key) {
  json_t *object = json_object();
  json_object_set_new(parent, key, object);
  return object;
}

static void add_hardware(const LlmAnswer *answer, json_t *hardware) {
  set(hardware, "bandwidth_gb_s", device_value(answer->device, DEVICE_MEMORY_GB_S));
  set(hardware, "compute_gflops",
      answer->setup.lacks_peak ? NAN : device_value(answer->device, answer->setup.peak) * 1000);
  set(hardware, "ops_per_token", LLM_OPS_PER_TOKEN);
  set_text(hardware, "peak", answer->setup.lacks_peak ? NULL : peak_name(answer->setup.peak));
  set_text(hardware, "id", answer->device->id);
  set_text(hardware, "name", answer->device->name);
}

static void add_model(const LlmAnswer *answer, json_t *model) {
  const LlmShape *shape = &answer->setup.shape;
  set_text(model, "origin", shape->origin ? shape->origin : "params");
  set_text(model, "architecture", *shape->architecture ? shape->architecture : NULL);
  set(model, "params", round(shape->params));
  set(model, "active_params", round(answer->active_params));
  set(model, "bits", answer->setup.bits);
  set(model, "layers", shape->layers);
  set(model, "hidden_size", shape->hidden);
  set(model, "heads", shape->heads);
  set(model, "kv_heads", shape->kv_heads);
  set(model, "latent_size", shape->latent_dim);
  set(model, "window_tokens", shape->window_tokens);
  set(model, "windowed_layers", shape->windowed_layers);
  set(model, "experts", shape->experts);
  set(model, "active_experts", shape->active_experts);
}

static void add_workload(const LlmSetup *setup, json_t *workload) {
  set(workload, "gpus", setup->gpus);
  set(workload, "batch", setup->batch);
  set(workload, "context_tokens", setup->context_tokens);
  set(workload, "prompt_tokens", setup->prompt_tokens);
  set(workload, "output_tokens", setup->output_assumed ? NAN : setup->output_tokens);
  set(workload, "kv_bits", setup->kv_bits);
}

static void add_memory(const LlmMemory *memory, json_t *object) {
  set(object, "kv_bytes_per_token", memory->kv_bytes_per_token);
  set(object, "kv_cache_bytes", ceil(memory->kv_bytes));
  set(object, "needed_bytes", ceil(memory->needed_bytes));
  set(object, "usable_bytes", memory->known ? floor(memory->usable_bytes) : NAN);
  set(object, "max_batch", memory->known ? memory->max_batch : NAN);
  set(object, "max_context_tokens", memory->known ? memory->max_context_tokens : NAN);
}

static void add_phases(const LlmAnswer *answer, json_t *report) {
  json_t *decode = add_object(report, "decode"), *prefill = add_object(report, "prefill");
  set(decode, "sequence_tok_s", answer->decode_tok_s.expected / answer->setup.batch);
  set(decode, "step_s", llm_step_total_s(&answer->step));
  set(decode, "weights_s", answer->step.weights_s);
  set(decode, "attention_s", answer->step.attention_s);
  set(decode, "communication_s", answer->step.communication_s);
  set(decode, "overhead_s", answer->step.overhead_s);
  set(decode, "prefill_pauses_s", answer->step.prefill_s);
  set(decode, "flops_per_byte", answer->decode_point.flops_per_byte);
  set(prefill, "expected_tok_s", answer->prefill_tok_s.expected);
  set(prefill, "low_tok_s", answer->prefill_tok_s.low);
  set(prefill, "high_tok_s", answer->prefill_tok_s.high);
  set(prefill, "flops_per_byte", answer->prefill_point.flops_per_byte);
}

static json_t *new_report(const RooflineReport *roofline) {
  json_t *report = report_json_new(ROOFLINE_REPORT_SCHEMA);
  set_text(report, "contract_id", ROOFLINE_CONTRACT_ID);
  if (roofline->description) set_text(report, "description", roofline->description);
  return report;
}

static json_t *answer_json(const RooflineReport *roofline, const LlmAnswer *answer) {
  json_t *report = new_report(roofline), *notes = json_array();
  set(report, "model_bytes", ceil(answer->model_bytes));
  set(report, "model_gb", answer->model_bytes / 1e9);
  set(report, "bw_ceiling_tok_s", answer->ceilings.bandwidth_tok_s);
  set(report, "compute_ceiling_tok_s", answer->ceilings.compute_tok_s);
  set(report, "throughput_ceiling_tok_s", answer->ceilings.throughput_tok_s);
  set_text(report, "bottleneck", answer->ceilings.bandwidth_bound ? "bandwidth" : "compute");
  add_hardware(answer, add_object(report, "hardware"));
  json_object_set_new(report, "fits", answer->memory.known ? json_boolean(answer->memory.fits) : json_null());
  set_text(report, "engine", llm_engine_name(answer->setup.engine));
  set(report, "expected_tok_s", answer->decode_tok_s.expected);
  set(report, "low_tok_s", answer->decode_tok_s.low);
  set(report, "high_tok_s", answer->decode_tok_s.high);
  set(report, "time_to_first_token_s", answer->first_token_s.expected);
  json_object_set_new(report, "calibrated", json_boolean(answer->calibrated));
  add_phases(answer, report);
  add_memory(&answer->memory, add_object(report, "memory"));
  add_model(answer, add_object(report, "model"));
  add_workload(&answer->setup, add_object(report, "workload"));
  for (unsigned i = 0; i < answer->notes.count; i++) json_array_append_new(notes, json_string(answer->notes.texts[i]));
  json_object_set_new(report, "notes", notes);
  return report;
}

json_t *report_roofline_json(const RooflineReport *report) {
  if (!report->compares) return answer_json(report, &report->answers[0]);
  json_t *comparison = new_report(report), *devices = json_array(), *left_out = json_array();
  for (unsigned i = 0; i < report->answer_count; i++)
    json_array_append_new(devices, answer_json(report, &report->answers[i]));
  for (char *const *reason = report->left_out; reason && *reason; reason++)
    json_array_append_new(left_out, report_json_string(*reason));
  json_object_set_new(comparison, "devices", devices);
  json_object_set_new(comparison, "left_out", left_out);
  return comparison;
}
