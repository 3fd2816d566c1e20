// The files of devices/, which embed.cmake turns into C.
#pragma once

#include <stddef.h>

typedef struct EmbeddedDevice {
  const char *id;
  const unsigned char *text;
  size_t bytes;
} EmbeddedDevice;

// Ordered by id.
extern const EmbeddedDevice embedded_devices[];
extern const size_t embedded_device_count;
