#include "sched/job.h"

#include "base/environment.h"
#include "os/clock.h"
#include "os/cpus.h"
#include "os/float_mode.h"
#include "os/fork.h"
#include "os/memory.h"
#include "os/thread.h"
#include "sched/waiter.h"
#include "sched/workers.h"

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

// A job's state counts its helpers in the low bits and the struct's uses in the high ones.
#define HELPERS UINT64_C(0xffff)
#define CLAIMED (UINT64_C(1) << 16)
#define OPEN (UINT64_C(1) << 17)
#define KNOWN_LONG (UINT64_C(1) << 18)
#define ONE_USE (UINT64_C(1) << 19)

/// Reused and never freed, so any thread may read its atomic fields at any time.
struct job {
    _Alignas(CACHE_LINE) _Atomic uint64_t state;
    struct event_count changed; // The owner sleeps here.
    struct job *older;          // See `newest_job`.

    _Alignas(CACHE_LINE) job_function function;
    void *context;
    float_mode_t float_mode;
    struct waiter *waiter;
    _Atomic(struct job *) parent; // The job in which the owner was working.
    atomic_uint depth;            // The number of jobs around it.
    atomic_uint notified_at;      // The value of `owner_sleeps` when `announce` last came here.
    struct worker_slots slots;
    struct worker_slot slot_array[];
};

/// A thread's search for a job to help with.
struct search {
    const struct job *ancestor; // If set, only jobs nested in this one qualify.
    uint64_t looked_ns, active_ns, interval_ns;
    uint16_t seen[MAX_JOBS]; // The low bits of each job's use count at the last look.
};

static struct leaf_lock pool_lock;
static atomic_uint thread_count; // 0 until the pool is first used.
static atomic_uint job_count;
static _Atomic(struct job *) jobs[MAX_JOBS + 1]; // NULL from `job_count` on.
static struct job *newest_job; // Lists a parent process's too, which are not to count as leaks.
static _Alignas(CACHE_LINE) atomic_uint owner_sleeps; // How often an owner was about to sleep.

static _Thread_local struct {
    struct job *job;      // The innermost one that this thread works in.
    uint32_t next_index;  // Of a job that is likely to be free and in this CPU's cache.
    bool found_none_free; // At its latest search for one.
} self;

// ---- Helping ------------------------------------------------------------------------------------

static struct job *parent_of(const struct job *job)
{
    return atomic_load_explicit(&job->parent, memory_order_relaxed);
}

static uint32_t depth_of(const struct job *job)
{
    return atomic_load_explicit(&job->depth, memory_order_relaxed);
}

/// If `job` ends meanwhile, the answer may be wrong, but then joining fails.
static bool is_nested_in(const struct job *job, const struct job *ancestor)
{
    const struct job *outer = job;
    for (uint32_t depth = depth_of(job); outer && depth > depth_of(ancestor); depth--)
        outer = parent_of(outer);
    return outer == ancestor && job != ancestor;
}

static bool can_help(const struct search *search, struct job *job)
{
    return slots_have_items(&job->slots) &&
           (slots_free(&job->slots) > 0 || slots_find(&job->slots, &self) != 0) &&
           (!search->ancestor || is_nested_in(job, search->ancestor));
}

static bool can_help_any(const struct search *search)
{
    for (uint32_t i = 0, count = job_count; i < count; i++) {
        struct job *job = jobs[i];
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
    for (uint32_t i = 0, count = job_count; i < count; i++) {
        struct job *job = jobs[i];
        uint64_t state = atomic_load(&job->state);
        uint16_t use = (uint16_t)(state / ONE_USE);
        bool is_new = search->seen[i] != use;
        search->seen[i] = use;
        saw_new_job |= is_new;
        if ((state & (is_new ? KNOWN_LONG : OPEN)) && can_help(search, job) && join(job, state))
            return job;
    }
    // New jobs keep a worker awake, but not an owner, which only waits for its helpers.
    if (saw_new_job && !search->ancestor) {
        search->active_ns = search->looked_ns;
        search->interval_ns = min_u64(2 * search->interval_ns, LONGEST_LOOK_INTERVAL_NS);
    } else {
        search->interval_ns = SHORTEST_LOOK_INTERVAL_NS;
    }
    return NULL;
}

static void work_in(struct job *job, uint32_t slot)
{
    struct job *outer = self.job;
    self.job = job;
    job->function(job->context, &job->slots, slot);
    self.job = outer;
}

/// Works in a job that was joined, and leaves it.
static void help(struct job *job)
{
    uint32_t slot = slots_join(&job->slots, &self);
    // Even with no slot left, other jobs may have counted on this thread's search.
    workers_summon((uint32_t)max_u64(1, min_u64(slots_free(&job->slots), WAKE_FANOUT)));
    if (slot != 0) {
        float_mode_t own_mode;
        float_mode_read(&own_mode);
        float_mode_enter(&job->float_mode);
        struct waiter *own_waiter = thread_waiter;
        thread_waiter = job->waiter;
        work_in(job, slot);
        thread_waiter = own_waiter;
        float_mode_enter(&own_mode);
    }
    if ((atomic_fetch_sub(&job->state, 1) & HELPERS) == 1)
        event_count_notify(&job->changed);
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
    os_cpu_widen_affinity();
    struct search search = {0};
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
                thread_yield();
            continue;
        }
        restart_search(&search);
        worked_ns = search.looked_ns;
    }
    return NULL;
}

// ---- The pool -----------------------------------------------------------------------------------

/// The child may be inside one of the old jobs, so they are not reused.
static void forget_pool(void)
{
    while (job_count > 0)
        jobs[--job_count] = NULL;
    thread_count = 0;
    memset(&self, 0, sizeof self);
}

