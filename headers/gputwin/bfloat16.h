// bfloat16 and its pair. The including header defines the four types' names, which differ between CUDA and HIP.

#define __NARROW_FORMAT __gputwin::Bfloat16
#define __NARROW_NAME(before, after) before##bfloat16##after
#define __NARROW_SPLAT __bfloat162bfloat162
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __NARROW_CONVERTS 1
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __NARROW_OPERATORS 1
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __NARROW2_OPERATORS 1
#endif
#include <gputwin/narrow_types.h>

#include <gputwin/narrow_arithmetic.h>
