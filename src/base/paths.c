#include "base/paths.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static char *own_file(void) {
  static const char anchor = 0;
  Dl_info symbol;
  struct link_map *object = NULL;
  bool in_library = dladdr1(&anchor, &symbol, (void **)&object, RTLD_DL_LINKMAP) && object && *object->l_name;
  return realpath(in_library ? object->l_name : "/proc/self/exe", NULL);
}

char *paths_find(const char *relative, GError **error) {
  g_autofree char *file = own_file();
  g_autofree char *prefix = g_strdup(file ? file : "");
  for (char *slash; (slash = strrchr(prefix, '/'));) {
    *slash = '\0';
    g_autofree char *marker = g_strconcat(prefix, "/" PATH_HEADERS, NULL);
    if (!g_file_test(marker, G_FILE_TEST_IS_DIR)) continue;
    g_autofree char *path = g_strconcat(prefix, "/", relative, NULL);
    char *resolved = realpath(path, NULL);
    if (!resolved) error_set(error, ERROR_INTERNAL, "this installation is incomplete: %s is missing", path);
    return resolved;
  }
  error_set(error, ERROR_INTERNAL,
            "no directory above %s holds " PATH_HEADERS "; link to gputwin instead of copying it",
            file ? file : "this program");
  return NULL;
}

bool paths_is_library(const char *path) {
  static const char *const prefixes[] = {"/lib/", "/lib64/", "/usr/lib", "/usr/include/", "/usr/local/include/"};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(path, prefixes[i])) return true;
  return strstr(path, "/" PATH_HEADERS "/") || strstr(path, "/libgputwin_");
}

char *paths_shorten(const char *text) {
  g_autofree char *directory = g_get_current_dir(), *prefix = g_strconcat(" ", directory, "/", NULL);
  GString *shortened = g_string_prepend_c(g_string_new(text), ' ');
  g_string_replace(shortened, prefix, " ", 0);
  return g_string_free(g_string_erase(shortened, 0, 1), FALSE);
}
