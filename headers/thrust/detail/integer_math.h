// Thrust calls __clz here, before anything has included the device system. rocThrust has HIP's runtime by then.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include_next <thrust/detail/integer_math.h>
