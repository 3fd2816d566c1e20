// Times kernels of kernels.h with no peer. Run by ../engine.sh and ../check.sh.
// usage: alone [NAME...]
// Prints "NAME MS" for each kernel.
#include "cases.h"

int main(int argc, char **argv) {
  const Buffers buffers;
  for (const Case &test : CASES) {
    if (!is_named(test, argv + 1, argv + argc)) continue;
    double best_ms = INFINITY;
    for (int round = 0; round < ROUNDS; round++) best_ms = std::min(best_ms, time_ours(test, buffers));
    printf("%s %.3f\n", test.name, best_ms);
  }
  for (float *buffer : buffers.device) cudaFree(buffer);
}
