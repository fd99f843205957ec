// Starting the runtime's own threads, and telling any threads apart.
#pragma once

#include <anydsl_runtime.h>

/// Starts a detached thread with a default-sized stack. It blocks asynchronous signals, which are
/// meant for the program's own threads. `name` has at most 15 characters.
anydsl_status_t thread_start(const char *name, void *(*run)(void *), void *argument);

enum { NO_THREAD = 0 };

/// `thread_id()` once that was called on this thread. Until then, a value that is no thread's.
extern _Thread_local uint64_t known_thread_id;

/// A number that no other thread of the process has had. A forked child's thread keeps its own.
uint64_t thread_id(void);

bool thread_is_alive(uint64_t id);
