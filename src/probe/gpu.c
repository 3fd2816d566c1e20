// The tests on an accelerator, over any Driver. Work is handed out in whole waves, a few groups for every compute unit,
// so that time grows in a line with it. A test in main memory carries on where the last one stopped.
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum {
  GROUPS_PER_UNIT = 16,
  LINK_BYTES = 128,
  SCRATCH_BYTES = 4096,
  PEAK_FLOPS_PER_STEP = 2 * 96,    // a lane, in a PEAK_KERNEL
  MATRIX_FLOPS_PER_STEP = 8 * 128, // a lane, in a MATRIX_KERNEL
};

typedef struct Gpu {
  Backend backend;
  Driver *driver;
  uint32_t lanes, wave_groups;
  Buffer zeros, sink, chase_cursors, copy_target;
  Buffer rings[MAX_LEVELS]; // made on first use
  uint32_t memory_cursor;   // in tiles
} Gpu;

static const char *const peak_kernels[TYPE_COUNT] = {"probe_peak_fp32", "probe_peak_fp64", "probe_peak_fp16",
                                                     "probe_peak_bf16"};
static const char *const matmul_kernels[TYPE_COUNT] = {
    [TYPE_FP32] = "probe_matmul_fp32", [TYPE_FP16] = "probe_matmul_fp16", [TYPE_BF16] = "probe_matmul_bf16"};

static uint32_t limited(uint64_t count) {
  return (uint32_t)smaller(count, INT32_MAX);
}
static uint64_t run(Gpu *gpu, Launch launch) {
  return gpu->driver->run(gpu->driver, &launch, 1);
}
static unsigned memory_level(const Gpu *gpu) {
  return gpu->backend.description.level_count - 1;
}

static uint32_t tiles_of(const Gpu *gpu, unsigned level) {
  return (uint32_t)(gpu->backend.description.levels[level].read_bytes / TILE_BYTES);
}

static Buffer filled(Gpu *gpu, Buffer *buffer, unsigned level) {
  if (*buffer) return *buffer;
  const Level *plan = &gpu->backend.description.levels[level];
  *buffer = gpu->driver->allocate(gpu->driver, plan->read_bytes);
  uint32_t links = (uint32_t)(plan->chase_bytes / LINK_BYTES);
  run(gpu, (Launch){"probe_fill", tiles_of(gpu, level), gpu->lanes, {gpu->zeros, gpu->zeros, *buffer}, {links}});
  return *buffer;
}

static Timing time_stream(Gpu *gpu, const char *kernel, unsigned level, Buffer out, uint64_t bytes) {
  // A group that finds everything in its nearest cache needs more tiles to outweigh its own start.
  uint32_t tiles_per_group = level == 0 ? 128 : 8;
  uint64_t wave_bytes = (uint64_t)gpu->wave_groups * tiles_per_group * TILE_BYTES;
  uint64_t waves = smaller(steps_in(bytes, wave_bytes), INT32_MAX / (gpu->wave_groups * tiles_per_group));
  uint32_t tiles = tiles_of(gpu, level);
  Launch launch = {
      kernel, 0, gpu->lanes, {filled(gpu, &gpu->rings[level], level), gpu->zeros, out}, {tiles, tiles_per_group}};
  if (level == memory_level(gpu)) {
    launch.numbers[2] = gpu->memory_cursor;
    gpu->memory_cursor = (uint32_t)((gpu->memory_cursor + waves * wave_bytes / TILE_BYTES) % tiles);
  } else {
    launch.groups = 2 * tiles / tiles_per_group + gpu->wave_groups;
    run(gpu, launch);
  }
  launch.groups = (uint32_t)waves * gpu->wave_groups;
  return (Timing){waves * wave_bytes, run(gpu, launch)};
}

static Timing gpu_read(Backend *self, unsigned level, uint64_t bytes) {
  Gpu *gpu = (Gpu *)self;
  return time_stream(gpu, "probe_read", level, gpu->sink, bytes);
}

static Timing gpu_copy(Backend *self, uint64_t bytes) {
  Gpu *gpu = (Gpu *)self;
  unsigned level = memory_level(gpu);
  Timing timing = time_stream(gpu, "probe_copy", level, filled(gpu, &gpu->copy_target, level), bytes / 2);
  timing.work *= 2;
  return timing;
}

static Timing gpu_chase(Backend *self, unsigned level, uint64_t loads) {
  Gpu *gpu = (Gpu *)self;
  Buffer ring = filled(gpu, &gpu->rings[level], level);
  uint32_t links = (uint32_t)(self->description.levels[level].chase_bytes / LINK_BYTES);
  Launch launch = {"probe_chase", 1, 1, {ring, gpu->zeros, gpu->chase_cursors}, {links, level}};
  if (level != memory_level(gpu)) run(gpu, launch);
  launch.numbers[0] = limited(loads);
  return (Timing){launch.numbers[0], run(gpu, launch)};
}

