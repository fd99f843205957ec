// Keeps loops and graphs that nest too deep from overflowing their thread's stack.
//
// Nobody can tell whether the last levels of a nest would still fit, and reporting an error takes
// stack too. So near the stack's end the nest goes on in a spare stack, on the same thread, and
// is refused near the end of that one. A stack that the program has made itself, as for a
// coroutine, has no known end and is left alone.
#pragma once

#include <anydsl_runtime.h>

#include <stdbool.h>

enum { UNCHECKED_LEVELS = 4 }; // Most programs nest no deeper, and never look up their stacks.

typedef anydsl_status_t (*nested_work)(void *context);

/// Private to this file and nesting.c.
extern _Thread_local struct nesting {
    uint32_t levels;   // Started on this thread, and not finished.
    uint32_t headroom; // 0 until the stack has been looked up.
    uintptr_t lowest;  // Of the stack, which grows downwards.
    bool is_on_spare;
} thread_nesting;

/// A sanitizer may keep variables elsewhere, but not the frame.
__attribute__((always_inline)) static inline bool nesting_has_headroom(void)
{
    return thread_nesting.headroom != 0 &&
           (uintptr_t)__builtin_frame_address(0) - thread_nesting.lowest >= thread_nesting.headroom;
}

__attribute__((cold)) anydsl_status_t nesting_run_near_end(nested_work work, void *context);

/// Runs one level of a nest. Gives what `work` does, or fails without calling it.
__attribute__((always_inline)) static inline anydsl_status_t nesting_run(nested_work work,
                                                                         void *context)
{
    const bool fits = ++thread_nesting.levels <= UNCHECKED_LEVELS || nesting_has_headroom();
    const anydsl_status_t status = fits ? work(context) : nesting_run_near_end(work, context);
    thread_nesting.levels--;
    return status;
}
