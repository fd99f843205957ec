// A plain mutex, and a condition variable. Both start zeroed and need no destruction. A forked
// child may find such a mutex locked: for data that it will use, see os/fork.h.
#pragma once

#include "os/system.h"

static inline void mutex_lock(struct mutex *mutex);
static inline void mutex_unlock(struct mutex *mutex);

/// Unlocks `mutex` while it sleeps. May return early.
void condition_wait(struct condition *condition, struct mutex *mutex);
void condition_wake_all(struct condition *condition);
