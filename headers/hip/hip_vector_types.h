// float4, dim3 and the rest, with HIP's operators also in a file that is compiled as plain C++.
#pragma once

#define __GPUTWIN_HIP_VECTORS 1
#include <vector_types.h>
