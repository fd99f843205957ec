#include "sched/job.h"

#include "base/clock.h"
#include "base/fork.h"
#include "sched/cpus.h"
#include "sched/seats.h"
#include "sched/workers.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_JOBS = 512,  // Jobs beyond this many at once run on their owners alone.
    WAKE_FANOUT = 4, // Each worker that joins wakes this many, so 256 are up after four rounds.
    PAUSES_PER_CLOCK_READ = 4, // Pausing leaves the core to its other hardware thread.
};

// The time between two looks at the jobs; a job is joined at the second look that finds it. A look
// costs the owner a cache miss, so they grow rarer while jobs keep ending before that.
#define SHORTEST_LOOK_INTERVAL_NS 250
#define LONGEST_LOOK_INTERVAL_NS 4000
// About what sleeping and being woken costs.
#define SEARCH_LIMIT_NS (50 * NS_PER_US)
// A worker that has searched this long lets other threads have its CPU between looks.
#define YIELD_AFTER_NS (5 * NS_PER_US)

// A job's state counts its helpers in the low bits and its slot's uses in the high ones.
#define HELPERS UINT64_C(0xffff)
#define CLAIMED (UINT64_C(1) << 16)
#define OPEN (UINT64_C(1) << 17)
#define KNOWN_LONG (UINT64_C(1) << 18)
#define ONE_USE (UINT64_C(1) << 19)

struct pool {
    uint32_t thread_count;
    atomic_uint job_count;
    struct pool *inherited; // From before a fork, which may have happened inside one of its jobs.
    struct job *jobs[MAX_JOBS];
};

/// A thread's search for a job to help with.
struct search {
    struct pool *pool;
    const struct job *ancestor; // If set, only jobs nested in this one qualify.
    uint64_t looked_ns, active_ns, interval_ns;
    uint16_t seen[MAX_JOBS]; // The low bits of each slot's use count at the last look.
};

static struct leaf_lock pool_lock;
static _Atomic(struct pool *) current_pool;
static struct pool *newest_pool;
static _Alignas(CACHE_LINE) atomic_uint owner_sleeps; // How often an owner was about to sleep.

static _Thread_local struct {
    struct job *job;       // The innermost one that this thread works in.
    struct job *next_slot; // Likely to be free and in this CPU's cache.
    bool saw_no_slot;      // Its latest search found all taken.
} self;

// ---- Helping ------------------------------------------------------------------------------------

static uint32_t depth_of(const struct job *job)
{
    return atomic_load_explicit(&job->depth, memory_order_relaxed);
}

/// If `job` ends meanwhile, the answer is void, but joining fails.
static bool is_nested_in(const struct job *job, const struct job *ancestor)
{
    const struct job *outer = job;
    for (uint32_t depth = depth_of(job); outer && depth > depth_of(ancestor); depth--)
        outer = job_parent(outer);
    return outer == ancestor && job != ancestor;
}

static bool can_help(const struct search *search, struct job *job)
{
    return has_items(job) && (free_seats(job) > 0 || held_seat(job, &self) != 0) &&
           (!search->ancestor || is_nested_in(job, search->ancestor));
}

static bool can_help_any(const struct search *search)
{
    uint32_t count = atomic_load(&search->pool->job_count);
    for (uint32_t i = 0; i < count; i++) {
        struct job *job = search->pool->jobs[i];
        if ((atomic_load(&job->state) & OPEN) && can_help(search, job))
            return true;
    }
    return false;
}

/// Becomes a helper, which keeps the job alive, unless it has ended since `state` was read.
static bool join(struct job *job, uint64_t state)
{
    const uint64_t use = state & ~HELPERS;
    while ((state & ~HELPERS) == use)
        if (atomic_compare_exchange_weak(&job->state, &state, state + 1))
            return true;
    return false;
}

/// Looks at every job once, and joins one that is known to be long or was there at the last look.
static struct job *look_and_join(struct search *search)
{
    bool saw_new_job = false;
    uint32_t count = atomic_load(&search->pool->job_count);
    for (uint32_t i = 0; i < count; i++) {
        struct job *job = search->pool->jobs[i];
        uint64_t state = atomic_load(&job->state);
        uint16_t use = (uint16_t)(state / ONE_USE);
        bool is_new = search->seen[i] != use;
        search->seen[i] = use;
        saw_new_job |= is_new;
        if ((state & (is_new ? KNOWN_LONG : OPEN)) && can_help(search, job) && join(job, state))
            return job;
    }
    // An owner waits for its helpers, whatever else goes on.
    if (saw_new_job && !search->ancestor) {
        search->active_ns = search->looked_ns;
        search->interval_ns = min_u64(2 * search->interval_ns, LONGEST_LOOK_INTERVAL_NS);
    } else {
        search->interval_ns = SHORTEST_LOOK_INTERVAL_NS;
    }
    return NULL;
}

