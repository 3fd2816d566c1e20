// Jansson keeps no positions, so the line of a bad field is found by scanning the text again.
#pragma once

#include <stddef.h>

// The line of the member path[0].path[1]... of a valid JSON object, or of as much of the path as exists. `path` ends
// with NULL.
unsigned json_member_line(const char *text, size_t bytes, const char *const *path);
