// Streams, and when their work runs.
//
// Work on an idle stream runs at once, in the caller. Only what might need the caller to go on is put off: a kernel
// that polls and gets nowhere, a callback, a wait for an event that is still to come. The stream then gets a thread of
// its own, and later work queues behind, until the queue is empty again.
#pragma once

#include "observe/timeline.h"
#include "runtime/operation.h"

typedef struct Capture Capture;

struct Stream {
  Gpu *gpu;
  unsigned flags;
  int priority;
  unsigned long long id;
  cudaAccessPolicyWindow access_window; // kept only to be read back
  Timeline *timeline;                   // under `check`

  // The scheduler's, under its lock.
  bool busy; // a thread is running its work
  bool destroyed;
  GQueue queue;

  // capture.c's, under its lock.
  Capture *_Atomic capture;
  GPtrArray *capture_tail; // the nodes that the next one depends on
};

Scheduler *scheduler_new(void);

Stream *stream_new(Gpu *gpu, unsigned flags, int priority);
// Queued work still runs.
void stream_destroy(Scheduler *scheduler, Stream *stream);

// Whether the legacy stream and this other one wait for each other.
bool stream_is_blocking(const Stream *stream);

// True if the operation is done on return.
bool scheduler_submit(Scheduler *scheduler, Stream *stream, const Operation *operation);
// Whether an operation would start at once.
bool scheduler_is_idle(Scheduler *scheduler, const Stream *stream);
// Whether scheduler_wait_stream() would wait.
bool scheduler_has_work(Scheduler *scheduler, const Stream *stream);

void scheduler_wait_mark(Scheduler *scheduler, const Mark *mark);
void scheduler_wait_stream(Scheduler *scheduler, Stream *stream);
void scheduler_wait_gpu(Scheduler *scheduler, const Gpu *gpu);

// Gives queued work a moment to finish, at exit.
void scheduler_settle(Scheduler *scheduler);
