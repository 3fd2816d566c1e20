// Finishes an object with relocatable device code. clang expects a device link to follow; gputwin has none, because the
// runtime joins the device code of whichever objects the host's linker took. So the object must do without one.
#include "compile/internal.h"

#include <string.h>

#define REGISTER "__cudaRegisterLinkedBinary"
#define HIP_HANDLE "__hip_gpubin_handle_"

typedef struct Finish {
  const char *object;
  bool verbose;
  GString *log;
} Finish;

static bool run(const Finish *finish, const char *const *words, GError **error) {
  g_autoptr(GPtrArray) command = words_new();
  words_add_all(command, words);
  return tool_run(command, finish->verbose, finish->log, "finishing relocatable device code failed", error);
}

// The lines "name kind ..." of a file's global symbols.
static char **list_symbols(const Finish *finish, const char *path, GError **error) {
  g_autoptr(GString) listing = g_string_new(NULL);
  const char *const words[] = {GPUTWIN_LLVM_BIN "/llvm-nm", "--extern-only", "--portability", "--quiet", path, NULL};
  if (run(&(Finish){.log = listing}, words, error)) return g_strsplit(listing->str, "\n", -1);
  g_string_append(finish->log, listing->str);
  return NULL;
}

// Cuts the line down to the symbol's name, and returns whether the file lacks its definition.
static bool take_name(char *line) {
  char *space = strchr(line, ' ');
  if (space) *space = '\0';
  return space && space[1] == 'U';
}

// Each device symbol gets a twin on the host, so that the linker takes the members of static libraries that only device
// code needs. Nothing refers to a twin, so one that stays undefined is no error.
static void declare_twins(GString *assembly, char **device_symbols) {
  for (char **name = device_symbols; *name; name++) {
    bool undefined = take_name(*name);
    if (!matches("^(?!__gputwin|__hip_cuid)\\w+$", *name)) continue;
    if (undefined)
      g_string_append_printf(assembly, ".globl gputwin.%s\n", *name);
    else
      g_string_append_printf(assembly, ".weak gputwin.%s\n.hidden gputwin.%s\ngputwin.%s:\n", *name, *name, *name);
  }
}

// The device link would define HIP's module handle, and for CUDA a function named after a hash of the file's name.
static bool supply_registration(const Finish *finish, GString *assembly, char **host_symbols, GError **error) {
  for (char **name = host_symbols; *name; name++) {
    if (!take_name(*name)) continue;
    if (g_str_has_prefix(*name, HIP_HANDLE)) g_string_append_printf(assembly, ".comm %s, 8, 8\n", *name);
    if (!g_str_has_prefix(*name, REGISTER)) continue;
    g_autofree char *rename = g_strconcat("--redefine-sym=", *name, "=" REGISTER, NULL);
    g_autofree char *localize = g_strconcat("--localize-symbol=__fatbinwrap", *name + strlen(REGISTER), NULL);
    const char *const words[] = {GPUTWIN_LLVM_BIN "/llvm-objcopy", rename, localize, finish->object, NULL};
    if (!run(finish, words, error)) return false;
  }
  return true;
}

bool finish_relocatable(const Build *build, const char *object, const char *bitcode, GString *log, GError **error) {
  Finish finish = {object, build->verbose, log};
  g_auto(GStrv) host_symbols = list_symbols(&finish, object, error);
  g_auto(GStrv) device_symbols = host_symbols ? list_symbols(&finish, bitcode, error) : NULL;
  g_autoptr(GString) assembly = g_string_new(".section .note.GNU-stack, \"\", @progbits\n.section .rodata\n.byte 0\n");
  if (!device_symbols || !supply_registration(&finish, assembly, host_symbols, error)) return false;
  declare_twins(assembly, device_symbols);

  g_autofree char *source = g_strconcat(object, ".s", NULL);
  g_autofree char *extra = g_strconcat(object, ".extra.o", NULL);
  const char *const assemble[] = {CLANG, NO_TOOLKIT_FLAGS, "-c", source, "-o", extra, NULL};
  const char *const merge[] = {GPUTWIN_LLVM_BIN "/ld.lld", "--relocatable", object, extra, "-o", object, NULL};
  return file_write(source, assembly->str, assembly->len, 0600, error) && run(&finish, assemble, error) &&
         run(&finish, merge, error);
}
