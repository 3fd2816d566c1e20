// Probing runs: a candidate launch runs on the engine, on one thread, with buffers that grow as they are touched.
#include "launch/infer/guess.h"

#include "runtime/arena.h"
#include "runtime/device_math.h"
#include "runtime/guard.h"
#include "simt/simt.h"

#include <llvm-c/BitWriter.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

enum {
  MOST_ACCESSES = 4 << 20,
  MOST_BLOCKS = 4096,
  MOST_RESIDENT = 64, // blocks that wait for each other
  MOST_SECONDS = 2,   // for loops that touch no memory
  BUFFER_BYTES = 64 << 20,
  MARGIN_BYTES = 1 << 20, // before a buffer's start
  SHARED_SPAN = 1 << 19,
  HEAP_BYTES = 8 << 20,
  STACK_BYTES = 8192,
};

enum { SHARED_READ = 1, SHARED_WRITTEN = 2 };
enum { SITE_OVERFLOWED = 1, SITE_COLLIDED = 2 };

typedef struct ProbeBuffer {
  char *start;       // of its elements
  uint32_t *writers; // for each byte, 1 + the thread of the grid that last stored there
  Fill fill;
} ProbeBuffer;

typedef struct Resident {
  SimtBlock *block;
  uint32_t index;
} Resident;

// One run.
typedef struct Trial {
  const Kernel *kernel;
  Outcome *outcome;
  const SimtCode *code;
  SimtLaunch launch;
  GPtrArray *mappings;
  ProbeBuffer buffers[MOST_SLOTS];
  unsigned char *sites; // for each access
  Resident residents[MOST_RESIDENT];
  uint32_t block_index;
  char *heap; // its first bytes are the grid's barrier
  size_t heap_used, shared_used;
  unsigned char shared[SHARED_SPAN];
} Trial;

static struct {
  ProbeOptions options;
  Arena *arena;
  SimtProgram *program;
  SimtModule *module;
  Trial *trial;
} probe;

static G_GNUC_PRINTF(2, 3) _Noreturn void stop(Ending ending, const char *format, ...) {
  Outcome *outcome = probe.trial->outcome;
  va_list arguments;
  va_start(arguments, format);
  g_vsnprintf(outcome->reason, sizeof outcome->reason, format, arguments);
  va_end(arguments);
  outcome->ending = ending;
  guard_escape();
}

static void flag_site(unsigned site, unsigned char flag, unsigned *count) {
  *count += !(probe.trial->sites[site] & flag);
  probe.trial->sites[site] |= flag;
}

static void touch_buffer(unsigned site, unsigned index, unsigned thread, ptrdiff_t offset, size_t bytes) {
  Trial *trial = probe.trial;
  Outcome *outcome = trial->outcome;
  const Slot *slot = kernel_slot(trial->kernel, index);
  const ProbeBuffer *buffer = &trial->buffers[index];
  const size_t size = slot->element.bytes;
  if (offset < -MARGIN_BYTES || offset + bytes + size + MARGIN_BYTES > BUFFER_BYTES)
    stop(offset < 0 ? ENDING_FAILED : ENDING_TOO_LONG, "it reaches far outside %s", slot->name);
  if (offset < 0) {
    outcome->lacking[index] = MAX(outcome->lacking[index], (size - 1 - offset) / size);
    return;
  }
  if (offset + bytes > outcome->counts[index] * size) {
    const size_t count = (offset + bytes + size - 1) / size;
    element_fill(&slot->element, &buffer->fill, buffer->start, outcome->counts[index], count);
    outcome->counts[index] = count;
  }
  if (kernel_access(trial->kernel, site)->reads) return;
  const uint32_t writer = 1 + trial->block_index * MOST_THREADS + thread;
  if (buffer->writers[offset] && buffer->writers[offset] != writer)
    flag_site(site, SITE_COLLIDED, &outcome->collisions);
  buffer->writers[offset] = writer;
}

