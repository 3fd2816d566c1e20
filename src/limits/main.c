// gputwin-limits BITCODE_FILE SHARED_BYTES: fails, as AMD's compiler does, if a kernel of the module has more static
// shared memory than a block may. gputwin starts it while compiling.
#include "base/files.h"
#include "simt/simt.h"

#include <stdio.h>
#include <stdlib.h>

static void *allocate_variable(void *allocations, G_GNUC_UNUSED const char *name, size_t bytes,
                               G_GNUC_UNUSED size_t alignment) {
  void *memory = g_try_malloc0(bytes);
  g_ptr_array_add(allocations, memory);
  return memory;
}

int main(int argc, char **argv) {
  g_autoptr(GBytes) bitcode = argc == 3 ? file_read(argv[1], NULL) : NULL;
  if (!bitcode) {
    fputs("gputwin-limits is a part of gputwin, which starts it\n", stderr);
    return ERROR_INPUT;
  }
  const size_t most_bytes = strtoull(argv[2], NULL, 10);
  g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
  SimtProgram *program =
      simt_program_new(&(SimtOptions){.allocate_variable = allocate_variable, .context = allocations});
  SimtModule *module = simt_program_add_module(program, g_bytes_get_data(bitcode, NULL), g_bytes_get_size(bitcode));
  // A module that cannot be read without the rest of its program is left to the test at launch.
  g_autoptr(GPtrArray) kernels = simt_module_kernels(module, NULL);
  int status = EXIT_SUCCESS;
  for (guint i = 0; kernels && i < kernels->len; i++) {
    const SimtKernelInfo *info = simt_kernel_info(kernels->pdata[i]);
    if (info->static_shared_bytes <= most_bytes) continue;
    g_autofree char *name = simt_demangle(info->name);
    fprintf(stderr, "error: %s has %zu bytes of static shared memory (LDS), and the device allows a block %zu\n", name,
            info->static_shared_bytes, most_bytes);
    status = EXIT_FAILURE;
  }
  simt_program_free(program);
  return status;
}
