// The functions that device code calls on the host, as headers/gputwin/engine.h and host_calls.h declare them.
#pragma once

// NULL if there is none of that name.
void *host_calls_find(const char *name);