static void work_in(struct job *job, uint32_t seat)
{
    struct job *outer = self.job;
    self.job = job;
    job->function(job, seat);
    self.job = outer;
}

/// Works in a job that was joined, and leaves it.
static void help(struct job *job)
{
    uint32_t seat = take_seat(job, &self);
    // Even with no seat left, other jobs may have counted on this thread's search.
    workers_summon((uint32_t)max_u64(1, min_u64(free_seats(job), WAKE_FANOUT)));
    if (seat != 0) {
        femode_t own_mode;
        fegetmode(&own_mode);
        fesetmode(&job->float_mode);
        struct waiter *own_waiter = thread_waiter;
        thread_waiter = job->waiter;
        work_in(job, seat);
        thread_waiter = own_waiter;
        fesetmode(&own_mode);
    }
    if ((atomic_fetch_sub(&job->state, 1) & HELPERS) == 1)
        event_count_notify(&job->bell);
}

static void restart_search(struct search *search)
{
    search->active_ns = search->looked_ns = clock_ns();
    search->interval_ns = SHORTEST_LOOK_INTERVAL_NS;
}

static bool is_time_to_look(struct search *search)
{
    for (int i = 0; i < PAUSES_PER_CLOCK_READ; i++)
        cpu_relax();
    uint64_t now = clock_ns();
    if (now - search->looked_ns < search->interval_ns)
        return false;
    search->looked_ns = now;
    return true;
}

static void *run_worker(void *unused)
{
    (void)unused;
    cpus_widen_affinity();
    struct search search = {.pool = atomic_load(&current_pool)};
    restart_search(&search);
    uint64_t worked_ns = search.looked_ns;
    for (;;) {
        if (!is_time_to_look(&search))
            continue;
        struct job *job = look_and_join(&search);
        if (job) {
            workers_stop_searching();
            help(job);
            workers_start_searching();
        } else if (search.looked_ns - search.active_ns > SEARCH_LIMIT_NS) {
            workers_prepare_to_sleep();
            if (can_help_any(&search))
                workers_summon(1);
            workers_sleep();
        } else {
            if (search.looked_ns - worked_ns > YIELD_AFTER_NS)
                sched_yield();
            continue;
        }
        restart_search(&search);
        worked_ns = search.looked_ns;
    }
    return NULL;
}

// ---- The pool -----------------------------------------------------------------------------------

static void forget_pool(void)
{
    atomic_store(&current_pool, NULL);
    self.job = NULL;
    self.next_slot = NULL;
    self.saw_no_slot = false;
}

/// NULL without memory.
__attribute__((cold)) static struct pool *create_pool(void)
{
    static struct fork_hook hook = {.in_child = forget_pool};
    fork_hook_install(&hook);
    uint32_t thread_count = cpus_count();
    leaf_lock(&pool_lock);
    struct pool *pool = atomic_load(&current_pool);
    if (!pool) {
        pool = calloc(1, sizeof *pool);
        if (pool) {
            pool->thread_count = thread_count;
            pool->inherited = newest_pool;
            newest_pool = pool;
            workers_reset(thread_count - 1, run_worker);
            atomic_store(&current_pool, pool);
        }
    }
    leaf_unlock(&pool_lock);
    return pool;
}

static struct pool *get_pool(void)
{
    struct pool *pool = atomic_load_explicit(&current_pool, memory_order_acquire);
    return pool ? pool : create_pool();
}

uint32_t job_thread_count(void)
{
    struct pool *pool = get_pool();
    return pool ? pool->thread_count : 1;
}

/// Adds a slot that is already claimed. NULL if there can be no more.
__attribute__((cold)) static struct job *add_slot(struct pool *pool)
{
    size_t size = sizeof(struct job) + pool->thread_count * sizeof(struct seat);
    leaf_lock(&pool_lock);
    uint32_t count = atomic_load(&pool->job_count);
    struct job *job = count < MAX_JOBS ? aligned_alloc(CACHE_LINE, size) : NULL;
    if (job) {
        memset(job, 0, size);
        atomic_init(&job->state, CLAIMED);
        if (count > 0)
            atomic_store(&pool->jobs[count - 1]->next_slot, job);
        pool->jobs[count] = job;
        atomic_store(&pool->job_count, count + 1);
    }
    leaf_unlock(&pool_lock);
    return job;
}

static bool try_to_claim(struct job *job)
{
    uint64_t state = atomic_load_explicit(&job->state, memory_order_relaxed);
    return !(state & CLAIMED) &&
           atomic_compare_exchange_strong(&job->state, &state, state | CLAIMED);
}

