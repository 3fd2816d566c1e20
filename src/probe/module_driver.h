// CUDA's driver API and HIP's module API have the same shape under different names. This is their common part;
// cuda.c and hip.c add what differs: opening a device and getting the kernels into a module.
#pragma once

#include "gpu.h"

typedef void *Handle;

typedef enum Vendor { VENDOR_CUDA, VENDOR_HIP } Vendor;

typedef struct ModuleDriver {
  Driver driver;
  Vendor vendor;
  void *library;
  int device;
  Handle modules[2];
  unsigned module_count;
  char *image; // compiled at run time, and kept because a driver may load from it lazily
  Handle start, stop;
  const char *(*error_name)(const struct ModuleDriver *self, int status);
  int (*init)(unsigned flags);
  int (*device_count)(int *count);
  int (*device_get)(int *device, int index);
  int (*device_name)(char *name, int size, int device);
  int (*device_memory)(size_t *bytes, int device);
  int (*device_attribute)(int *value, int attribute, int device);
  int (*module_load)(Handle *module, const void *image);
  int (*module_function)(Handle *function, Handle module, const char *name);
  int (*memory_allocate)(Buffer *buffer, size_t bytes);
  int (*memory_free)(Buffer buffer);
  int (*copy_in)(Buffer to, const void *from, size_t bytes);
  int (*copy_out)(void *to, Buffer from, size_t bytes);
  int (*launch)(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                unsigned block_z, unsigned shared_bytes, Handle stream, void **arguments, void **extra);
  int (*event_create)(Handle *event, unsigned flags);
  int (*event_record)(Handle event, Handle stream);
  int (*event_wait)(Handle event);
  int (*event_elapsed)(float *ms, Handle start, Handle stop);
} ModuleDriver;

// Starts the driver in `library` and picks the device. The caller then makes that device current.
ModuleDriver *module_driver_open(Vendor vendor, void *library, unsigned device_index,
                                 const char *(*error_name)(const ModuleDriver *self, int status));

void module_driver_check(const ModuleDriver *self, int status, const char *doing);
unsigned module_driver_attribute(const ModuleDriver *self, int attribute);
void module_driver_load(ModuleDriver *self, const void *image);

// Offers the peaks whose kernels the modules have; `matrix_instruction` names what the 16-bit ones use.
Backend *module_driver_finish(ModuleDriver *self, const char *matrix_instruction, const Settings *settings);
