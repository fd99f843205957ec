#include "sched/waiter.h"

#include "base/error.h"
#include "os/fork.h"

#include <utlist.h>

_Thread_local struct waiter *thread_waiter;

// Edges change only under this lock, so all those of a cycle that is found exist at the same time.
static struct leaf_lock lock;
static uint64_t searches;

/// The threads that waited in a parent process do not exist here.
static void forget_inherited_waits(struct waiter *waiter)
{
    if (waiter->fork_generation != fork_generation) {
        waiter->fork_generation = fork_generation;
        waiter->waits = NULL;
        waiter->awaited_by = 0;
    }
}

static bool is_blocked(const struct wait *wait)
{
    return !wait->is_over || !wait->is_over(wait);
}

/// Whether `goal` is `start`, or `start` waits for it, directly or through others.
static bool leads_to(struct waiter *start, const struct waiter *goal)
{
    start->last_search = ++searches;
    start->next_to_search = NULL;
    for (struct waiter *waiter = start; waiter; waiter = waiter->next_to_search) {
        if (waiter == goal)
            return true;
        for (const struct wait *wait = waiter->waits; wait; wait = wait->next) {
            struct waiter *awaited = wait->awaited;
            if (awaited->last_search != searches && is_blocked(wait)) {
                awaited->last_search = searches;
                awaited->next_to_search = waiter->next_to_search;
                waiter->next_to_search = awaited;
            }
        }
    }
    return false;
}

static bool closes_cycle(const struct wait *wait, const struct waiter *own)
{
    // A waiter that nothing waits for is in no cycle. This keeps long chains of waits cheap.
    const bool is_awaited = own->awaited_by > 0 || wait->awaited == own;
    return is_awaited && leads_to(wait->awaited, own) && is_blocked(wait);
}

static const char *kind_of(const struct waiter *waiter)
{
    return waiter->stream ? "stream" : "spawned function";
}

anydsl_status_t wait_begin(struct wait *wait)
{
    struct waiter *own = thread_waiter;
    if (!own)
        return ANYDSL_OK;
    leaf_lock(&lock);
    forget_inherited_waits(own);
    forget_inherited_waits(wait->awaited);
    if (!closes_cycle(wait, own)) {
        wait->waiter = own;
        wait->awaited->awaited_by++;
        DL_PREPEND(own->waits, wait);
    }
    leaf_unlock(&lock);
    if (wait->waiter)
        return ANYDSL_OK;
    return fail(ANYDSL_INVALID_ARGUMENT,
                "a %s cannot wait for a %s that waits for it, directly or through others: that "
                "would deadlock",
                kind_of(own), kind_of(wait->awaited));
}

void wait_end(struct wait *wait)
{
    if (!wait->waiter)
        return;
    leaf_lock(&lock);
    wait->awaited->awaited_by--;
    DL_DELETE(wait->waiter->waits, wait);
    leaf_unlock(&lock);
}
