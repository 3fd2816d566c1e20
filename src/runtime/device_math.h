// The pure scalar functions that device code calls as __gputwin_host_NAME (see headers/gputwin/host_calls.h).
#pragma once

// The address of the function NAME, or NULL.
void *device_math_find(const char *name);
