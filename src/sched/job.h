// Jobs: work that its owner starts on at once, and that idle threads of the pool may join.
//
// Workers join only a job that has lasted about a microsecond, and the owner waits only for those
// who joined, so a short job never leaves its thread.
#pragma once

#include "sched/worker_slots.h"

enum { MAX_THREADS = 4096 };

/// Runs on each thread of a job, whose own slot is `slot`: takes items from the slots and runs
/// them. May return while others run items, but not while items that it added are still waiting.
typedef void (*job_function)(void *context, struct worker_slots *slots, uint32_t slot);

/// The threads that a job can have, the owner included. Fixed at first use, and again after `fork`.
uint32_t job_thread_count(void);

/// Runs a job that starts with items [0, count) in slot 0, on at most `max_threads` threads (0 for
/// no cap). One that is `known_long` is joined at first sight. False, with nothing done, where the
/// caller has to do the work alone.
bool job_run(uint32_t max_threads, uint32_t count, bool known_long, job_function function,
             void *context);

// These two are for a `job_function`, and concern the job that it runs in.

/// Calls for help after items were added to a slot.
void job_announce(void);

/// Whether the job was started from inside another.
bool job_is_nested(void);
