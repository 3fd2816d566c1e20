// Reductions and scans over a tile or a coalesced group.
#pragma once

#include <gputwin/group_algorithms.h>
