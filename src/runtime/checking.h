// The runtime's side of `gputwin check`: it tells the checker of memory, work and waits, adds what only the host's side
// can find, and writes all findings to the record. Any thread may call these functions. Outside `check` there is no
// Checking, and each does nothing when given NULL.
#pragma once

#include "observe/checker.h"
#include "runtime/graph.h"
#include "runtime/memory.h"

Checking *checking_new(Runtime *runtime);

// The checker serves one thread at a time, in order of arrival. A thread may take the lock again. Take it before the
// lock of the runtime's memory, which kernels take while they hold this one.
void checking_lock(Checking *checking);
void checking_unlock(Checking *checking);

// Memory: checking_memory.c.

// The caller holds the lock. A module's variables are left to checking_add_variable(), which knows their names.
void checking_add_allocation(Checking *checking, const Allocation *allocation);
void checking_add_variable(Checking *checking, Range range, const char *symbol);
// From malloc in a kernel.
void checking_add_heap_memory(Checking *checking, Range range, const Function *function);
void checking_free_memory(Checking *checking, const void *start);
// Before cudaDeviceReset takes the GPU's memory.
void checking_reset(Checking *checking, const Gpu *gpu);
// Once the program's own destructors have run.
void checking_finish(Checking *checking);

// Device memory faults while the host has its turn (checking_host.c). This ends that, for a caller with the lock.
void checking_reveal_memory(Checking *checking);

// Streams: checking_streams.c.

void checking_add_stream(Checking *checking, Stream *stream);
// Gives the operation its place in the order, as the host submits it.
void checking_submit(Checking *checking, Stream *stream, Operation *operation);
// Around each call of operation_advance(), for the thread that makes it.
void checking_begin_operation(Checking *checking, const Operation *operation);
void checking_end_operation(Checking *checking, const Operation *operation, Progress progress);
// Of the copy, fill or library call that this thread is running. `to` is NULL for a mere read.
void checking_transfer(Checking *checking, const Transfer *transfer);

// The host has waited for these, or has seen that they are done.
void checking_waited_for_mark(Checking *checking, const Mark *mark);
void checking_waited_for_stream(Checking *checking, Stream *stream);
void checking_waited_for_gpu(Checking *checking, const Gpu *gpu);

// A graph's nodes go to one stream in turn, yet only their dependencies order them. From checking_enter_node() on,
// what this thread submits belongs to that node.
typedef struct CheckedGraph CheckedGraph;
CheckedGraph *checking_begin_graph(Checking *checking, Stream *stream);
void checking_enter_node(CheckedGraph *graph, const GraphNode *node);
void checking_end_graph(CheckedGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckedGraph, checking_end_graph)

// Of the operation that this thread is running. The caller holds the lock for this and all other use of the result.
CheckedLaunch *checking_begin_launch(Checking *checking, const Compiled *compiled, const SimtLaunch *launch);

// Failures: checking_failures.c.

// The GPU fails. Without a line, the party gets that of the operation that this thread is running.
void checking_fault(Checking *checking, cudaError_t error, FindingParty party, const char *message);
// `block` is one that can never go on.
void checking_deadlock(Checking *checking, FindingParty party, const SimtBlock *block, const char *message);

// A call fails; `cause` may be NULL. It is a finding unless the program then asks for that error or its text.
void checking_api_error(Checking *checking, cudaError_t error, const char *cause);
void checking_error_noticed(Checking *checking, cudaError_t error);
