// cuBLAS declares everything in one header here.
#pragma once

#include "cublas_v2.h"
