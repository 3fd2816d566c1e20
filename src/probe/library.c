// Drivers are loaded at run time, so that building the probe needs no toolkit.
#include "gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void *library_open(const char *const *names, const char *advice) {
  char reason[512] = "";
  for (const char *const *name = names; *name; name++) {
    void *library = dlopen(*name, RTLD_NOW);
    if (library) return library;
    if (name == names) (void)snprintf(reason, sizeof reason, "%s", dlerror());
  }
  fail_unsupported("%s (%s)", advice, reason);
}

void library_bind(void *library, const char *name, void *slot) {
  void *address = dlsym(library, name);
  if (!address) fail_unsupported("the driver has no %s; it may be too old", name);
  memcpy(slot, (const void *)&address, sizeof address);
}
