// What keeps the library usable in a child forked while other threads were inside it.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/// A mutex of static lifetime that `fork` waits for, so a child finds its data whole. Starts
/// zeroed. Its holder takes no other lock, and calls neither a driver nor user code.
struct leaf_lock {
    pthread_mutex_t mutex;
    atomic_bool listed;
    struct leaf_lock *next;
};

void leaf_lock(struct leaf_lock *lock);

static inline void leaf_unlock(struct leaf_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

/// A function that runs in each forked child, with one thread and every leaf lock free.
struct fork_hook {
    void (*in_child)(void);
    atomic_bool listed;
    struct fork_hook *next;
};

/// Installs a hook of static lifetime, once however often it is called. Not under a leaf lock.
void fork_hook_install(struct fork_hook *hook);

/// Differs between a process and its children, once a leaf lock or a hook has been used.
extern uint32_t fork_generation;

/// A lock for slow work, such as loading a driver or compiling. Starts zeroed. A forked child finds
/// it free, so the work must publish its result in one last step.
struct work_lock {
    atomic_uint word;
};

void work_lock(struct work_lock *lock);
void work_unlock(struct work_lock *lock);
