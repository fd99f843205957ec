// Deadlock detection: refuses a wait that would close a cycle.
//
// A waiter is a stream or a spawned function. Both run users' code, which may wait, and both can be
// waited for. Before a thread that works for a waiter blocks, it adds an edge to the graph of who
// waits for whom, and fails if that graph leads back to its own waiter. Nothing can wait for the
// program's own threads, so they have no waiter and add no edges.
#pragma once

#include <anydsl_runtime.h>

#include <stdbool.h>

/// Starts zeroed, but for `stream`.
struct waiter {
    void *stream; // NULL for a spawned function.

    // Private to waiter.c, under its lock.
    struct wait *waits;  // Those of the threads that work for it.
    uint32_t awaited_by; // The number of waits for it.
    uint32_t fork_generation;
    uint64_t last_search;
    struct waiter *next_to_search;
};

/// What this thread works for, or NULL. A thread that helps with a loop works for its owner's.
extern _Thread_local struct waiter *thread_waiter;

/// One edge: a wait without a deadline. It lives on the waiting thread's stack.
struct wait {
    struct waiter *awaited;
    /// Whether the wait is satisfied and its thread has only to wake up. Runs under a leaf lock, on
    /// any thread. NULL for a wait that lasts until `awaited` ends.
    bool (*is_over)(const struct wait *wait);
    const void *object; // These two are for `is_over`.
    uint64_t number;

    // Private to waiter.c.
    struct waiter *waiter; // NULL unless the edge is in the graph.
    struct wait *prev, *next;
};

/// Call it before blocking. Fails, and adds no edge, if the wait would deadlock.
anydsl_status_t wait_begin(struct wait *wait);

/// Removes the edge. Does nothing for a wait that was not begun, or was refused.
void wait_end(struct wait *wait);
