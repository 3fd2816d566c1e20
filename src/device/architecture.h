#pragma once

#include "device/device.h"

// Reads "sm_90" or "gfx942"; false for anything else.
bool architecture_parse(const char *architecture, DeviceVendor *vendor, int *major, int *minor);
