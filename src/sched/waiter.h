// Waiters, and the waits between them, of which none may close a cycle.
//
// A waiter is something that can be waited for and that runs users' code: a stream or a spawned
// function. It cannot go on while any thread that works for it is blocked. So such a thread notes
// what it waits for, follows the notes from there, and fails if they lead back to its own waiter.
// Nothing waits for the program's own threads, which therefore note nothing.
#pragma once

#include <anydsl_runtime.h>

#include <stdbool.h>

/// Starts zeroed, but for `stream`.
struct waiter {
    void *stream; // NULL for a spawned function.

    // For waiter.c, under its lock.
    struct wait *waits; // Of the threads that work for it.
    uint32_t awaited_by;
    uint32_t fork_generation;
    uint64_t last_search;
    struct waiter *next_to_search;
};

/// What this thread works for, or NULL. One that helps with another's loop takes on its waiter.
extern _Thread_local struct waiter *thread_waiter;

/// A wait without a deadline. It lives on the waiting thread's stack.
struct wait {
    struct waiter *awaited;
    /// Whether it has what it needs and has only yet to wake. Runs under a leaf lock, on any
    /// thread. NULL if it needs all that `awaited` will ever do.
    bool (*is_over)(const struct wait *wait);
    const void *object; // These two are for `is_over`.
    uint64_t number;

    struct waiter *waiter; // NULL unless it is noted.
    struct wait *prev, *next;
};

/// Comes before blocking. Fails, and notes nothing, if the wait could never end.
anydsl_status_t wait_begin(struct wait *wait);

/// Also takes a wait that was not begun.
void wait_end(struct wait *wait);
