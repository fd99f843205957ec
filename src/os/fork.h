// Locks and hooks that keep the library usable in a forked child.
//
// A child has only the thread that forked, so a lock that another thread had would stay locked for
// good. There are two ways out: `fork` waits until a leaf lock is free, and the child takes every
// work lock as free.
#pragma once

#include "os/mutex.h"
#include "os/wait.h"

#include <stdatomic.h>
#include <stdint.h>

/// A function that runs in each forked child, with one thread and every leaf lock free.
struct fork_hook {
    void (*in_child)(void);
    atomic_bool listed;
    struct fork_hook *next;
};

/// Installs a hook of static lifetime, once however often it is called. Not under a leaf lock.
void fork_hook_install(struct fork_hook *hook);

/// Grows by one in each child, so it tells whether something was made before a fork. 0 until a lock
/// or a hook has been used.
extern __attribute__((visibility("hidden"))) _Atomic uint32_t fork_generation;

/// Between these two, `fork` waits, but for a second at most. This is for code whose own locks a
/// child would inherit: the dynamic loader, and NVIDIA's compilers. The wait is limited because the
/// loader runs users' constructors, which may fork. `fork_unblock` takes what `fork_block` gave.
uint32_t fork_block(void);
void fork_unblock(uint32_t generation);

/// A mutex for short changes to shared data, which a child then finds consistent. It has static
/// lifetime and starts zeroed. Under it, take no other lock and call neither a driver nor user
/// code.
struct leaf_lock {
    struct mutex mutex;
    atomic_bool listed;
    struct leaf_lock *next;
};

void leaf_lock(struct leaf_lock *lock);

static inline void leaf_unlock(struct leaf_lock *lock)
{
    mutex_unlock(&lock->mutex);
}

/// A lock under which anything may be done, such as calling a driver. Starts zeroed. A child may
/// find the work half done, so publish its result in one last step, or undo it in a hook.
struct work_lock {
    // 0 while free. Else the bits below, and above them the generation in which it was locked.
    atomic_uint word;
};

enum { WORK_LOCKED = 1, WORK_CONTENDED = 2, WORK_GENERATION_SHIFT = 2 };

void work_lock_slowly(struct work_lock *lock);
bool work_try_lock(struct work_lock *lock);

static inline void work_lock(struct work_lock *lock)
{
    const uint32_t generation = fork_generation;
    uint32_t word = 0;
    if (generation == 0 ||
        !atomic_compare_exchange_strong(&lock->word, &word,
                                        generation << WORK_GENERATION_SHIFT | WORK_LOCKED))
        work_lock_slowly(lock);
}

static inline void work_unlock(struct work_lock *lock)
{
    if (atomic_exchange(&lock->word, 0) & WORK_CONTENDED)
        futex_wake(&lock->word, 1);
}
