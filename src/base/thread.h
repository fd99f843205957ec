// Threads of the runtime's own.
#pragma once

#include <anydsl_runtime.h>

/// What cannot finish before a thread's present work has, so that waiting for it would deadlock. A
/// thread that helps with another's work takes on that one's duty meanwhile.
struct duty {
    void *stream, *spawn; // Each may be NULL.
};

extern _Thread_local struct duty thread_duty;

/// Starts a detached thread with a default-sized stack. It blocks asynchronous signals, which are
/// meant for the program's own threads. `name` has at most 15 characters.
anydsl_status_t thread_start(const char *name, void *(*run)(void *), void *argument);
