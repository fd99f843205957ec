// Each thread takes chunks from the front of its own range, and when that is empty steals the back
// half of another's. Chunks start at one item and are sized by the clock, so no assumption about
// the items' costs is needed. Only a loop that has lately been brief does without the clock.
#include "sched/parallel.h"

#include "os/clock.h"
#include "sched/job.h"
#include "sched/nesting.h"

enum {
    CHUNK_GROWTH = 8,        // A chunk is at most this many times the one before.
    CHUNKS_PER_THREAD = 16,  // Each thread gets at least this many, as later items may cost more.
    MAX_UNTIMED_CHUNKS = 16, // A loop that is expected to be brief has one chunk per thread.
    PROBES_PER_THREAD = 32,  // Its first chunk is this much smaller, to show early if it is long.
    HISTORY_BITS = 8,
};

// Taking and timing a chunk costs about 40 ns. Chunks aim at the shortest time at first, and grow
// with the time spent in the loop, against which an uneven end then weighs little.
#define SHORTEST_CHUNK_NS (2 * NS_PER_US)
#define LONGEST_CHUNK_NS (100 * NS_PER_US)
enum { CHUNKS_PER_TIME_SPENT = 8 };

// A theft costs both threads some cache misses, so less work than this is not stolen. If it
// takes longer after all, the thief comes back and has no estimate to go by.
#define WORTH_STEALING_NS NS_PER_US

// Below this, balancing a loop gains less than timing it costs. Even an empty loop takes longer
// with each thread that joins it.
#define BRIEF_LOOP_NS (4 * NS_PER_US)
#define NS_PER_JOIN 500

// After a longer run, the next ones are timed: one for each `NS_PER_RECHECK` that it took. Timing a
// brief run costs about a microsecond, so the caution stays small beside what it guards against.
#define NS_PER_RECHECK (8 * NS_PER_US)
enum { MIN_RECHECKS = 4, MAX_RECHECKS = 1024 };

struct loop {
    range_function function;
    void *context;
    uint64_t count;
    uint32_t max_threads;
    const void *cost_key;
    unsigned shift; // An item of the job is 2^shift of the loop's, so that ranges fit 32 bits.
    uint32_t items;
    bool expected_brief;
    uint32_t threads;                // That had joined when the owner last finished timed work.
    _Atomic uint64_t timed_since_ns; // 0 until a thread starts timing.
};

/// What is known of the loops with one cost key. Keys may collide and updates may be lost, which
/// only affects speed.
struct history {
    _Atomic(const void *) key;
    atomic_uint rechecks;    // Timed runs that must be brief before timing is left out.
    atomic_uint brief_items; // The most that a brief run has had since the last longer one.
};

static struct history histories[1 << HISTORY_BITS];

static uint32_t peek(const atomic_uint *value)
{
    return atomic_load_explicit(value, memory_order_relaxed);
}

static inline void run_chunk(const struct loop *loop, struct range chunk)
{
    loop->function(loop->context, (uint64_t)chunk.begin << loop->shift,
                   chunk.end == loop->items ? loop->count : (uint64_t)chunk.end << loop->shift);
}

/// `is_lone` says that this is an inner loop which nobody has joined. The outer one is then keeping
/// the threads busy, so larger chunks do no harm.
static uint64_t next_chunk_size(const struct loop *loop, uint64_t threads, bool is_lone,
                                uint64_t size, uint64_t took_ns, uint64_t spent_ns)
{
    uint64_t aim_ns =
        min_u64(max_u64(spent_ns / CHUNKS_PER_TIME_SPENT, SHORTEST_CHUNK_NS), LONGEST_CHUNK_NS);
    uint64_t largest = loop->items / (max_u64(threads, 2) * CHUNKS_PER_THREAD);
    if (is_lone) {
        aim_ns *= CHUNK_GROWTH;
        largest *= CHUNK_GROWTH;
    }
    size = took_ns * CHUNK_GROWTH <= aim_ns ? size * CHUNK_GROWTH : size * aim_ns / took_ns;
    return max_u64(min_u64(size, largest), 1);
}

static bool steal(struct worker_slots *slots, uint32_t thief, uint64_t too_few)
{
    const uint32_t stolen = slots_steal(slots, thief, too_few);
    // A thread that looked while the items were in neither range may have gone to sleep.
    if (stolen > 1)
        job_announce();
    return stolen > 0;
}

