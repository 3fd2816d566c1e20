// Forgiving comparison of device and field names.
#pragma once

#include <glib.h>

// Lower-case letters and digits, less makers' and brands' prefixes: "NVIDIA GeForce RTX 3090" gives "rtx3090".
char *name_normalise(const char *name);

// 0 for equal names, and larger the less alike they are.
unsigned name_distance(const char *typed, const char *known);

// Whether a name at that distance is worth suggesting.
gboolean name_is_near(const char *typed, unsigned distance);
