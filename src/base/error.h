// Errors travel as GError. The code says whose fault it is, and is also the exit status.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum ErrorKind {
  ERROR_INPUT = 2,       // bad usage or input, compile errors included
  ERROR_UNSUPPORTED = 3, // an unsupported feature, a limit or a time-out
  ERROR_INTERNAL = 4,    // a fault in gputwin
} ErrorKind;

#define GPUTWIN_ERROR (error_domain())
GQuark error_domain(void);

// Sets *error and returns false, so that a caller can `return error_set(...)`.
bool error_set(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
