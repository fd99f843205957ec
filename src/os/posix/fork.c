#include "os/fork.h"

#include "os/clock.h"

#include <stdio.h>

#define LONGEST_HOLD_NS NS_PER_S

_Atomic uint32_t fork_generation;

// A fork has the mutex, so that no new holds keep it waiting.
static struct mutex holds_mutex;
static atomic_uint holds;
static struct event_count hold_ended;

static struct mutex lists_mutex;
static struct leaf_lock *locks;
static struct fork_hook *hooks;

static void await_holds(void)
{
    const uint64_t deadline_ns = deadline_after(LONGEST_HOLD_NS);
    for (;;) {
        const uint32_t token = event_count_prepare(&hold_ended);
        if (holds == 0 || clock_ns() >= deadline_ns)
            return;
        event_count_wait(&hold_ended, token, deadline_ns);
    }
}

static void lock_all(void)
{
    mutex_lock(&holds_mutex);
    await_holds();
    mutex_lock(&lists_mutex);
    for (struct leaf_lock *lock = locks; lock; lock = lock->next)
        mutex_lock(&lock->mutex);
}

static void unlock_all(void)
{
    for (struct leaf_lock *lock = locks; lock; lock = lock->next)
        mutex_unlock(&lock->mutex);
    mutex_unlock(&lists_mutex);
    mutex_unlock(&holds_mutex);
}

static void enter_child(void)
{
    holds = 0;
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
    mutex_lock(&holds_mutex);
    holds++;
    mutex_unlock(&holds_mutex);
    return fork_generation;
}

void fork_unblock(uint32_t hold)
{
    // In a child that this very thread forked, the hold is gone.
    if (hold == fork_generation)
        holds--;
    event_count_notify(&hold_ended);
}

static uint32_t held_word(void)
{
    watch_forks();
    return fork_generation << WORK_GENERATION_SHIFT | WORK_HELD;
}

bool work_try_lock(struct work_lock *lock)
{
    const uint32_t held = held_word();
    uint32_t word = atomic_load_explicit(&lock->word, memory_order_relaxed);
    return (word & ~(uint32_t)WORK_CONTENDED) != held &&
           atomic_compare_exchange_strong(&lock->word, &word, held);
}

void work_lock_slowly(struct work_lock *lock)
{
    const uint32_t held = held_word();
    uint32_t take_as = held;
    for (;;) {
        uint32_t word = atomic_load_explicit(&lock->word, memory_order_relaxed);
        if ((word & ~(uint32_t)WORK_CONTENDED) != held) {
            if (atomic_compare_exchange_weak(&lock->word, &word, take_as))
                return;
        } else if (atomic_compare_exchange_weak(&lock->word, &word, held | WORK_CONTENDED)) {
            take_as = held | WORK_CONTENDED;
            futex_wait(&lock->word, take_as, NO_DEADLINE);
        }
    }
}
