// The reports of `gputwin devices`. `devices` holds Device pointers; the caller frees what comes back.
#pragma once

#include "device/device.h"

// A row for each device.
char *report_device_list_text(const GPtrArray *devices);
// Every figure with its source.
char *report_device_text(const Device *device);
// A column for each device, with ratios to the first.
char *report_device_comparison_text(const GPtrArray *devices);

// `devices[]`, each as its file holds it.
json_t *report_devices_json(const GPtrArray *devices);
