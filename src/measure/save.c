// A measurement as a device file. What was measured has the source "measured"; what the probe only reported, and what
// is borrowed from the catalogue so that programs can run on the device, each say so.
#include "device/architecture.h"
#include "measure/measure.h"

#include <math.h>

static const char SOURCE_REPORTED[] = "reported", SOURCE_BORROWED[] = "borrowed";

typedef enum Quantity { GB_S, TFLOPS, NS, US } Quantity;

static const struct {
  const char *subject; // NULL: any
  MeasureTest test;
  Quantity quantity;
  DeviceField field;
} FIELDS[] = {
    {"L1", MEASURE_READ, GB_S, DEVICE_L1_GB_S},
    {"L2", MEASURE_READ, GB_S, DEVICE_L2_GB_S},
    {"L3", MEASURE_READ, GB_S, DEVICE_L3_GB_S},
    {"L1", MEASURE_CHASE, NS, DEVICE_L1_LATENCY_NS},
    {"L2", MEASURE_CHASE, NS, DEVICE_L2_LATENCY_NS},
    {"L3", MEASURE_CHASE, NS, DEVICE_L3_LATENCY_NS},
    {"memory", MEASURE_CHASE, NS, DEVICE_MEMORY_LATENCY_NS},
    {NULL, MEASURE_LAUNCH, US, DEVICE_LAUNCH_US},
    {"fp64", MEASURE_FLOPS, TFLOPS, DEVICE_FP64_TFLOPS},
    {"fp32", MEASURE_FLOPS, TFLOPS, DEVICE_FP32_TFLOPS},
    {"fp16", MEASURE_FLOPS, TFLOPS, DEVICE_FP16_TFLOPS},
    {"bf16", MEASURE_FLOPS, TFLOPS, DEVICE_BF16_TFLOPS},
    // Only where no peak was timed: the first to set a field keeps it.
    {"fp32", MEASURE_MATMUL, TFLOPS, DEVICE_FP32_TFLOPS},
    {"fp16", MEASURE_MATMUL, TFLOPS, DEVICE_FP16_TFLOPS},
    {"bf16", MEASURE_MATMUL, TFLOPS, DEVICE_BF16_TFLOPS},
};

static void set_measured(Device *device, DeviceField field, const Series *series, Estimate estimate, double factor) {
  if (isnan(estimate.value) || device_has(device, field)) return;
  g_autoptr(GString) note = g_string_new(NULL);
  g_string_printf(note, "%s %s", measure_test_info(series->test)->verb, series->subject);
  if (series->instruction) g_string_append_printf(note, " with %s", series->instruction);
  if (!isnan(estimate.low))
    g_string_append_printf(note, "; 95%% interval %.4g to %.4g", estimate.low * factor, estimate.high * factor);
  if (!series->linear) g_string_append(note, "; the points were not on a line");
  device_set(device, field, estimate.value * factor, DEVICE_SOURCE_MEASURED, note->str);
}

static void set_series(Device *device, size_t entry, const Series *series) {
  const SeriesFigures *figures = &series->figures;
  DeviceField field = FIELDS[entry].field;
  switch (FIELDS[entry].quantity) {
  case GB_S: set_measured(device, field, series, figures->gb_s, 1); break;
  case TFLOPS: set_measured(device, field, series, figures->gflops, 1e-3); break;
  case NS: set_measured(device, field, series, figures->each_ns, 1); break;
  case US: set_measured(device, field, series, figures->each_ns, 1e-3); break;
  }
  if (field == DEVICE_FP32_TFLOPS) set_measured(device, DEVICE_FLOPS_PER_CYCLE, series, figures->flops_per_cycle, 1);
}

static void set_measured_figures(Device *device, const Measurement *measurement) {
  for (size_t entry = 0; entry < G_N_ELEMENTS(FIELDS); entry++) {
    if (FIELDS[entry].test == MEASURE_MATMUL && !measurement_times_real_products(measurement)) continue;
    for (unsigned i = 0; i < measurement->series->len; i++) {
      const Series *series = measurement->series->pdata[i];
      if (series->test != FIELDS[entry].test) continue;
      if (!FIELDS[entry].subject || g_str_equal(series->subject, FIELDS[entry].subject))
        set_series(device, entry, series);
    }
  }
  const Series *bandwidth = measurement_bandwidth(measurement);
  if (!bandwidth) return;
  set_measured(device, DEVICE_MEMORY_GB_S, bandwidth, bandwidth->figures.gb_s, 1);
  set_measured(device, DEVICE_BYTES_PER_CYCLE, bandwidth, bandwidth->figures.bytes_per_cycle, 1);
  if (bandwidth->figures.fixed_cycles.value >= 0)
    set_measured(device, DEVICE_FIXED_CYCLES, bandwidth, bandwidth->figures.fixed_cycles, 1);
}

