// Where this header stood before ROCm 5.2.
#pragma once

#include "hiprand/hiprand.h"