static struct job *slot_after(const struct job *job)
{
    return atomic_load_explicit(&job->next_slot, memory_order_acquire);
}

__attribute__((noinline)) static struct job *search_slot(struct pool *pool)
{
    const uint32_t count = atomic_load(&pool->job_count);
    // Each level of a nest that has filled the pool would otherwise look at every slot again.
    for (uint32_t tries = self.saw_no_slot ? 1 : count; tries > 0; tries--) {
        struct job *next = self.next_slot ? slot_after(self.next_slot) : NULL;
        self.next_slot = next ? next : pool->jobs[0];
        if (try_to_claim(self.next_slot))
            return self.next_slot;
    }
    self.saw_no_slot = count == MAX_JOBS;
    return count < MAX_JOBS ? add_slot(pool) : NULL;
}

/// A thread's nested jobs take one slot after another, so the first try mostly succeeds.
static struct job *claim_slot(struct pool *pool)
{
    struct job *job = self.next_slot;
    return job && try_to_claim(job) ? job : search_slot(pool);
}

// ---- Owning -------------------------------------------------------------------------------------

/// Tells of new items in `job` or in one nested in it, to workers and to the owners who may help.
/// It stops at a job whose bell, and so those around it, have rung since an owner last fell asleep.
static inline void announce(struct job *job)
{
    workers_summon(1);
    const uint32_t sleeps = atomic_load(&owner_sleeps);
    for (; job && atomic_load_explicit(&job->rung_after, memory_order_relaxed) != sleeps;
         job = job_parent(job)) {
        atomic_store_explicit(&job->rung_after, sleeps, memory_order_relaxed);
        event_count_notify(&job->bell);
    }
}

void job_announce(struct job *job)
{
    announce(job);
}

static bool has_helpers(struct job *job)
{
    return atomic_load(&job->state) & HELPERS;
}

/// The owner helps only with jobs nested in its own: that bounds its stack, and it cannot get stuck
/// in unrelated work. It never yields, which on a busy machine would cost it a whole time slice.
__attribute__((noinline)) static void await_helpers(struct pool *pool, struct job *job)
{
    struct search search = {.pool = pool, .ancestor = job};
    restart_search(&search);
    while (has_helpers(job)) {
        if (!is_time_to_look(&search))
            continue;
        struct job *nested = look_and_join(&search);
        if (nested) {
            help(nested);
        } else if (has_items(job)) {
            work_in(job, 0);
        } else if (search.looked_ns - search.active_ns > SEARCH_LIMIT_NS) {
            uint32_t token = event_count_prepare(&job->bell);
            atomic_fetch_add(&owner_sleeps, 1);
            if (has_helpers(job) && !has_items(job) && !can_help_any(&search))
                event_count_wait(&job->bell, token, NO_DEADLINE);
        } else {
            continue;
        }
        restart_search(&search);
    }
}

bool job_run(uint32_t max_threads, uint32_t count, bool known_long, job_function function,
             void *context)
{
    struct pool *pool = get_pool();
    struct job *job = pool && pool->thread_count > 1 ? claim_slot(pool) : NULL;
    if (!job)
        return false;
    if (max_threads == 0 || max_threads > pool->thread_count)
        max_threads = pool->thread_count;

    self.next_slot = slot_after(job);
    job->function = function;
    job->context = context;
    job->waiter = thread_waiter;
    float_mode_read(&job->float_mode);
    struct job *parent = self.job;
    atomic_store_explicit(&job->parent, parent, memory_order_relaxed);
    atomic_store_explicit(&job->depth, parent ? depth_of(parent) + 1 : 0, memory_order_relaxed);
    atomic_store_explicit(&job->seat_limit, max_threads, memory_order_relaxed);
    atomic_store_explicit(&job->seats_taken, 1, memory_order_relaxed);
    atomic_store_explicit(&job->seats[0].range, range_pack(0, count), memory_order_relaxed);
    const uint64_t flags = known_long ? OPEN | KNOWN_LONG : OPEN;
    const uint64_t open = atomic_fetch_add(&job->state, ONE_USE + flags) + ONE_USE + flags;
    announce(parent);

    work_in(job, 0);
    for (uint64_t state = open; !atomic_compare_exchange_strong(&job->state, &state, open - flags);
         state = open)
        await_helpers(pool, job);

    uint32_t seats = atomic_load_explicit(&job->seats_taken, memory_order_relaxed);
    for (uint32_t i = 1; i < seats; i++)
        atomic_store_explicit(&job->seats[i].holder, NULL, memory_order_relaxed);
    self.next_slot = job;
    self.saw_no_slot = false;
    atomic_store_explicit(&job->state, open - flags - CLAIMED, memory_order_release);
    return true;
}
