#pragma once

#include "device/device.h"

// As device_find(), but never reads a file.
Device *catalogue_find(const char *name, GError **error);