static Timing gpu_flops(Backend *self, NumberType type, uint64_t flops) {
  Gpu *gpu = (Gpu *)self;
  uint64_t per_lane = type == TYPE_FP16 || type == TYPE_BF16 ? MATRIX_FLOPS_PER_STEP : PEAK_FLOPS_PER_STEP;
  if (gpu->driver->cpu_vector_floats) per_lane *= gpu->driver->cpu_vector_floats / (type == TYPE_FP64 ? 2 : 1);
  uint64_t step = per_lane * gpu->lanes * gpu->wave_groups;
  uint32_t steps = limited(steps_in(flops, step));
  Launch launch = {peak_kernels[type], gpu->wave_groups, gpu->lanes, {gpu->zeros, gpu->zeros, gpu->sink}, {steps, 1}};
  return (Timing){steps * step, run(gpu, launch)};
}

static Timing gpu_launch(Backend *self, uint64_t launches) {
  Gpu *gpu = (Gpu *)self;
  Launch launch = {"probe_empty", 1, 1, {gpu->zeros, gpu->zeros, gpu->sink}, {0}};
  return (Timing){launches, gpu->driver->run(gpu->driver, &launch, launches)};
}

static Buffer uploaded(Driver *driver, const void *data, uint64_t bytes) {
  Buffer buffer = driver->allocate(driver, bytes);
  driver->upload(driver, buffer, data, bytes);
  return buffer;
}

static uint64_t gpu_matmul(Backend *self, const Product *product) {
  Gpu *gpu = (Gpu *)self;
  Driver *driver = gpu->driver;
  uint32_t results = product->m * product->n;
  uint64_t line_bytes = product->k * operand_bytes(product->type);
  Launch launch = {matmul_kernels[product->type],
                   (results + gpu->lanes - 1) / gpu->lanes,
                   gpu->lanes,
                   {uploaded(driver, product->a, product->m * line_bytes),
                    uploaded(driver, product->b, product->n * line_bytes),
                    uploaded(driver, product->c, results * sizeof(float))},
                   {product->m, product->n, product->k}};
  run(gpu, launch);
  uint64_t ns = run(gpu, launch);
  driver->download(driver, product->c, launch.buffers[2], results * sizeof(float));
  for (size_t i = 0; i < COUNT_OF(launch.buffers); i++) driver->release(driver, launch.buffers[i]);
  return ns;
}

static void gpu_close(Backend *self) {
  Gpu *gpu = (Gpu *)self;
  Buffer own[] = {gpu->zeros, gpu->sink, gpu->chase_cursors, gpu->copy_target};
  for (size_t i = 0; i < COUNT_OF(own); i++)
    if (own[i]) gpu->driver->release(gpu->driver, own[i]);
  for (size_t i = 0; i < MAX_LEVELS; i++)
    if (gpu->rings[i]) gpu->driver->release(gpu->driver, gpu->rings[i]);
  gpu->driver->close(gpu->driver);
  free(gpu);
}

// An odd number of tiles keeps a compute unit from meeting the same ones on every lap.
static void add_level(Description *description, const char *name, uint64_t capacity, uint64_t working_set) {
  Level *level = &description->levels[description->level_count++];
  (void)snprintf(level->name, sizeof level->name, "%s", name);
  level->capacity_bytes = capacity;
  level->read_bytes = (working_set / TILE_BYTES | 1) * TILE_BYTES;
  level->chase_bytes = power_of_two_below(level->read_bytes);
}

// No driver reports L1's size, and one tile fits in any. A quarter of L2 fits even where L2 is two halves that copy
// each other's lines.
static void plan_levels(Description *description, const Driver *driver, const Settings *settings) {
  add_level(description, "L1", 0, TILE_BYTES);
  if (driver->l2_bytes) add_level(description, "L2", driver->l2_bytes, driver->l2_bytes / 4);
  if (driver->l3_bytes) add_level(description, "L3", driver->l3_bytes, driver->l3_bytes / 4);
  uint64_t bytes = settings->memory_bytes;
  if (!bytes) bytes = smaller(driver->cpu_vector_floats ? GIB : 4 * GIB, driver->memory_bytes / 8);
  add_level(description, "memory", driver->memory_bytes,
            smaller(bytes, smaller(driver->max_buffer_bytes, 8 * GIB) - TILE_BYTES));
}

Backend *gpu_open(Driver *driver, const Settings *settings) {
  Gpu *gpu = allocate(sizeof *gpu);
  gpu->backend =
      (Backend){driver->description, gpu_read, gpu_copy, gpu_chase, gpu_flops, gpu_launch, gpu_matmul, gpu_close};
  gpu->driver = driver;
  gpu->lanes = driver->cpu_vector_floats ? 1 : GPU_GROUP_LANES;
  gpu->wave_groups = (uint32_t)larger(driver->description.units, 1) * GROUPS_PER_UNIT;
  plan_levels(&gpu->backend.description, driver, settings);
  static const char zeros[SCRATCH_BYTES];
  gpu->zeros = uploaded(driver, zeros, sizeof zeros);
  gpu->sink = uploaded(driver, zeros, sizeof zeros);
  gpu->chase_cursors = uploaded(driver, zeros, sizeof zeros);
  return &gpu->backend;
}
