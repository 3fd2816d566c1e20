// Stream capture: while it lasts, the work of a stream, and of those that wait for its events, goes into a graph.
#pragma once

#include "runtime/graph.h"
#include "runtime/scheduler.h"

// Where a capturing stream stood when an event was recorded.
typedef struct CapturePoint CapturePoint;

Captures *captures_new(void);

// These are for a capturing stream.
cudaError_t capture_add(Stream *stream, GraphWork work);
CapturePoint *capture_point_new(Stream *stream);
// Invalidates the capture, and fails with `error`.
cudaError_t capture_spoil(Stream *stream, cudaError_t error);

void capture_point_free(CapturePoint *point); // accepts NULL
// Makes any stream wait for the point, which draws it into that capture.
cudaError_t capture_wait(Stream *stream, const CapturePoint *point);

// Before real work on a stream, or a wait for it. Fails, and spoils the captures in the way, if there are any.
cudaError_t capture_check_stream(Stream *stream);
// The same before a call, such as cudaMalloc, that a graph would not repeat.
cudaError_t capture_check_unsafe_call(void);

// Before a stream is destroyed.
void capture_forget_stream(Stream *stream);
// Whether a capture is still building the graph, which must then lose no node.
bool capture_owns(const Graph *graph);
