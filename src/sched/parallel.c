// Each thread takes chunks from the front of its own range, and when that is empty steals the back
// half of another's. Chunks start at one item and are sized by the clock, so no assumption about
// the items' costs is needed. Only a loop that has lately been brief does without the clock.
#include "sched/parallel.h"

#include "base/clock.h"
#include "sched/job.h"

enum {
    CHUNK_GROWTH = 8,       // A chunk is at most this many times the one before,
    CHUNKS_PER_THREAD = 16, // and this fraction of a thread's share, as later items may cost more.
    UNTIMED_CHUNKS = 4,     // The pieces of a loop that is expected to be brief,
    PROBE_FRACTION = 64,    // after a first one this small, which limits the harm if it is not.
    STEAL_CANDIDATES = 4,   // A thief picks the longest of this many ranges.
    HISTORY_BITS = 8,
};

// Taking and timing a chunk costs about 40 ns. Chunks aim at the shortest time at first, and grow
// with the time spent in the loop, against which an uneven end then weighs little.
#define SHORTEST_CHUNK_NS (2 * NS_PER_US)
#define LONGEST_CHUNK_NS (100 * NS_PER_US)
enum { CHUNKS_PER_TIME_SPENT = 8 };

// Below this, balancing a loop gains less than timing it costs.
#define BRIEF_LOOP_NS (5 * NS_PER_US)

// After a longer run, the next ones are timed: one for each `NS_PER_DOUBT` that it took. Timing a
// brief run costs about a microsecond, so the caution stays small beside what it guards against.
#define NS_PER_DOUBT (8 * NS_PER_US)
enum { MIN_DOUBT = 4, MAX_DOUBT = 1024 };

struct loop {
    range_function function;
    void *context;
    uint64_t count;
    unsigned shift; // An item of the job is 2^shift of the loop's, so that ranges fit 32 bits.
    uint32_t items;
    bool expected_brief;
    _Atomic uint64_t timed_since_ns; // 0 until a thread starts timing.
};

/// What is known of the loops with one cost key. Keys may collide, which only affects speed.
struct history {
    _Alignas(uint64_t) uint16_t tag;
    uint16_t doubt; // Brief runs that it takes before the next is expected to be brief.
    uint32_t items; // The most that a brief run has had since the last longer one.
};

static _Atomic struct history histories[1 << HISTORY_BITS];

/// Runs up to `size` items from the front of a seat's range, and returns how many. With `halving`
/// it leaves at least half, so that the last items can be shared one by one.
static inline uint32_t run_chunk(const struct loop *loop, struct seat *seat, uint64_t size,
                                 bool halving)
{
    uint64_t packed = atomic_load_explicit(&seat->range, memory_order_relaxed);
    struct range range;
    do {
        range = range_unpack(packed);
        uint32_t left = range.end - range.begin;
        if (left == 0)
            return 0;
        size = min_u64(size, halving && left > 1 ? left / 2 : left);
    } while (!atomic_compare_exchange_weak_explicit(&seat->range, &packed, packed + size,
                                                    memory_order_relaxed, memory_order_relaxed));
    uint64_t end = range.begin + size;
    loop->function(loop->context, (uint64_t)range.begin << loop->shift,
                   end == loop->items ? loop->count : end << loop->shift);
    return (uint32_t)size;
}

/// Moves the back half of another seat's range to the empty one of `thief`. False if all are empty.
static bool steal(struct job *job, uint32_t thief)
{
    for (;;) {
        uint32_t seats = atomic_load(&job->seats_taken);
        struct seat *victim = NULL;
        struct range longest = {0, 0};
        for (uint32_t i = 1, found = 0; i < seats && found < STEAL_CANDIDATES; i++) {
            struct seat *seat = &job->seats[(thief + seats - i) % seats];
            struct range range = range_unpack(atomic_load(&seat->range));
            found += range.begin != range.end;
            if (range.end - range.begin > longest.end - longest.begin) {
                longest = range;
                victim = seat;
            }
        }
        if (!victim)
            return false;
        uint32_t middle = longest.begin + (longest.end - longest.begin) / 2;
        uint64_t expected = range_pack(longest.begin, longest.end);
        if (atomic_compare_exchange_strong(&victim->range, &expected,
                                           range_pack(longest.begin, middle))) {
            atomic_store(&job->seats[thief].range, range_pack(middle, longest.end));
            // A thread that looked while the items were in neither range may have gone to sleep.
            if (longest.end - middle > 1)
                job_announce(job);
            return true;
        }
    }
}

