// Functions that each run on a thread of their own. Threads are kept for a while and reused.
#pragma once

#include <anydsl_runtime.h>

/// Starts `function(argument)` in the caller's floating-point mode. Writes `id` only on success.
anydsl_status_t spawn_start(void (*function)(void *), void *argument, int32_t *id);

/// Frees the id, and waits for its function to return.
anydsl_status_t spawn_sync(int32_t id);
