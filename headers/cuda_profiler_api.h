// cudaProfilerStart and cudaProfilerStop are declared with the rest of the host API.
#pragma once

#include "cuda_runtime_api.h"
