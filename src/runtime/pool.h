// The worker threads. A thread that has work which others could share invites them and works on; whoever arrives in
// time helps. So no job ever waits for the pool, and one that finds it taken simply runs alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Pool Pool;

// `threads` counts the inviting thread. The workers start at the first invitation.
Pool *pool_new(unsigned threads);
void pool_free(Pool *pool);
unsigned pool_threads(const Pool *pool);

// Has each worker that arrives call `work` once; wakes at most `helpers` for it. False if the pool is taken.
bool pool_invite(Pool *pool, void (*work)(void *data), void *data, size_t helpers);
// Ends a successful invitation, and waits for the workers that accepted it.
void pool_dismiss(Pool *pool);

// Calls `work` for each index below `count`, in parallel.
void pool_for(Pool *pool, size_t count, void (*work)(void *data, size_t index), void *data);