static void set_reported_figures(Device *device, const Measurement *measurement) {
  static const struct {
    const char *name;
    DeviceField field;
    double unit_bytes;
  } CAPACITIES[] = {{"L1", DEVICE_L1_KIB, 0x1p10},
                    {"L2", DEVICE_L2_MIB, 0x1p20},
                    {"L3", DEVICE_L3_MIB, 0x1p20},
                    {"memory", DEVICE_MEMORY_GIB, 0x1p30}};
  for (unsigned i = 0; i < measurement->levels->len; i++) {
    const MeasureLevel *level = measurement->levels->pdata[i];
    for (size_t j = 0; j < G_N_ELEMENTS(CAPACITIES); j++)
      if (g_str_equal(level->name, CAPACITIES[j].name))
        device_set(device, CAPACITIES[j].field, level->capacity_bytes / CAPACITIES[j].unit_bytes, SOURCE_REPORTED,
                   NULL);
  }
  if (measurement->units) device_set(device, DEVICE_SM_COUNT, measurement->units, SOURCE_REPORTED, NULL);
  if (measurement->clock_source != CLOCK_NONE)
    device_set(device, DEVICE_BOOST_MHZ, measurement->clock_hz / 1e6,
               measurement->clock_source == CLOCK_MEASURED ? DEVICE_SOURCE_MEASURED : SOURCE_REPORTED,
               measurement->clock_source == CLOCK_GIVEN ? "given with --clock" : NULL);
}

static bool is_needed_to_run(DeviceField field) {
  return field >= DEVICE_LANES || field == DEVICE_MEMORY_GIB || field == DEVICE_SM_COUNT;
}

static void borrow(Device *device, const Device *lender, bool everything) {
  const char *source = everything ? SOURCE_BORROWED : DEVICE_SOURCE_STAND_IN;
  for (DeviceField field = 0; field < DEVICE_FIELD_COUNT; field++)
    if (device_has(lender, field) && !device_has(device, field) && (everything || is_needed_to_run(field)))
      device_set(device, field, device_value(lender, field), source, NULL);
  g_autofree char *citation = g_strdup_printf("not measured: taken from the device file of %s%s", lender->name,
                                              everything ? "" : ", so that programs can run");
  device_cite(device, source, citation);
  if (device->architecture || !lender->architecture) return;
  device->architecture = g_strdup(lender->architecture);
  if (everything) device->vendor = lender->vendor;
  device->note = g_strdup_printf("The architecture is that of %s, for CUDA and HIP programs to see.", lender->name);
}

// The catalogue's entry for this very device, or else the one whose launch limits are likeliest to be its own.
static const Device *nearest_device(const GPtrArray *catalogue, const Measurement *measurement, bool *is_same) {
  const char *usual =
      g_str_equal(measurement->backend, "hip") ? (measurement->lanes == 32 ? "rx7900xtx" : "mi300x") : "h100";
  const Device *nearest = NULL;
  int best_rank = 0;
  for (unsigned i = 0; i < catalogue->len; i++) {
    const Device *device = catalogue->pdata[i];
    int rank = g_str_equal(device->id, usual);
    if (measurement->architecture && g_strcmp0(device->architecture, measurement->architecture) == 0) rank += 2;
    if (g_strcmp0(device->driver_name, measurement->name) == 0) rank += 4;
    if (rank <= best_rank) continue;
    best_rank = rank;
    nearest = device;
  }
  *is_same = best_rank >= 4;
  return nearest;
}

Device *measurement_to_device(const Measurement *measurement, const Device *like, GError **error) {
  g_autoptr(GPtrArray) catalogue = device_catalogue(error);
  if (!catalogue) return NULL;
  g_autofree char *name = g_strconcat(measurement->name, " (measured)", NULL);
  Device *device = device_new(name, DEVICE_VENDOR_OTHER);
  g_free(device->driver_name);
  device->driver_name = g_strdup(measurement->name);
  int major = 0, minor = 0;
  if (measurement->architecture && architecture_parse(measurement->architecture, &device->vendor, &major, &minor))
    device->architecture = g_strdup(measurement->architecture);
  set_measured_figures(device, measurement);
  set_reported_figures(device, measurement);

  bool is_same = false;
  const Device *nearest = nearest_device(catalogue, measurement, &is_same);
  if (like) borrow(device, like, true);
  if (nearest) borrow(device, nearest, is_same && !like);

  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *date = g_date_time_format(now, "%F");
  g_autofree char *citation = g_strdup_printf("gputwin measure, back end %s, on %s", measurement->backend, date);
  device_cite(device, DEVICE_SOURCE_MEASURED, citation);
  device_cite(device, SOURCE_REPORTED, "not measured: stated by the driver, the probe or the command line");
  return device;
}
