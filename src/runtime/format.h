// The formatting of a kernel's printf.
#pragma once

#include <glib.h>

// Appends the text, and returns how many arguments it took. They are packed at their natural alignment, after C's
// promotions. May fault on the user's pointers, but never inside the C library.
int format_packed(GString *text, const char *format, const void *arguments);
