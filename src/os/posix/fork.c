#include "os/fork.h"

#include "os/clock.h"

#include <stdio.h>

#define LONGEST_WAIT_NS NS_PER_S

_Atomic uint32_t fork_generation;

// The threads between `fork_block` and `fork_unblock`. A fork locks the mutex, so that no more
// come.
static struct mutex blockers_mutex;
static atomic_uint blockers;
static struct event_count blocker_left;

// Every leaf lock and hook that has been used.
static struct mutex lists_mutex;
static struct leaf_lock *locks;
static struct fork_hook *hooks;

static void await_blockers(void)
{
    const uint64_t deadline_ns = deadline_after(LONGEST_WAIT_NS);
    for (;;) {
        const uint32_t token = event_count_prepare(&blocker_left);
        if (blockers == 0 || clock_ns() >= deadline_ns)
            return;
        event_count_wait(&blocker_left, token, deadline_ns);
    }
}

static void lock_all(void)
{
    mutex_lock(&blockers_mutex);
    await_blockers();
    mutex_lock(&lists_mutex);
    for (struct leaf_lock *lock = locks; lock; lock = lock->next)
        mutex_lock(&lock->mutex);
}

static void unlock_all(void)
{
    for (struct leaf_lock *lock = locks; lock; lock = lock->next)
        mutex_unlock(&lock->mutex);
    mutex_unlock(&lists_mutex);
    mutex_unlock(&blockers_mutex);
}

static void enter_child(void)
{
    blockers = 0;
    fork_generation++;
    unlock_all();
    for (struct fork_hook *hook = hooks; hook; hook = hook->next)
        hook->in_child();
}

static void register_handlers(void)
{
    if (pthread_atfork(lock_all, unlock_all, enter_child) != 0)
        fputs("anydsl: warning: out of memory for fork handlers: a forked child must not call the "
              "runtime\n",
              stderr);
    fork_generation++;
}

static void watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handlers);
}

void leaf_lock(struct leaf_lock *lock)
{
    if (!atomic_load_explicit(&lock->listed, memory_order_acquire)) {
        watch_forks();
        mutex_lock(&lists_mutex);
        if (!lock->listed) {
            lock->next = locks;
            locks = lock;
            lock->listed = true;
        }
        mutex_unlock(&lists_mutex);
    }
    mutex_lock(&lock->mutex);
}

void fork_hook_install(struct fork_hook *hook)
{
    if (atomic_load_explicit(&hook->listed, memory_order_acquire))
        return;
    watch_forks();
    mutex_lock(&lists_mutex);
    if (!hook->listed) {
        hook->next = hooks;
        hooks = hook;
        hook->listed = true;
    }
    mutex_unlock(&lists_mutex);
}

uint32_t fork_block(void)
{
    watch_forks();
    mutex_lock(&blockers_mutex);
    blockers++;
    mutex_unlock(&blockers_mutex);
    return fork_generation;
}

void fork_unblock(uint32_t generation)
{
    // In a child that this very thread forked, the count was reset.
    if (generation == fork_generation)
        blockers--;
    event_count_notify(&blocker_left);
}

/// What a work lock contains while this process has it locked. Any other value means that it is
/// free.
static uint32_t locked_word(void)
{
    watch_forks();
    return fork_generation << WORK_GENERATION_SHIFT | WORK_LOCKED;
}

bool work_try_lock(struct work_lock *lock)
{
    const uint32_t locked = locked_word();
    uint32_t word = atomic_load_explicit(&lock->word, memory_order_relaxed);
    return (word & ~(uint32_t)WORK_CONTENDED) != locked &&
           atomic_compare_exchange_strong(&lock->word, &word, locked);
}

void work_lock_slowly(struct work_lock *lock)
{
    const uint32_t locked = locked_word();
    uint32_t take_as = locked;
    for (;;) {
        uint32_t word = atomic_load_explicit(&lock->word, memory_order_relaxed);
        if ((word & ~(uint32_t)WORK_CONTENDED) != locked) {
            if (atomic_compare_exchange_weak(&lock->word, &word, take_as))
                return;
        } else if (atomic_compare_exchange_weak(&lock->word, &word, locked | WORK_CONTENDED)) {
            // Others may be asleep too, so this thread must wake one when it unlocks.
            take_as = locked | WORK_CONTENDED;
            futex_wait(&lock->word, take_as, NO_DEADLINE);
        }
    }
}
