// hipDataType is declared with the rest of the host API.
#pragma once

#include "hip_runtime_api.h"
