// For the harness of bare kernels, whose buffers have names.
#pragma once

#include <stddef.h>

// `check` calls a device allocation this from now on, such as "the buffer out". Call it before the first write.
__attribute__((visibility("default"))) void __gputwin_name_allocation(void *start, size_t bytes, const char *name);
