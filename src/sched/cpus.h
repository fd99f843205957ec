// How many CPUs the process may use, and which.
#pragma once

#include <stdint.h>

enum { MAX_THREADS = 4096 };

/// `ANYDSL_NUM_THREADS`, or else what affinity and the cgroup quota allow: 1 to `MAX_THREADS`.
/// Reads files on each call; `parallel_thread_count` keeps the result.
uint32_t cpus_count(void);

/// Lets this thread run wherever the main thread may. A shared thread would otherwise stay pinned
/// like whichever thread happened to start it.
void cpus_widen_affinity(void);