static void touch_shared(const Access *access, size_t offset, size_t bytes) {
  Trial *trial = probe.trial;
  if (offset >= SHARED_SPAN || bytes > SHARED_SPAN - offset) return;
  for (size_t i = offset; i < offset + bytes; i++) trial->shared[i] |= access->writes ? SHARED_WRITTEN : SHARED_READ;
  trial->shared_used = MAX(trial->shared_used, offset + bytes);
}

// `origin` is the variable that the address derives from, or else the start of dynamic shared memory.
static void probe_access(unsigned site, unsigned thread, const char *address, size_t bytes, const char *origin,
                         const char *shared_base) {
  const Trial *trial = probe.trial;
  Outcome *outcome = trial->outcome;
  const Access *access = kernel_access(trial->kernel, site);
  if (++outcome->work > MOST_ACCESSES || bytes > BUFFER_BYTES) stop(ENDING_TOO_LONG, "it runs too long");
  for (unsigned i = 0; access->place <= PLACE_BUFFER && i < trial->kernel->slots->len; i++) {
    const ptrdiff_t offset = address - trial->buffers[i].start;
    if (access->place == PLACE_BUFFER ? access->origin != kernel_slot(trial->kernel, i)
                                      : !trial->buffers[i].start || offset < -MARGIN_BYTES || offset > BUFFER_BYTES)
      continue;
    outcome->wrote |= access->writes;
    touch_buffer(site, i, thread, offset, bytes);
    return;
  }
  const size_t offset = (size_t)(address - origin), dynamic_bytes = trial->launch.dynamic_shared_bytes;
  const bool dynamic =
      access->place == PLACE_DYNAMIC_SHARED || (access->place == PLACE_ANY && origin && offset < dynamic_bytes);
  const size_t limit = dynamic ? dynamic_bytes : access->limit_bytes;
  if (limit && (offset > limit || bytes > limit - offset))
    flag_site(site, SITE_OVERFLOWED, &outcome->overflows);
  else if (dynamic)
    outcome->dynamic_shared_bytes = MAX(outcome->dynamic_shared_bytes, offset + bytes);
  if (dynamic || access->place == PLACE_SHARED || (access->place == PLACE_ANY && access->writes))
    touch_shared(access, (size_t)(address - shared_base), bytes);
  outcome->wrote |= access->place == PLACE_VARIABLE && access->writes;
}

static int ignore(void) {
  return 0;
}

static void call_unsupported(const char *feature, const char *site) {
  stop(ENDING_REFUSED, "gputwin does not support %s, at %s", feature, site);
}

static void call_trap(G_GNUC_UNUSED const char *reason, const char *site) {
  stop(ENDING_FAILED, "it traps at %s", site);
}

static void call_assert_fail(const char *expression, const char *file, unsigned line) {
  stop(ENDING_FAILED, "the assertion %s fails at %s:%u", expression, file, line);
}

static void call_check_address(G_GNUC_UNUSED const void *address, G_GNUC_UNUSED unsigned bytes,
                               G_GNUC_UNUSED int is_store, const char *site) {
  stop(ENDING_FAILED, "it follows a pointer that leads nowhere at %s", site);
}

static void *call_malloc(size_t bytes) {
  Trial *trial = probe.trial;
  const size_t start = align_up(trial->heap_used + 1, 16);
  if (start > HEAP_BYTES || bytes > HEAP_BYTES - start) return NULL;
  trial->heap_used = start + bytes;
  return trial->heap + start;
}

static void *call_grid_barrier(void) {
  return probe.trial->heap;
}

static uint64_t call_clock(void) {
  return ++probe.trial->outcome->work * 1000;
}

static void *find_host_function(G_GNUC_UNUSED void *context, const char *name) {
  static const struct {
    const char *name;
    void *function;
  } CALLS[] = {
      {"probe_access", probe_access},
      {"printf", ignore},
      {"free", ignore},
      {"unsupported", call_unsupported},
      {"trap", call_trap},
      {"assert_fail", call_assert_fail},
      {"check_address", call_check_address},
      {"malloc", call_malloc},
      {"grid_barrier", call_grid_barrier},
      {"clock", call_clock},
      {"nanoseconds", call_clock},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++)
    if (strcmp(CALLS[i].name, name) == 0) return CALLS[i].function;
  return device_math_find(name);
}

