// Order that passes through memory: flags, counters and locks.
//
// A write that releases adds to its address's channel what its thread had done, and had learnt from other channels. A
// read that acquires notes the channel and the time. Nothing is copied from a channel, so a counter that a million
// blocks pass costs one entry each.
#pragma once

#include "observe/stamp.h"

#include <glib.h>

typedef struct Channels Channels;
typedef struct Channel Channel;
typedef GHashTable Knowledge; // Channel -> when it was last acquired; NULL is none

// What a thread has done, as the times before which its own, its warp's and its block's accesses are covered.
typedef struct Past {
  Time thread, warp, block;
} Past;

typedef struct Author {
  uint64_t block; // as Work.first_block counts
  unsigned warp, thread;
} Author;

Channels *channels_new(void);
void channels_free(Channels *channels);
void channels_forget(Channels *channels);

// Each address has two channels: one for writes after a fence, and one that only a poll may acquire.
Channel *channels_find(const Channels *channels, uint64_t address, bool fenced);
Channel *channels_open(Channels *channels, uint64_t address, bool fenced);

void channel_release(Channel *channel, Author author, Past past, bool only_to_own_block);
void channel_pass_on(Channel *channel, Knowledge *knowledge);

void knowledge_acquire(Knowledge **knowledge, Channel *channel, Time now);
// Moves `from` into `to`.
void knowledge_merge(Knowledge **to, Knowledge **from);
void knowledge_clear(Knowledge **knowledge);

// Whether what `author` did at `time` is known.
bool knowledge_covers(Channels *channels, Knowledge *knowledge, Author author, Time time, bool same_block);
