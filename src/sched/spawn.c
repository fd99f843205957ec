#include "sched/spawn.h"

#include "base/error.h"
#include "base/handle_table.h"
#include "os/clock.h"
#include "os/cpus.h"
#include "os/float_mode.h"
#include "os/fork.h"
#include "os/thread.h"
#include "sched/waiter.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

// How long an idle thread is kept. Past this, starting a new one costs next to nothing in
// comparison.
#define KEEP_IDLE_NS NS_PER_S

/// The states of a flag that is raised once, for one waiting thread, which may then free it at
/// once.
enum { FLAG_DOWN, FLAG_AWAITED, FLAG_RAISED };

/// One call of a function. Its id owns it.
struct spawn {
    void (*function)(void *);
    void *argument;
    float_mode_t float_mode;
    uint32_t fork_generation;
    atomic_uint finished;
    atomic_bool is_claimed; // By a thread that syncs it. Set under the lock.
    struct waiter waiter;
};

/// A thread that runs spawned functions. Lives on that thread's stack.
struct runner {
    struct spawn *spawn; // NULL while in the idle list.
    atomic_uint assigned;
    struct runner *prev, *next;
};

static struct leaf_lock lock;
static struct handle_table spawns = {
    .what = "thread ids", .limit = 1 << 29, .first = 1, .last = INT32_MAX};
static struct runner *idle_runners; // The latest first, as it may still be spinning.

static void flag_raise(atomic_uint *flag)
{
    if (atomic_exchange(flag, FLAG_RAISED) == FLAG_AWAITED)
        futex_wake(flag, 1);
}

static bool flag_is_soon_raised(atomic_uint *flag)
{
    struct spin spin = {0};
    do {
        if (atomic_load(flag) == FLAG_RAISED)
            return true;
    } while (spin_again(&spin));
    return false;
}

/// False if `timeout_ns` passes first.
static bool flag_sleep(atomic_uint *flag, uint64_t timeout_ns)
{
    uint32_t down = FLAG_DOWN;
    atomic_compare_exchange_strong(flag, &down, FLAG_AWAITED);
    uint64_t deadline_ns = deadline_after(timeout_ns);
    while (atomic_load(flag) != FLAG_RAISED) {
        if (clock_ns() >= deadline_ns)
            return false;
        futex_wait(flag, FLAG_AWAITED, deadline_ns);
    }
    return true;
}

static void list_as_idle(struct runner *runner)
{
    leaf_lock(&lock);
    runner->spawn = NULL;
    // Whoever raises it has taken the runner from the list, under this lock.
    atomic_store_explicit(&runner->assigned, FLAG_DOWN, memory_order_relaxed);
    DL_PREPEND(idle_runners, runner);
    leaf_unlock(&lock);
}

/// False if no function came, and the runner has left the idle list.
static bool await_assignment(struct runner *runner)
{
    if (flag_is_soon_raised(&runner->assigned) || flag_sleep(&runner->assigned, KEEP_IDLE_NS))
        return true;
    leaf_lock(&lock);
    bool assigned = runner->spawn != NULL;
    if (!assigned)
        DL_DELETE(idle_runners, runner);
    leaf_unlock(&lock);
    return assigned && flag_sleep(&runner->assigned, NO_DEADLINE);
}

/// Also runs if a function ends its thread, which then counts as returning.
static void end_runner(void *context)
{
    const struct runner *runner = context;
    thread_waiter = NULL;
    if (runner->spawn)
        flag_raise(&runner->spawn->finished);
}

static void run_spawns(void *context)
{
    struct runner *runner = context;
    do {
        struct spawn *spawn = runner->spawn;
        float_mode_enter(&spawn->float_mode);
        thread_waiter = &spawn->waiter;
        spawn->function(spawn->argument);
        // In this order, a spawn that follows the sync finds this thread.
        list_as_idle(runner);
        flag_raise(&spawn->finished);
    } while (await_assignment(runner));
}

static void *start_runner(void *first)
{
    os_cpu_widen_affinity();
    thread_run_with_cleanup(run_spawns, end_runner, &(struct runner){.spawn = first});
    return NULL;
}

static void forget_runners(void)
{
    idle_runners = NULL;
}

static void remove_spawn(struct spawn *spawn, uint64_t id)
{
    leaf_lock(&lock);
    handle_remove(&spawns, id);
    leaf_unlock(&lock);
    free(spawn);
}

anydsl_status_t spawn_start(void (*function)(void *), void *argument, int32_t *id)
{
    static struct fork_hook hook = {.in_child = forget_runners};
    fork_hook_install(&hook);
    struct spawn *spawn = malloc(sizeof *spawn);
    if (!spawn)
        return fail_memory();
    *spawn = (struct spawn){
        .function = function, .argument = argument, .fork_generation = fork_generation};
    float_mode_read(&spawn->float_mode);

    uint64_t new_id = 0;
    leaf_lock(&lock);
    anydsl_status_t status = handle_add(&spawns, spawn, 0, &new_id);
    struct runner *runner = status == ANYDSL_OK ? idle_runners : NULL;
    if (runner) {
        DL_DELETE(idle_runners, runner);
        runner->spawn = spawn;
    }
    leaf_unlock(&lock);

    if (status != ANYDSL_OK) {
        free(spawn);
        return status;
    }
    if (!runner)
        os_cpu_look_past_openmp();
    const int error = runner ? 0 : os_thread_start("anydsl-spawn", start_runner, spawn);
    if (error != 0) {
        remove_spawn(spawn, new_id);
        return fail(ANYDSL_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
    }
    if (runner)
        flag_raise(&runner->assigned);
    *id = (int32_t)new_id;
    return ANYDSL_OK;
}

static anydsl_status_t claim(int32_t id, struct spawn **claimed)
{
    const struct handle_entry *entry = handle_find(&spawns, (uint32_t)id);
    struct spawn *spawn = entry ? entry->object : NULL;
    if (!spawn || spawn->is_claimed)
        return fail(ANYDSL_INVALID_HANDLE, "thread id %d is unknown or already synced", id);
    if (thread_waiter == &spawn->waiter)
        return fail(ANYDSL_INVALID_ARGUMENT, "thread %d cannot wait for itself", id);
    if (spawn->fork_generation != fork_generation && atomic_load(&spawn->finished) != FLAG_RAISED)
        return fail(ANYDSL_INVALID_HANDLE, "thread %d stayed in the parent process at fork", id);
    atomic_store_explicit(&spawn->is_claimed, true, memory_order_relaxed);
    *claimed = spawn;
    return ANYDSL_OK;
}

static anydsl_status_t await_return(struct spawn *spawn)
{
    if (flag_is_soon_raised(&spawn->finished))
        return ANYDSL_OK;
    struct wait wait = {.awaited = &spawn->waiter};
    TRY(wait_begin(&wait));
    flag_sleep(&spawn->finished, NO_DEADLINE);
    wait_end(&wait);
    return ANYDSL_OK;
}

anydsl_status_t spawn_sync(int32_t id)
{
    struct spawn *spawn = NULL;
    leaf_lock(&lock);
    anydsl_status_t status = claim(id, &spawn);
    leaf_unlock(&lock);
    TRY(status);

    status = await_return(spawn);
    if (status == ANYDSL_OK)
        remove_spawn(spawn, (uint32_t)id);
    else
        spawn->is_claimed = false;
    return status;
}