__attribute__((noinline)) static void run_timed(struct loop *loop, struct worker_slots *slots,
                                                uint32_t slot)
{
    const bool is_nested = job_is_nested();
    const uint64_t start_ns = clock_ns();
    if (atomic_load_explicit(&loop->timed_since_ns, memory_order_relaxed) == 0)
        atomic_store_explicit(&loop->timed_since_ns, start_ns, memory_order_relaxed);
    uint64_t spent_ns = 0;
    uint64_t done = 0;
    do {
        struct range chunk;
        bool is_lone = is_nested && slots_taken(slots) == 1;
        for (uint64_t size = 1; slots_take(slots, slot, size, !is_lone, &chunk);) {
            run_chunk(loop, chunk);
            const uint64_t took_ns = clock_ns() - start_ns - spent_ns;
            const uint32_t threads = slots_taken(slots);
            spent_ns += took_ns;
            done += range_size(chunk);
            is_lone = is_nested && threads == 1;
            size = next_chunk_size(loop, threads, is_lone, range_size(chunk), took_ns, spent_ns);
        }
    } while (steal(slots, slot, done * WORTH_STEALING_NS / (spent_ns + 1)));
    if (slot == 0)
        loop->threads = slots_taken(slots);
}

static void work_in_loop(void *context, struct worker_slots *slots, uint32_t slot)
{
    struct loop *loop = context;
    if (loop->expected_brief) {
        // A helper's arrival shows that the loop is taking longer this time.
        const uint64_t share = loop->items >> floor_log2(slots_limit(slots));
        uint64_t size = share / PROBES_PER_THREAD + 1;
        struct range chunk;
        while (slots_taken(slots) == 1 && slots_take(slots, 0, size, false, &chunk)) {
            run_chunk(loop, chunk);
            if (chunk.end == loop->items)
                return;
            size = max_u64(share, loop->items / MAX_UNTIMED_CHUNKS) + 1;
        }
    }
    run_timed(loop, slots, slot);
}

/// Threads that run the same loop share the cache line, so it is written only for a change.
static void update(atomic_uint *value, uint64_t wanted)
{
    if (peek(value) != wanted)
        atomic_store_explicit(value, (uint32_t)wanted, memory_order_relaxed);
}

static inline struct history *find_history(const void *key)
{
    struct history *history = &histories[scatter((uintptr_t)key, HISTORY_BITS)];
    if (atomic_load_explicit(&history->key, memory_order_relaxed) != key) {
        atomic_store_explicit(&history->key, key, memory_order_relaxed);
        update(&history->rechecks, MIN_RECHECKS);
        update(&history->brief_items, 0);
    }
    return history;
}

__attribute__((noinline)) static void learn(struct history *history, const struct loop *loop)
{
    uint64_t took_ns = clock_ns() - atomic_load(&loop->timed_since_ns);
    uint32_t rechecks = peek(&history->rechecks);
    if (took_ns < BRIEF_LOOP_NS + (uint64_t)loop->threads * NS_PER_JOIN) {
        update(&history->rechecks, rechecks > 0 ? rechecks - 1 : 0);
        update(&history->brief_items, max_u64(peek(&history->brief_items), loop->items));
    } else {
        update(&history->rechecks,
               max_u64(rechecks, min_u64(MIN_RECHECKS + took_ns / NS_PER_RECHECK, MAX_RECHECKS)));
        update(&history->brief_items, 0);
    }
}

static inline anydsl_status_t run_loop(void *context)
{
    struct loop *loop = context;
    if (loop->count > 1 && loop->max_threads != 1) {
        loop->shift = loop->count <= UINT32_MAX ? 0 : floor_log2(loop->count) + 2 - 32;
        loop->items = (uint32_t)((loop->count - 1) >> loop->shift) + 1;
        struct history *history = find_history(loop->cost_key);
        const uint32_t brief_items = peek(&history->brief_items);
        loop->expected_brief = loop->items <= brief_items && peek(&history->rechecks) == 0;
        if (job_run(loop->max_threads, loop->items, brief_items == 0, work_in_loop, loop)) {
            if (atomic_load_explicit(&loop->timed_since_ns, memory_order_relaxed) != 0)
                learn(history, loop);
            return ANYDSL_OK;
        }
    }
    if (loop->count > 0)
        loop->function(loop->context, 0, loop->count);
    return ANYDSL_OK;
}

void parallel_run(uint32_t max_threads, uint64_t count, range_function function, void *context,
                  const void *cost_key)
{
    run_loop(&(struct loop){function, context, count, max_threads, .cost_key = cost_key});
}

anydsl_status_t parallel_nest(uint32_t max_threads, uint64_t count, range_function function,
                              void *context, const void *cost_key)
{
    struct loop loop = {function, context, count, max_threads, .cost_key = cost_key};
    return nesting_run(run_loop, &loop);
}

uint32_t parallel_thread_count(void)
{
    return job_thread_count();
}
