// NVIDIA's warp instructions in the dialect, for both the intrinsics and inline PTX.
#pragma once

#include "simt/dialect.h"

// `name` is a special register without its percent sign, such as "tid.x". NULL if unknown.
Value nvidia_special_register(const Ir *ir, const char *name);

// `mode` is "idx", "up", "down" or "bfly"; the operands are shfl.sync's, all 32 bits wide. NULL if the mode is unknown.
// *in_range tells whether the source lane was within the segment.
Value nvidia_shuffle(const Ir *ir, const char *mode, Value members, Value value, Value lane_or_delta, Value clamp,
                     Value *in_range);

// `mode` is "ballot", "any", "all" or "uni". NULL if unknown.
Value nvidia_vote(const Ir *ir, const char *mode, Value members, Value predicate);

// The lanes with the same value of up to 64 bits. For `all`, 0 unless that is all of them.
Value nvidia_match(const Ir *ir, bool all, Value members, Value value);

// `mode` is "add", "and", "or", "xor", "min", "max", "umin" or "umax". NULL if unknown.
Value nvidia_reduce(const Ir *ir, const char *mode, Value members, Value value);

Value nvidia_active_mask(const Ir *ir);
Value nvidia_sync_warp(const Ir *ir, Value members);

// A barrier that reduces a predicate. `mode` is "popc", "and" or "or". NULL if unknown.
Value nvidia_barrier_reduction(const Ir *ir, const char *mode, Value predicate);
