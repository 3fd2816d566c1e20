#include "device/architecture.h"

#include <string.h>

static int decimal(const char *digits, size_t count) {
  int value = 0;
  for (size_t i = 0; i < count; i++) value = (value * 10) + (digits[i] - '0');
  return value;
}

bool architecture_parse(const char *architecture, DeviceVendor *vendor, int *major, int *minor) {
  bool nvidia = g_str_has_prefix(architecture, "sm_");
  if (!nvidia && !g_str_has_prefix(architecture, "gfx")) return false;
  const char *digits = architecture + 3;
  size_t length = strlen(digits);
  // AMD's names end with a stepping, a hexadecimal digit.
  if (!nvidia && (length == 0 || !g_ascii_isxdigit(digits[length - 1]))) return false;
  if (!nvidia) length--;
  if (length < 2 || length > 3 || strspn(digits, "0123456789") < length) return false;
  *vendor = nvidia ? DEVICE_NVIDIA : DEVICE_AMD;
  *major = decimal(digits, length - 1);
  *minor = decimal(digits + length - 1, 1);
  return true;
}
