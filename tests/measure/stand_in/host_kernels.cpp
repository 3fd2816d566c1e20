// C++, as it is to CUDA and HIP.
extern "C" {
#include "host_kernels.h"
}

static unsigned current_group, current_lane;
#define KERNEL_HEAD [[maybe_unused]] static void
#define GROUP current_group
#define LANE current_lane
#include "../../../src/probe/kernels.c.cl"

bool host_kernels_run(const char *name, uint groups, uint lanes, void *const buffers[3], const uint numbers[3]) {
#define ENTRY(kernel)                                                                                                  \
  {                                                                                                                    \
    #kernel, kernel                                                                                                    \
  }
  static const struct {
    const char *name;
    void (*run)(uint *, uint *, uint *, uint, uint, uint);
  } kernels[] = {ENTRY(probe_fill),        ENTRY(probe_read),        ENTRY(probe_copy),       ENTRY(probe_chase),
                 ENTRY(probe_matmul_fp32), ENTRY(probe_matmul_fp16), ENTRY(probe_matmul_bf16)};
  for (const auto &kernel : kernels) {
    if (__builtin_strcmp(kernel.name, name) != 0) continue;
    for (current_group = 0; current_group < groups; current_group++)
      for (current_lane = 0; current_lane < lanes; current_lane++)
        kernel.run((uint *)buffers[0], (uint *)buffers[1], (uint *)buffers[2], numbers[0], numbers[1], numbers[2]);
    return true;
  }
  return false;
}
