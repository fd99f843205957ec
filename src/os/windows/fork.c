// Windows has no fork, so these are plain locks, and no hook ever runs.
#include "os/fork.h"

#include "os/clock.h"

enum { GENERATION = 1, LOCKED = GENERATION << WORK_GENERATION_SHIFT | WORK_LOCKED };

_Atomic uint32_t fork_generation = GENERATION;

void fork_hook_install(struct fork_hook *hook)
{
    (void)hook;
}

uint32_t fork_block(void)
{
    return GENERATION;
}

void fork_unblock(uint32_t generation)
{
    (void)generation;
}

void leaf_lock(struct leaf_lock *lock)
{
    mutex_lock(&lock->mutex);
}

bool work_try_lock(struct work_lock *lock)
{
    return atomic_compare_exchange_strong(&lock->word, &(uint32_t){0}, LOCKED);
}

void work_lock_slowly(struct work_lock *lock)
{
    while (atomic_exchange(&lock->word, LOCKED | WORK_CONTENDED) != 0)
        futex_wait(&lock->word, LOCKED | WORK_CONTENDED, NO_DEADLINE);
}
