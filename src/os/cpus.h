// How many CPUs the process may use, and which.
#pragma once

#include <stdint.h>

/// What affinity and the quota allow, at least 1. Reads files on each call.
uint32_t os_cpu_count(void);

/// Lets this thread run wherever the main thread may. A shared thread would otherwise stay pinned
/// like whichever thread happened to start it.
void os_cpu_widen_affinity(void);
