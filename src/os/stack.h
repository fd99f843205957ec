// A thread's stack, and running on another one.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// The size of this thread's stack, and its lowest address. Zeros where the system does not tell.
size_t thread_stack(uintptr_t *lowest);

/// Calls `run` on this thread, but on a new stack of at least `bytes` above a guard page.
int os_run_on_stack(size_t bytes, void (*run)(void *), void *context);