static uint64_t next_chunk_size(uint64_t size, uint64_t took_ns, uint64_t spent_ns)
{
    uint64_t aim_ns =
        min_u64(max_u64(spent_ns / CHUNKS_PER_TIME_SPENT, SHORTEST_CHUNK_NS), LONGEST_CHUNK_NS);
    return took_ns * CHUNK_GROWTH <= aim_ns ? size * CHUNK_GROWTH : size * aim_ns / took_ns;
}

static void run_timed(struct job *job, uint32_t seat)
{
    struct loop *loop = job->context;
    const uint64_t start_ns = clock_ns();
    if (atomic_load_explicit(&loop->timed_since_ns, memory_order_relaxed) == 0)
        atomic_store_explicit(&loop->timed_since_ns, start_ns, memory_order_relaxed);
    uint64_t before_ns = start_ns;
    do {
        uint64_t size = 1;
        while ((size = run_chunk(loop, &job->seats[seat], size, true)) != 0) {
            uint64_t now_ns = clock_ns();
            uint32_t threads = atomic_load_explicit(&job->seats_taken, memory_order_relaxed);
            size = min_u64(next_chunk_size(size, now_ns - before_ns, now_ns - start_ns),
                           loop->items / (max_u64(threads, 2) * CHUNKS_PER_THREAD));
            size = max_u64(size, 1);
            before_ns = now_ns;
        }
    } while (steal(job, seat));
}

static void run_loop(struct job *job, uint32_t seat)
{
    const struct loop *loop = job->context;
    if (loop->expected_brief) {
        // A helper's arrival shows that the loop is taking longer this time.
        uint64_t size = loop->items / PROBE_FRACTION + 1;
        for (uint32_t done = 0; atomic_load(&job->seats_taken) == 1;) {
            done += run_chunk(loop, &job->seats[0], size, false);
            if (done == loop->items)
                return;
            size = loop->items / UNTIMED_CHUNKS + 1;
        }
    }
    run_timed(job, seat);
}

static struct history learn(struct history history, uint32_t items, uint64_t took_ns)
{
    if (took_ns < BRIEF_LOOP_NS) {
        history.doubt = history.doubt > 0 ? history.doubt - 1 : 0;
        history.items = (uint32_t)max_u64(history.items, items);
    } else {
        uint64_t doubt = min_u64(MIN_DOUBT + took_ns / NS_PER_DOUBT, MAX_DOUBT);
        history.doubt = (uint16_t)max_u64(history.doubt, doubt);
        history.items = 0;
    }
    return history;
}

void parallel_run(uint32_t max_threads, uint64_t count, range_function function, void *context,
                  const void *cost_key)
{
    if (count == 0)
        return;
    struct loop loop = {.function = function, .context = context, .count = count};
    while ((count - 1) >> loop.shift >= UINT32_MAX)
        loop.shift++;
    loop.items = (uint32_t)((count - 1) >> loop.shift) + 1;

    // Multiplying by 2^64 over the golden ratio spreads the key over the high bits.
    uint64_t hash = (uintptr_t)cost_key * UINT64_C(0x9e3779b97f4a7c15);
    _Atomic struct history *entry = &histories[hash >> (64 - HISTORY_BITS)];
    struct history history = atomic_load_explicit(entry, memory_order_relaxed);
    if (history.tag != (uint16_t)(hash >> 32))
        history = (struct history){.tag = (uint16_t)(hash >> 32), .doubt = MIN_DOUBT};
    loop.expected_brief = history.doubt == 0 && loop.items <= history.items;

    if (count == 1 || !job_run(count < max_threads ? (uint32_t)count : max_threads, loop.items,
                               run_loop, &loop)) {
        function(context, 0, count);
        return;
    }

    uint64_t since_ns = atomic_load_explicit(&loop.timed_since_ns, memory_order_relaxed);
    if (since_ns != 0)
        atomic_store_explicit(entry, learn(history, loop.items, clock_ns() - since_ns),
                              memory_order_relaxed);
}

uint32_t parallel_thread_count(void)
{
    return job_thread_count();
}
