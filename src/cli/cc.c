// gputwin cc: nvcc's and hipcc's command line. The toolkit's `nvcc` and `hipcc` are links that lead here too.
#include "cli/cli.h"

#include <stdio.h>

// nvcc adds the options that these variables hold, before and after its arguments.
static bool add_variable(GPtrArray *arguments, const char *name, GError **error) {
  g_auto(GStrv) words = NULL;
  if (g_getenv(name) && !words_split(g_getenv(name), name, &words, error)) return false;
  words_add_all(arguments, (const char *const *)words);
  return true;
}

static bool compile(CcRequest *request, char **argv, GString *printed, GError **error) {
  g_auto(Settings) settings = {0};
  g_autoptr(GPtrArray) arguments = words_new();
  if (!settings_read(&settings, error) || !add_variable(arguments, "NVCC_PREPEND_FLAGS", error)) return false;
  words_add_all(arguments, (const char *const *)argv + 1);
  if (!add_variable(arguments, "NVCC_APPEND_FLAGS", error)) return false;

  g_autoptr(Cache) cache = settings_open_cache(&settings);
  Build *build = request->build;
  build->cache = cache;
  build->color = cli_has_terminal();
  build->cccl_directory = g_strdup(settings.cccl_directory);
  if (settings.check) build_keep_host_lines(build); // as under `gputwin check -- make test`
  if (g_str_equal(argv[0], "nvcc")) build->vendor = DEVICE_NVIDIA;
  if (g_str_equal(argv[0], "hipcc")) build->vendor = DEVICE_AMD;
  process_catch_interruptions();
  return cc_parse(request, words_of(arguments), error) && cc_execute(request, settings.gpu, printed, error);
}

int command_cc(int argc, char **argv, GError **error) {
  (void)argc;
  g_auto(CcRequest) request = cc_request_new();
  g_autoptr(GString) printed = g_string_new(NULL);
  bool done = compile(&request, argv, printed, error);
  fputs(request.build->log->str, stderr);
  return done && cli_write_text(&(CliArguments){0}, printed->str, error) ? 0 : ERROR_INPUT;
}
