#include "report/profile_html.h"

#include <string.h>

#include "base/paths.h"

#define PATH_TEMPLATE "share/gputwin/web/profile.html"
#define REPORT_ELEMENT "<script type=\"application/json\" id=\"report\">"

char *profile_html_template(GError **error) {
  g_autofree char *path = paths_find(PATH_TEMPLATE, NULL);
  if (!path) {
    error_set(error, ERROR_UNSUPPORTED,
              "--format html is not in this build, which was made without Node.js or the packages of web/; "
              "build with ./dev build, or use --format json");
    return NULL;
  }
  char *template = NULL;
  g_autoptr(GError) cause = NULL;
  if (!g_file_get_contents(path, &template, NULL, &cause)) error_set(error, ERROR_INTERNAL, "%s", cause->message);
  return template;
}

// Inside a script element only '<' can start markup ("</script", "<!--"), and JSON has it only in strings.
static int append_escaped(const char *json, size_t size, void *page) {
  for (size_t i = 0; i < size; i++) {
    if (json[i] == '<')
      g_string_append(page, "\\u003c");
    else
      g_string_append_c(page, json[i]);
  }
  return 0;
}

char *profile_html(const char *template, const json_t *report, GError **error) {
  const char *slot = strstr(template, REPORT_ELEMENT "</script>");
  if (!slot) {
    error_set(error, ERROR_INTERNAL, PATH_TEMPLATE " is damaged: it has no place for the report");
    return NULL;
  }
  slot += strlen(REPORT_ELEMENT);
  g_autoptr(GString) page = g_string_new_len(template, slot - template);
  if (json_dump_callback(report, append_escaped, page, JSON_COMPACT) != 0) {
    error_set(error, ERROR_INTERNAL, "the report cannot be written as JSON");
    return NULL;
  }
  g_string_append(page, slot);
  return g_string_free(g_steal_pointer(&page), FALSE);
}
