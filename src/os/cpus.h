// How many CPUs the process may use, and which.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// What affinity and the quota allow, at least 1. Reads files on each call.
uint32_t os_cpu_count(void);

/// Lets this thread run wherever the main thread may. A shared thread would otherwise stay pinned
/// like whichever thread happened to start it.
void os_cpu_widen_affinity(void);

/// Where its variables ask for that, OpenMP binds the main thread to one of the process's CPUs.
/// This then notes all of them, once, for the two calls above, and gives true. May call the loader.
bool os_cpu_look_past_openmp(void);

/// Whether those were a list of the user's, so that the process may have had more.
bool os_cpu_is_limited_by_openmp(void);
