// What kernels print. As on a GPU it is held back until the host synchronises, so it follows what the host printed
// after the launch. Unlike there, nothing is ever dropped, and a kernel that never ends is still heard.
#pragma once

#include <stddef.h>

typedef struct Output Output;

Output *output_new(void);
void output_append(Output *output, const char *text, size_t bytes);
void output_flush(Output *output);
