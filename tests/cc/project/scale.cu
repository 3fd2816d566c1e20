// No host code needs this file, so only device code can draw it out of a static library.
#include "scale.cuh"

__device__ int scale(int value) {
  return value * factor;
}