static void *allocate_variable(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *name, size_t bytes,
                               G_GNUC_UNUSED size_t alignment) {
  return arena_map(probe.arena, bytes);
}

static void on_time_out(G_GNUC_UNUSED int signal) {
  probe.trial->outcome->work = MOST_ACCESSES;
  stop(ENDING_TOO_LONG, "it runs too long");
}

bool probe_open(LLVMModuleRef module, const ProbeOptions *options, GError **error) {
  if (!(probe.arena = arena_new(error))) return false;
  probe.options = *options;
  probe.program = simt_program_new(&(SimtOptions){.lanes = options->lanes,
                                                  .independent_lanes = options->independent_lanes,
                                                  .tier = SIMT_TIER_GENERAL,
                                                  .allocate_variable = allocate_variable,
                                                  .find_host_function = find_host_function});
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
  probe.module = simt_program_add_module(probe.program, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
  LLVMDisposeMemoryBuffer(bitcode);
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_time_out, .sa_flags = SA_NODEFER}, NULL);
  return true;
}

unsigned probe_most_threads(const Kernel *kernel) {
  const SimtKernel *found = simt_module_kernel(probe.module, ir_name(kernel->function), NULL);
  const unsigned bound = found ? simt_kernel_info(found)->max_threads : 0;
  return bound ? MIN(bound, MOST_THREADS) : MOST_THREADS;
}

static void *map(const Trial *trial, size_t bytes) {
  void *memory = arena_map(probe.arena, bytes);
  if (!memory) stop(ENDING_TOO_LONG, "this machine has no memory for a probing run");
  g_ptr_array_add(trial->mappings, memory);
  return memory;
}

static void unmap(void *memory) {
  arena_unmap(probe.arena, memory);
}

static void set_timer(time_t seconds) {
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {.tv_sec = seconds}}, NULL);
}

static void end_block(Trial *trial) {
  trial->outcome->unwritten |= memchr(trial->shared, SHARED_READ, trial->shared_used) != NULL;
  memset(trial->shared, 0, trial->shared_used);
}

static SimtStatus run_resident(Trial *trial, const Resident *resident) {
  trial->block_index = resident->index;
  set_timer(MOST_SECONDS);
  const SimtStatus status = simt_block_run(resident->block);
  set_timer(0);
  if (status == SIMT_DEADLOCKED) stop(ENDING_DEADLOCK, "its threads wait for each other");
  if ((trial->outcome->work += MOST_THREADS / 4) > MOST_ACCESSES) stop(ENDING_TOO_LONG, "it runs too long");
  return status;
}

// A block that waits stays resident while the next ones start.
static void run_blocks(Trial *trial) {
  const uint64_t total = (uint64_t)trial->launch.grid[0] * trial->launch.grid[1] * trial->launch.grid[2];
  if (total > MOST_BLOCKS) stop(ENDING_TOO_LONG, "it needs too many blocks");
  Resident *residents = trial->residents;
  for (uint32_t next = 0, count = 0; next < total || count;) {
    bool moved = next < total && count < MOST_RESIDENT;
    if (moved) {
      Resident *fresh = &residents[count++];
      if (!fresh->block)
        fresh->block = simt_block_new(trial->code, &trial->launch,
                                      map(trial, simt_block_memory_bytes(trial->code, &trial->launch)));
      simt_block_start(fresh->block, fresh->index = next++);
    }
    for (uint32_t i = count; i--;) {
      const SimtStatus status = run_resident(trial, &residents[i]);
      moved |= status != SIMT_WAITING;
      if (status != SIMT_FINISHED) continue;
      const Resident finished = residents[i];
      residents[i] = residents[--count];
      residents[count] = finished;
    }
    if (!count) end_block(trial);
    if (!moved) stop(ENDING_DEADLOCK, "it waits for a value that no thread writes");
  }
}

