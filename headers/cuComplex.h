// cuFloatComplex and cuDoubleComplex.
#pragma once
#define CU_COMPLEX_H_

#include <gputwin/complex_functions.h>

__GPUTWIN_COMPLEX_FUNCTIONS(cu)
