// Starting the runtime's own threads, telling any threads apart, and what happens when one ends.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/// Starts a detached thread whose stack follows `ulimit -s`. It blocks asynchronous signals, which
/// are meant for the program's own threads. `name` has at most 15 characters.
int os_thread_start(const char *name, void *(*run)(void *), void *argument);

enum { NO_THREAD = 0 };

/// `thread_id()` once that was called on this thread. Until then, a value that is no thread's.
extern _Thread_local uint64_t known_thread_id;

/// A number that no other thread of the process has had. A forked child's thread keeps its own.
uint64_t thread_id(void);

bool thread_is_alive(uint64_t id);

/// The number that debuggers and profilers show for this thread.
uint32_t thread_system_id(void);

bool thread_is_main(void);
void thread_yield(void);

/// Calls `run` and then `clean_up`, even if `run` ends the thread.
void thread_run_with_cleanup(void (*run)(void *), void (*clean_up)(void *), void *context);

/// A thread-specific key that is made at its first use. Starts zeroed.
struct thread_key {
    _Atomic uint64_t native_plus_one;
};

/// Has `destroy(value)` run when this thread ends. Returns 0, ENOMEM, or EAGAIN while the process
/// has no key to spare.
int thread_key_set(struct thread_key *key, void (*destroy)(void *), void *value);

/// Has `run(NULL)` called when this thread ends or calls `exit`, there before every `atexit`
/// handler. False where libc cannot do that.
bool thread_at_exit(void (*run)(void *));
