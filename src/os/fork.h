// What keeps the library usable in a child forked while other threads were inside it.
#pragma once

#include "os/mutex.h"
#include "os/wait.h"

#include <stdatomic.h>
#include <stdint.h>

/// A mutex of static lifetime that `fork` waits for, so a child finds its data whole. Starts
/// zeroed. Its holder takes no other lock, and calls neither a driver nor user code.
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

/// A function that runs in each forked child, with one thread and every leaf lock free.
struct fork_hook {
    void (*in_child)(void);
    atomic_bool listed;
    struct fork_hook *next;
};

/// Installs a hook of static lifetime, once however often it is called. Not under a leaf lock.
void fork_hook_install(struct fork_hook *hook);

/// Between these two, `fork` waits for a second at most. For the dynamic loader, whose locks and
/// lists a child would inherit in any state. It runs users' constructors, so no lock will do.
/// Also for NVIDIA's compilers, whose destructors take their locks when the child exits.
uint32_t fork_block(void);
void fork_unblock(uint32_t hold);

/// Differs between a process and its children. 0 until a lock or a hook has been used.
extern __attribute__((visibility("hidden"))) _Atomic uint32_t fork_generation;

/// A lock under which anything may be done, such as calling a driver. Starts zeroed. A forked child
/// finds it free, so the work must publish its result in one last step, or a hook must undo it.
struct work_lock {
    atomic_uint word;
};

// A held work lock's word is its holder's generation, above these two bits.
enum { WORK_HELD = 1, WORK_CONTENDED = 2, WORK_GENERATION_SHIFT = 2 };

void work_lock_slowly(struct work_lock *lock);
bool work_try_lock(struct work_lock *lock);

static inline void work_lock(struct work_lock *lock)
{
    const uint32_t generation = fork_generation;
    uint32_t word = 0;
    if (generation == 0 || !atomic_compare_exchange_strong(
                               &lock->word, &word, generation << WORK_GENERATION_SHIFT | WORK_HELD))
        work_lock_slowly(lock);
}

static inline void work_unlock(struct work_lock *lock)
{
    if (atomic_exchange(&lock->word, 0) & WORK_CONTENDED)
        futex_wake(&lock->word, 1);
}
