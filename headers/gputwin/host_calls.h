// The runtime's functions that device code calls, one scalar call for each active lane (see engine.h).
#pragma once

#include <gputwin/engine.h>

__GPUTWIN_EFFECT void __gputwin_host_assert_fail(const char *expression, const char *file, unsigned line,
                                                 const char *function, unsigned block_x, unsigned block_y,
                                                 unsigned block_z, unsigned thread_x, unsigned thread_y,
                                                 unsigned thread_z);
__GPUTWIN_EFFECT void *__gputwin_host_malloc(__SIZE_TYPE__ bytes);
__GPUTWIN_EFFECT void __gputwin_host_free(void *address);
__GPUTWIN_EFFECT long long __gputwin_host_clock(void);
__GPUTWIN_EFFECT unsigned long long __gputwin_host_nanoseconds(void);
// A counter that this launch alone uses and that starts at 0, or null if the launch is not cooperative.
__GPUTWIN_EFFECT unsigned *__gputwin_host_grid_barrier(void);

// Maths too rare to deserve vector code, from src/runtime/device_math.c.
__GPUTWIN_PURE double __gputwin_host_bessel_j(int order, double x);
__GPUTWIN_PURE double __gputwin_host_bessel_y(int order, double x);
__GPUTWIN_PURE double __gputwin_host_bessel_i(int order, double x); // order 0 or 1
__GPUTWIN_PURE int __gputwin_host_remquo_quotient(double x, double y);

// `rounding` is a __gputwin::Rounding: 0 to nearest, 1 towards zero, 2 up, 3 down.
__GPUTWIN_PURE float __gputwin_host_rounded_fmaf(int rounding, float x, float y, float z);
__GPUTWIN_PURE double __gputwin_host_rounded_fma(int rounding, double x, double y, double z);
__GPUTWIN_PURE float __gputwin_host_rounded_dividef(int rounding, float x, float y);
__GPUTWIN_PURE double __gputwin_host_rounded_divide(int rounding, double x, double y);
__GPUTWIN_PURE float __gputwin_host_rounded_sqrtf(int rounding, float x);
__GPUTWIN_PURE double __gputwin_host_rounded_sqrt(int rounding, double x);
