// The probe has one caller and nothing to save, so every failure is a last line of the protocol and an exit.
#include "probe.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void print_last_line(const char *word, const char *format, va_list arguments) {
  printf("%s ", word);
  vprintf(format, arguments);
  printf("\n");
}

void fail_unsupported(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_last_line("unsupported", format, arguments);
  va_end(arguments);
  exit(3);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_last_line("error", format, arguments);
  va_end(arguments);
  exit(2);
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) fail("out of memory for %zu bytes", bytes);
  return memory;
}
