// Makes moments: the runtime tells it of streams' work and of waits, in the order that the host asks for them. What
// happened to run first does not matter. Any thread may call these functions.
//
// The host counts as one party, because we do not see how its threads synchronise: what one has waited for, all have.
#pragma once

#include "observe/moment.h"

typedef struct Order Order;       // of a whole program
typedef struct Timeline Timeline; // of a stream, or of a node of a graph

typedef enum StreamKind {
  STREAM_LEGACY,   // the default stream; it and its GPU's blocking streams wait for each other
  STREAM_BLOCKING, // also a thread's own default stream
  STREAM_NON_BLOCKING,
} StreamKind;

Order *order_new(unsigned gpu_count);
void order_free(Order *order); // after its timelines and moments

Timeline *timeline_new(Order *order, unsigned gpu, StreamKind kind);
// Starts where `trunk` stands, and goes on apart from it.
Timeline *timeline_branch(const Timeline *trunk);
void timeline_free(Timeline *timeline); // accepts NULL

// The moment of new work, which has yet to run until moment_finish().
Moment *timeline_advance(Timeline *timeline);
void moment_finish(Moment *moment);

// Later work of the timeline follows the moment, or all that the other timeline has now.
void timeline_wait(Timeline *timeline, const Moment *moment);
void timeline_join(Timeline *timeline, const Timeline *other);

// All later work follows what the host has waited for.
void host_waited_for_moment(const Moment *moment);
void host_waited_for_timeline(const Timeline *timeline);
void host_waited_for_gpu(Order *order, unsigned gpu);
