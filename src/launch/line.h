// Launch lines: `name<<<grid, block, shared_bytes>>>(arguments)`. They are C++, and only taken apart far enough to give
// clear errors and to name their buffers.
#pragma once

#include "base/error.h"
#include "launch/source.h"

typedef struct LineBuffer {
  unsigned argument;
  char *variable; // NAME in `NAME = zeros(8)`, for later lines to use; otherwise NULL
  char *text;     // the call that makes it
  char *path;     // what it loads, if that is a plain string; otherwise NULL
} LineBuffer;

typedef struct LaunchLine {
  char *text;
  char *kernel;    // with its namespaces and template arguments
  char *word;      // without them
  bool is_whole;   // otherwise it only names a kernel, whose launch is to be inferred
  GArray *buffers; // LineBuffer, in the order of the text
  char *file;      // of a comment; NULL for --launch and for what was inferred
  unsigned line;
} LaunchLine;

// An empty array that owns LaunchLines.
GPtrArray *launch_lines_new(void);

// Adds the launches of `text`, which semicolons separate. `file` may be NULL.
bool launch_lines_parse(GPtrArray *lines, const char *text, const char *file, unsigned line, GError **error);
// Adds those of the `// launch:` comments.
bool launch_lines_of_source(GPtrArray *lines, const Source *source, const char *file, GError **error);

// The words that make buffers, and NULL.
extern const char *const LAUNCH_BUFFER_WORDS[];
