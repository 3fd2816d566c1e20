// Times a 256th of each grid on Oclgrind, which would take minutes for the whole. Run by ../check.sh.
// usage: oclgrind KERNELS_H NAME...
// Prints "NAME MS" for each kernel, scaled up to the whole grid.
#include "peer.h"

int main(int argc, char **argv) {
  require(argc >= 3, "usage: oclgrind KERNELS_H NAME...");
  Buffers buffers;
  const Peer oclgrind = open_peer("Oclgrind", argv[1], buffers, BYTES / 64);
  for (const Case &test : CASES) {
    if (!is_named(test, argv + 2, argv + argc)) continue;
    const dim3 part = test.grid.y == 1 ? dim3(test.grid.x / 256) : dim3(test.grid.x / 16, test.grid.y / 16);
    printf("%s %.3f\n", test.name, 256 * time_peer(oclgrind, test, part));
  }
}