static void write_slot(Trial *trial, const Guess *guess, unsigned index, unsigned stream, char *to) {
  static const Fill FILLS[] = {[CONTENTS_RANDOM] = {.kind = FILL_RANDOM},
                               [CONTENTS_ZEROS] = {.kind = FILL_CONSTANT},
                               [CONTENTS_IOTA] = {.kind = FILL_IOTA},
                               [CONTENTS_ONES] = {.kind = FILL_CONSTANT, .low = 1}};
  const Slot *slot = kernel_slot(trial->kernel, index);
  long double value = slot->kind == SLOT_REAL ? GUESSED_REAL : (long double)guess->values[index];
  if (slot->kind == SLOT_BUFFER) {
    ProbeBuffer *buffer = &trial->buffers[index];
    *buffer = (ProbeBuffer){(char *)map(trial, BUFFER_BYTES) + MARGIN_BYTES,
                            map(trial, sizeof(uint32_t) * BUFFER_BYTES), FILLS[guess->values[index]]};
    buffer->fill.seed = probe.options.seed;
    buffer->fill.stream = stream;
    value = (uintptr_t)(buffer->start + guess->leads[index] * slot->element.bytes);
  }
  number_write(slot->type, to, value);
}

typedef struct Start {
  const Guess *guess;
  const SimtKernelInfo *info;
} Start;

static void run_trial(void *data) {
  const Start *start = data;
  Trial *trial = probe.trial;
  char *parameters = map(trial, start->info->parameter_bytes + 1);
  for (unsigned i = 0, streams = 0; i < trial->kernel->slots->len; i++) {
    const Slot *slot = kernel_slot(trial->kernel, i);
    write_slot(trial, start->guess, i, streams,
               parameters + start->info->parameters[slot->parameter].offset + slot->offset);
    streams += slot->kind == SLOT_BUFFER;
  }
  const Range arena = arena_range(probe.arena);
  const size_t static_bytes = MIN(start->info->static_shared_bytes, probe.options.shared_bytes - 1);
  trial->launch = (SimtLaunch){.dynamic_shared_bytes = (uint32_t)(probe.options.shared_bytes - static_bytes),
                               .parameters = parameters,
                               .arena = (uintptr_t)arena.start,
                               .arena_bytes = arena.bytes};
  memcpy(trial->launch.grid, start->guess->grid, sizeof trial->launch.grid);
  trial->heap = map(trial, HEAP_BYTES);
  run_blocks(trial);
}

void probe_run(const Kernel *kernel, const Guess *guess, Outcome *outcome) {
  static const SimtVariant VARIANT = {.block = {MOST_THREADS, 1, 1}, .stack_bytes = STACK_BYTES};
  *outcome = (Outcome){0};
  g_autoptr(GError) error = NULL;
  SimtKernel *found = simt_module_kernel(probe.module, ir_name(kernel->function), &error);
  const SimtCode *code = found ? simt_kernel_code(found, &VARIANT, &error) : NULL;
  SimtVariable shape;
  if (!code || !simt_module_variable(probe.module, SHAPE_VARIABLE, &shape, &error)) {
    outcome->ending = error->code == ERROR_UNSUPPORTED ? ENDING_REFUSED : ENDING_FAILED;
    g_strlcpy(outcome->reason, error->message, sizeof outcome->reason);
    return;
  }
  simt_program_reset_variables(probe.program);
  memcpy(shape.address, guess->block, sizeof guess->block);

  g_autofree Trial *trial = probe.trial = g_new0(Trial, 1);
  g_autoptr(GPtrArray) mappings = trial->mappings = g_ptr_array_new_with_free_func(unmap);
  g_autofree unsigned char *sites = trial->sites = g_malloc0(kernel->accesses->len);
  trial->kernel = kernel;
  trial->outcome = outcome;
  trial->code = code;
  Fault fault;
  guard_install();
  guard_run(run_trial, &(Start){guess, simt_kernel_info(found)}, &fault);
  set_timer(0);
  if (fault.signal) {
    outcome->ending = ENDING_FAILED;
    g_strlcpy(outcome->reason, "it follows a pointer that leads nowhere", sizeof outcome->reason);
  }
  for (size_t i = 0; i < MOST_RESIDENT && trial->residents[i].block; i++) simt_block_free(trial->residents[i].block);
}
