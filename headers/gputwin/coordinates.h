// threadIdx, blockIdx, blockDim, gridDim and warpSize. The objects hold nothing: reading a member asks the engine.
#pragma once

#include <gputwin/engine.h>
#include <vector_types.h>

#define __GPUTWIN_COORDINATES(name, source)                                                                            \
  struct __gputwin_##name {                                                                                            \
    __declspec(property(get = __x)) unsigned x;                                                                        \
    __declspec(property(get = __y)) unsigned y;                                                                        \
    __declspec(property(get = __z)) unsigned z;                                                                        \
    __GPUTWIN_DEVICE unsigned __x() { return source(0); }                                                              \
    __GPUTWIN_DEVICE unsigned __y() { return source(1); }                                                              \
    __GPUTWIN_DEVICE unsigned __z() { return source(2); }                                                              \
    __GPUTWIN_DEVICE_MEMBER operator dim3() const { return dim3(__x(), __y(), __z()); }                                \
    __GPUTWIN_DEVICE_MEMBER operator uint3() const { return uint3{__x(), __y(), __z()}; }                              \
  };                                                                                                                   \
  static constexpr __gputwin_##name name {}

__GPUTWIN_COORDINATES(threadIdx, __gputwin_thread_index);
__GPUTWIN_COORDINATES(blockIdx, __gputwin_block_index);
__GPUTWIN_COORDINATES(blockDim, __gputwin_block_size);
__GPUTWIN_COORDINATES(gridDim, __gputwin_grid_size);
#undef __GPUTWIN_COORDINATES

#ifdef __HIP__
// As in ROCm 7, it is no constant expression and the host cannot read it.
struct __gputwin_warpSize {
  __GPUTWIN_DEVICE_MEMBER operator int() const noexcept { return __gputwin_warp_size(); }
};
static constexpr __gputwin_warpSize warpSize{};
#else
static constexpr int warpSize = 32;
#endif
