// fuzz_generate cuda|hip SEED KERNELS [ONLY] prints a program of random kernels, or just the one numbered ONLY.
#include "generator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int BLOCKS[][3] = {{256, 1, 1}, {128, 1, 1}, {100, 1, 1}, {64, 1, 1}, {32, 1, 1}, {96, 1, 1},
                                {16, 16, 1}, {16, 6, 1},  {8, 8, 4},   {8, 8, 1},  {48, 3, 1}, {4, 8, 1},
                                {7, 5, 3},   {32, 4, 2},  {1, 64, 1},  {2, 4, 16}, {24, 4, 1}, {5, 1, 1}};

static void open_function(Generator *generator, Scope *scope) {
  for (int i = 0; i < 3; i++) declare(generator, scope);
  if (!(scope->has_array = one_in(generator, 3))) return;
  line(generator, scope, "%s own[%d]; for (int k = 0; k < %d; k++) put(own[k], h + k);",
       pick_word(generator, "u8 i16 u32 u32 u64 Bytes3 Shorts8 Words12"), PRIVATE_ELEMENTS, PRIVATE_ELEMENTS);
}

static void close_function(Generator *generator, const Scope *scope, const char *ending) {
  for (int i = 0; i < scope->variable_count; i++) line(generator, scope, "see(h, %s);", scope->variables[i].value.text);
  if (scope->has_array) line(generator, scope, "for (int k = 0; k < %d; k++) see(h, own[k]);", PRIVATE_ELEMENTS);
  line(generator, scope, "%s;\n}\n", ending);
}

static void write_function(Generator *generator) {
  const char *name = text(generator, "f%d_%d", generator->kernel, generator->functions);
  Scope scope = {.company = {LEVEL_LANE, NULL},
                 .jumps = {{"return h", {LEVEL_LANE, NULL}}},
                 .jump_count = 1,
                 .depth = 1,
                 .loops = 1,
                 .recurse = one_in(generator, 3) ? NULL : name};
  g_string_append_printf(generator->code, "FUNCTION u32 %s(const Data &d, int depth, u32 h, u32 *outer) {\n", name);
  line(generator, &scope, "*outer += h;");
  open_function(generator, &scope);
  generator->budget = 5;
  write_statements(generator, scope, generator->budget);
  close_function(generator, &scope, "return h");
  generator->functions++;
}

static void write_kernel(Generator *generator, bool lockstep) {
  Scope scope = {.company = {LEVEL_BLOCK, "ALL"}, .jump_count = 1, .depth = 1, .has_shared = one_in(generator, 3)};
  // In lockstep nothing says whether a lane that leaves early is done before the others pass a barrier.
  const bool leaves_alone = one_in(generator, 2) && !(lockstep && scope.has_shared);
  scope.jumps[0] = (Jump){"FINISH", leaves_alone ? (Company){LEVEL_LANE, NULL} : scope.company};
  g_string_append_printf(generator->code, "KERNEL void k%d(Data d) {\n", generator->kernel);
  line(generator, &scope, "u32 h = GLOBAL;");
  if (scope.has_shared)
    line(generator, &scope, "SHARED %s tile[%d]; put(tile[THREAD], h);",
         pick_word(generator, "u8 i16 u32 u32 u64 Words12 Words16"), generator->threads);
  open_function(generator, &scope);
  generator->budget = generator->functions ? 14 : 24;
  write_statements(generator, scope, generator->budget);
  close_function(generator, &scope, "FINISH");
}

// Each kernel has a seed of its own, so that it can be printed alone.
static void write_case(GString *code, GString *cases, guint32 seed, int kernel, bool lockstep) {
  g_autoptr(GRand) random = g_rand_new_with_seed_array((guint32[]){seed, (guint32)kernel}, 2);
  g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
  Generator generator = {.random = random, .texts = texts, .code = code, .kernel = kernel};
  const int *block = BLOCKS[pick(&generator, G_N_ELEMENTS(BLOCKS))];
  memcpy(generator.block, block, sizeof generator.block);
  generator.grid[1] = 1 + pick(&generator, 2);
  generator.grid[0] = 4 - generator.grid[1];
  generator.threads = block[0] * block[1] * block[2];
  generator.blocks = generator.grid[0] * generator.grid[1];
  generator.out_bytes = 16 * generator.threads * generator.blocks; // after each thread's result
  generator.uses_warps = one_in(&generator, 3);
  generator.uses_goto = one_in(&generator, 10);
  if (one_in(&generator, 3))
    generator.pattern = pick_word(&generator, "THREAD GLOBAL LANE i32(threadIdx.x) i32(threadIdx.x)");
  for (int count = !generator.pattern && one_in(&generator, 4) ? 1 + pick(&generator, 2) : 0; count > 0; count--)
    write_function(&generator);
  write_kernel(&generator, lockstep);
  g_string_append_printf(cases, "    {\"k%d\", k%d, {%d, %d}, {%d, %d, %d}, %u, %d},\n", kernel, kernel,
                         generator.grid[0], generator.grid[1], block[0], block[1], block[2], generator.out_bytes,
                         pick(&generator, 1 << 30));
}

static bool read_number(const char *word, guint64 *value) {
  return g_ascii_string_to_unsigned(word, 10, 0, G_MAXINT32, value, NULL);
}

int main(int argc, char **argv) {
  guint64 seed = 0, kernels = 0, only = 0;
  if (argc < 4 || argc > 5 || (strcmp(argv[1], "cuda") != 0 && strcmp(argv[1], "hip") != 0) ||
      !read_number(argv[2], &seed) || !read_number(argv[3], &kernels) || (argc == 5 && !read_number(argv[4], &only)) ||
      only >= kernels) {
    (void)fputs("usage: fuzz_generate cuda|hip SEED KERNELS [ONLY]\n", stderr);
    return 2;
  }
  const bool hip = strcmp(argv[1], "hip") == 0;
  g_autoptr(GString) code = g_string_new(NULL), cases = g_string_new(NULL);
  for (guint64 kernel = only; kernel < (argc == 5 ? only + 1 : kernels); kernel++)
    write_case(code, cases, (guint32)seed, (int)kernel, hip);
  printf("#ifndef PROGRAM\n#define PROGRAM __BASE_FILE__\n%s#include \"harness.h\"\n#else\n\n"
         "%sconst Case cases[] = {\n%s};\n#endif\n",
         hip ? "#include <hip/hip_runtime.h>\n" : "", code->str, cases->str);
  return 0;
}