uint32_t job_thread_count(void)
{
    if (thread_count == 0) {
        static struct fork_hook hook = {.in_child = forget_pool};
        fork_hook_install(&hook);
        const uint64_t wanted = environment_size("ANYDSL_NUM_THREADS", 0);
        if (os_cpu_look_past_openmp() && os_cpu_is_limited_by_openmp())
            warn("OpenMP has bound the main thread, so the thread pool gets only the CPUs that "
                 "OMP_PLACES, GOMP_CPU_AFFINITY or KMP_AFFINITY lists");
        const uint32_t count = (uint32_t)min_u64(wanted ? wanted : os_cpu_count(), MAX_THREADS);
        leaf_lock(&pool_lock);
        if (thread_count == 0) {
            workers_reset(count - 1, run_worker);
            thread_count = count;
        }
        leaf_unlock(&pool_lock);
    }
    return thread_count;
}

/// Adds a job that is already claimed. NULL if there can be no more.
static struct job *add_job(void)
{
    const size_t size = sizeof(struct job) + thread_count * sizeof(struct worker_slot);
    leaf_lock(&pool_lock);
    struct job *job = job_count < MAX_JOBS ? os_aligned_alloc(CACHE_LINE, size) : NULL;
    if (job) {
        memset(job, 0, size);
        job->state = CLAIMED;
        job->slots = (struct worker_slots){.array = job->slot_array};
        job->older = newest_job;
        newest_job = job;
        self.next_index = job_count;
        jobs[job_count] = job;
        job_count++;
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

/// Claims a job, and leaves its index in `self.next_index`. NULL if there is none to be had.
__attribute__((noinline)) static struct job *claim_any_job(void)
{
    if (job_thread_count() == 1)
        return NULL;
    const uint32_t count = job_count;
    // Each level of a nest that has filled the pool would otherwise look at every job again.
    for (uint32_t tries = self.found_none_free ? 1 : count; tries > 0; tries--) {
        self.next_index = (self.next_index + 1) % count;
        if (try_to_claim(jobs[self.next_index]))
            return jobs[self.next_index];
    }
    self.found_none_free = count == MAX_JOBS;
    return count < MAX_JOBS ? add_job() : NULL;
}

// ---- Owning -------------------------------------------------------------------------------------

/// Tells of new items in `job` or in one nested in it, to workers and to the owners who may help.
/// It stops at a job that was notified, with those around it, since an owner last fell asleep.
/// `notified_at` needs no order: whoever stored this value will notify, and an owner counts up
/// before it looks for items and sleeps again.
static inline void announce(struct job *job)
{
    workers_summon(1);
    const uint32_t sleeps = atomic_load(&owner_sleeps);
    for (; job && atomic_load_explicit(&job->notified_at, memory_order_relaxed) != sleeps;
         job = parent_of(job)) {
        atomic_store_explicit(&job->notified_at, sleeps, memory_order_relaxed);
        event_count_notify(&job->changed);
    }
}

void job_announce(void)
{
    announce(self.job);
}

bool job_is_nested(void)
{
    return parent_of(self.job) != NULL;
}

static bool has_helpers(struct job *job)
{
    return atomic_load(&job->state) & HELPERS;
}

/// The owner helps only with jobs nested in its own: that bounds its stack, and it cannot get stuck
/// in unrelated work. It never yields, which on a busy machine would cost it a whole time slice.
__attribute__((noinline)) static void await_helpers(struct job *job)
{
    struct search search = {.ancestor = job};
    restart_search(&search);
    while (has_helpers(job)) {
        if (!is_time_to_look(&search))
            continue;
        struct job *nested = look_and_join(&search);
        if (nested) {
            help(nested);
        } else if (slots_have_items(&job->slots)) {
            work_in(job, 0);
        } else if (search.looked_ns - search.active_ns > SEARCH_LIMIT_NS) {
            uint32_t token = event_count_prepare(&job->changed);
            atomic_fetch_add(&owner_sleeps, 1);
            if (has_helpers(job) && !slots_have_items(&job->slots) && !can_help_any(&search))
                event_count_wait(&job->changed, token, NO_DEADLINE);
        } else {
            continue;
        }
        restart_search(&search);
    }
}

bool job_run(uint32_t max_threads, uint32_t count, bool known_long, job_function function,
             void *context)
{
    // A thread's nested jobs have consecutive indices, so the first try mostly succeeds.
    struct job *job = jobs[self.next_index];
    if (!job || !try_to_claim(job))
        job = claim_any_job();
    if (!job)
        return false;
    const uint32_t index = self.next_index++;
    const uint32_t threads = thread_count;
    slots_reset(&job->slots, max_threads > 0 && max_threads < threads ? max_threads : threads,
                count);
    job->function = function;
    job->context = context;
    job->waiter = thread_waiter;
    float_mode_read(&job->float_mode);
    struct job *parent = self.job;
    atomic_store_explicit(&job->parent, parent, memory_order_relaxed);
    atomic_store_explicit(&job->depth, parent ? depth_of(parent) + 1 : 0, memory_order_relaxed);
    // Opening publishes all of the above. A helper trusts none of it until it has joined.
    const uint64_t flags = known_long ? OPEN | KNOWN_LONG : OPEN;
    const uint64_t open = atomic_fetch_add(&job->state, ONE_USE + flags) + ONE_USE + flags;
    announce(parent);

    work_in(job, 0);
    // Closing succeeds once there are no helpers, and keeps new ones out.
    for (uint64_t state = open; !atomic_compare_exchange_strong(&job->state, &state, open - flags);
         state = open)
        await_helpers(job);

    self.next_index = index;
    self.found_none_free = false;
    atomic_store_explicit(&job->state, open - flags - CLAIMED, memory_order_release);
    return true;
}
