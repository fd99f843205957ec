// The destructors of C++'s thread-local variables in libraries that will be unloaded. libc would
// keep such a library until every thread that ran it has ended, and the pool's threads never do.
#pragma once

/// Stands in for `__cxa_thread_atexit`: runs `destroy(object)` when this thread ends, unless the
/// library that `in_library` points into is unloaded first.
int thread_locals_add(void (*destroy)(void *), void *object, void *in_library);

/// Runs those of a library that no thread uses any more, for all threads.
void thread_locals_destroy(void *library);
