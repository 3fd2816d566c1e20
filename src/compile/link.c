// Objects to a program or a shared library, over gputwin's runtime.
#include "compile/internal.h"

#include "base/paths.h"

#include <string.h>

bool write_object(const BuildInput *source, const char *path, GError **error) {
  return file_write(path, g_bytes_get_data(source->object, NULL), g_bytes_get_size(source->object), 0666, error);
}

static int by_name(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// The runtime, and the libraries that stand in for a vendor's.
static GPtrArray *our_libraries(GError **error) {
  g_autofree char *runtime = paths_find(PATH_LIBRARIES "/libgputwin_runtime.so", error);
  if (!runtime) return NULL;
  g_autofree char *directory = g_path_get_dirname(runtime);
  GPtrArray *libraries = words_new();
  g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));)
    if (g_pattern_match_simple("libgputwin_*.so", name)) words_add_format(libraries, "%s/%s", directory, name);
  g_ptr_array_sort(libraries, by_name);
  return libraries;
}

// What follows the user's inputs. A library of ours that the program does not call is not loaded when it starts.
static GPtrArray *trailing_options(const Build *build, const GPtrArray *libraries) {
  GPtrArray *options = words_new();
  g_autofree char *directory = g_path_get_dirname(words_of(libraries)[0]);
  words_add(options, NO_TOOLKIT_FLAGS, "--ld-path=" GPUTWIN_LLVM_BIN "/ld.lld", "-Wl,--as-needed");
  words_add_all(options, words_of(libraries));
  words_add(options, "-Xlinker", "-rpath", "-Xlinker", directory, "-pthread");
  // Also unasked: builds for GCC name its OpenMP library, which lacks what clang's objects call.
  if (build->openmp || g_file_test(GPUTWIN_LLVM_LIB "/libomp.so", G_FILE_TEST_EXISTS))
    words_add(options, GPUTWIN_LLVM_LIB "/libomp.so", "-Wl,-rpath," GPUTWIN_LLVM_LIB);
  if (build->shared_library) words_add(options, "-shared");
  return options;
}

// NULL when the user's own objects or libraries take part, since the linker alone knows which files those are.
static char *link_key(const Build *build, const GPtrArray *libraries, const GPtrArray *options) {
  if (!build->cache || build->verbose) return NULL;
  g_autoptr(GChecksum) key = key_new("program");
  for (guint i = 0; i < build->inputs->len; i++) {
    if (!build_input(build, i)->object) return NULL;
    key_add_bytes(key, build_input(build, i)->object);
  }
  key_add_words(key, options);
  for (const char *const *library = words_of(libraries); *library; library++) key_add_file_status(key, *library);
  return g_strdup(g_checksum_get_string(key));
}

// Vendors' libraries are left out. Those that gputwin does not replace are named in `missing`.
static bool add_inputs(GPtrArray *command, const Build *build, const char *scratch, GString *missing, GError **error) {
  for (guint i = 0; i < build->inputs->len; i++) {
    const BuildInput *input = build_input(build, i);
    if (input->object) {
      g_autofree char *name = g_path_get_basename(input->text);
      g_autofree char *path = g_strdup_printf("%s/%u-%.200s.o", scratch, i, name);
      words_add(command, path);
      if (!write_object(input, path, error)) return false;
      continue;
    }
    VendorLibrary kind = vendor_library(input->text);
    if (kind == NOT_A_VENDOR_LIBRARY) words_add(command, input->text);
    if (kind == VENDOR_LIBRARY_MISSING) g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", input->text);
  }
  return true;
}

static bool run_linker(Build *build, const GPtrArray *options, const char *output, GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(error);
  g_autoptr(GPtrArray) command = words_new();
  g_autoptr(GString) missing = g_string_new(NULL);
  words_add(command, CLANGXX, "-o", output);
  if (!scratch || !add_inputs(command, build, scratch, missing, error)) return false;
  words_add_all(command, words_of(options));

  g_autoptr(GError) cause = NULL;
  if (tool_run(command, build->verbose, build->log, "linking failed", &cause)) return true;
  // Many builds name libraries that they never call, so a missing one is refused only now.
  if (missing->len && strstr(build->log->str, "undefined symbol"))
    return error_set(error, ERROR_UNSUPPORTED, "linking failed: gputwin does not support %s", missing->str);
  if (strstr(build->log->str, "undefined symbol: main\n"))
    return error_set(error, ERROR_INPUT, "linking failed: the program has no main function");
  g_propagate_error(error, g_steal_pointer(&cause));
  return false;
}

bool build_link(Build *build, const char *output, GError **error) {
  g_autoptr(GPtrArray) libraries = our_libraries(error);
  if (!libraries) return false;
  g_autoptr(GPtrArray) options = trailing_options(build, libraries);
  g_autofree char *key = link_key(build, libraries, options);
  g_autoptr(GBytes) program = key ? cache_get(build->cache, key) : NULL;
  if (program) return file_write(output, g_bytes_get_data(program, NULL), g_bytes_get_size(program), 0777, error);
  if (!run_linker(build, options, output, error)) return false;
  program = key && g_file_test(output, G_FILE_TEST_IS_REGULAR) ? file_read(output, NULL) : NULL;
  if (program) cache_put(build->cache, key, program);
  return true;
}

bool build_archive(Build *build, const char *output, GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(error);
  g_autoptr(GPtrArray) inputs = words_new();
  g_autoptr(GString) missing = g_string_new(NULL);
  if (!scratch || !add_inputs(inputs, build, scratch, missing, error)) return false;
  // A new archive, so that no member of an earlier one stays. L takes the members of archives among the inputs.
  g_autofree char *archive = g_build_filename(scratch, "archive.a", NULL);
  g_autoptr(GPtrArray) command = words_new();
  words_add(command, GPUTWIN_LLVM_BIN "/llvm-ar", "qcsL", archive);
  for (const char *const *input = words_of(inputs); *input; input++)
    if (**input != '-') words_add(command, *input);
  if (!tool_run(command, build->verbose, build->log, "archiving failed", error)) return false;
  g_autoptr(GBytes) bytes = file_read(archive, error);
  return bytes && file_write(output, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0666, error);
}
