// Groups of threads: the block, the grid, tiles and coalesced groups.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __GPUTWIN_GPU_LANGUAGE
#include <gputwin/groups.h>
#endif
