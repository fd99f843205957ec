// Parallel loops on the shared thread pool.
#pragma once

#include <anydsl_runtime.h>

typedef void (*range_function)(void *context, uint64_t begin, uint64_t end);

/// Calls `function` on pieces that cover [0, count) once, on at most `max_threads` threads (0 for
/// no cap), the caller among them, and returns when all are done. Cannot fail: without workers the
/// caller does it all. Loops with the same `cost_key` are expected to cost about the same per item.
void parallel_run(uint32_t max_threads, uint64_t count, range_function function, void *context,
                  const void *cost_key);

/// `parallel_run` for loops that users can nest. Fails, with nothing done, if the stack is used up.
anydsl_status_t parallel_nest(uint32_t max_threads, uint64_t count, range_function function,
                              void *context, const void *cost_key);

/// The most threads that a loop runs on, the caller included.
uint32_t parallel_thread_count(void);
