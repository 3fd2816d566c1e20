// hipFloatComplex and hipDoubleComplex. They are float2 and double2, so their operators work element by element.
#pragma once

#include <hip/hip_vector_types.h>

#include <gputwin/complex_functions.h>

__GPUTWIN_COMPLEX_FUNCTIONS(hip)
__GPUTWIN_ANYWHERE float hipCsqabsf(hipFloatComplex z) {
  return z.x * z.x + z.y * z.y;
}
__GPUTWIN_ANYWHERE double hipCsqabs(hipDoubleComplex z) {
  return z.x * z.x + z.y * z.y;
}
