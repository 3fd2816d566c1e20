#pragma once

extern __device__ int factor;
__device__ int scale(int value);
