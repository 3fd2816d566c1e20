#include "base/error.h"

GQuark error_domain(void) {
  return g_quark_from_static_string("gputwin-error");
}

bool error_set(GError **error, ErrorKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(GPUTWIN_ERROR, (int)kind, format, arguments));
  va_end(arguments);
  return false;
}
