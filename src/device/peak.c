#include "device/peak.h"

static const char *const NAMES[DEVICE_FIELD_COUNT] = {
    [DEVICE_FP64_TFLOPS] = "fp64",
    [DEVICE_FP64_TENSOR_TFLOPS] = "fp64-tensor",
    [DEVICE_FP32_TFLOPS] = "fp32",
    [DEVICE_FP32_TENSOR_TFLOPS] = "fp32-tensor",
    [DEVICE_TF32_TFLOPS] = "tf32",
    [DEVICE_FP16_TFLOPS] = "fp16",
    [DEVICE_FP16_FP32ACC_TFLOPS] = "fp16-fp32acc",
    [DEVICE_BF16_TFLOPS] = "bf16",
    [DEVICE_FP8_TFLOPS] = "fp8",
    [DEVICE_FP4_TFLOPS] = "fp4",
    [DEVICE_INT8_TOPS] = "int8",
};

bool peak_by_name(const char *option, const char *name, DeviceField *peak, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (DeviceField field = 0; field < DEVICE_FIELD_COUNT; field++) {
    if (!NAMES[field]) continue;
    if (g_ascii_strcasecmp(name, NAMES[field]) == 0) {
      *peak = field;
      return true;
    }
    g_string_append_printf(names, "%s%s", names->len ? ", " : "", NAMES[field]);
  }
  return error_set(error, ERROR_INPUT, "%s must be one of %s, not '%s'", option, names->str, name);
}

const char *peak_name(DeviceField peak) {
  return NAMES[peak];
}
