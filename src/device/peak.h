// The arithmetic peaks of a device, by the names that options use: "fp16" for fp16_tflops.
#pragma once

#include "device/device.h"

// The error lists the names. `option` is the option that gave this one.
bool peak_by_name(const char *option, const char *name, DeviceField *peak, GError **error);

const char *peak_name(DeviceField peak);
