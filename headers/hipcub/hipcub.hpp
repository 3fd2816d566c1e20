// hipCUB's common calls, written over HIP's own functions. Each of hipCUB's other headers includes this one.
#pragma once

#include <gputwin/hipcub/block.h>
#include <gputwin/hipcub/device.h>
#include <gputwin/hipcub/utilities.h>
#include <gputwin/hipcub/warp.h>

namespace hipcub {

#define __GPUTWIN_MISSING(name) template <class...> struct __GPUTWIN_UNAVAILABLE("hipcub::" #name) name
__GPUTWIN_MISSING(BlockDiscontinuity);
__GPUTWIN_MISSING(BlockExchange);
__GPUTWIN_MISSING(BlockHistogram);
__GPUTWIN_MISSING(BlockMergeSort);
__GPUTWIN_MISSING(BlockRadixRank);
__GPUTWIN_MISSING(BlockRadixSort);
__GPUTWIN_MISSING(BlockShuffle);
__GPUTWIN_MISSING(WarpExchange);
__GPUTWIN_MISSING(WarpLoad);
__GPUTWIN_MISSING(WarpMergeSort);
__GPUTWIN_MISSING(WarpStore);
#undef __GPUTWIN_MISSING

#define __GPUTWIN_MISSING(name)                                                                                        \
  struct __GPUTWIN_UNAVAILABLE("hipcub::" #name) name {}
__GPUTWIN_MISSING(DeviceAdjacentDifference);
__GPUTWIN_MISSING(DeviceHistogram);
__GPUTWIN_MISSING(DeviceMergeSort);
__GPUTWIN_MISSING(DevicePartition);
__GPUTWIN_MISSING(DeviceSegmentedRadixSort);
__GPUTWIN_MISSING(DeviceSegmentedSort);
#undef __GPUTWIN_MISSING

} // namespace hipcub
