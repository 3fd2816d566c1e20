// cudaDataType is declared with the rest of the host API's types.
#pragma once

#include "driver_types.h"
