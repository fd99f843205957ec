#include "sched/workers.h"

#include "base/numbers.h"
#include "os/clock.h"
#include "os/thread.h"
#include "os/wait.h"

// `counts` has 16 bits for each kind of worker, so that a worker changes kind in one step.
#define SEARCHING UINT64_C(1)
#define ASLEEP (UINT64_C(1) << 16)
#define UNSTARTED (UINT64_C(1) << 32)

// Where the system refuses a thread, asking again for every loop would only slow them all.
#define RETRY_AFTER_NS NS_PER_S

static struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t counts;
    atomic_uint wake_ups; // Granted to sleepers, who already count as searching, and not yet taken.
    _Atomic uint64_t retry_ns;
    void *(*run)(void *);
} workers;

static uint32_t count_of(uint64_t counts, uint64_t kind)
{
    return (uint16_t)(counts / kind);
}

void workers_reset(uint32_t count, void *(*run)(void *))
{
    workers.run = run;
    atomic_store(&workers.wake_ups, 0);
    atomic_store(&workers.counts, count * UNSTARTED);
}

static void start_worker(void)
{
    if (os_thread_start("anydsl-worker", workers.run, NULL) == 0)
        return;
    atomic_store(&workers.retry_ns, deadline_after(RETRY_AFTER_NS));
    atomic_fetch_add(&workers.counts, UNSTARTED - SEARCHING);
}

__attribute__((noinline)) static void wake_or_start(uint32_t count, uint64_t counts)
{
    // Bounded, because summoned workers may turn busy as fast as they come.
    for (uint32_t left = count; left > 0 && count_of(counts, SEARCHING) < count;) {
        uint64_t from = count_of(counts, ASLEEP) > 0 ? ASLEEP : UNSTARTED;
        if (count_of(counts, from) == 0 ||
            (from == UNSTARTED && clock_ns() < atomic_load(&workers.retry_ns)))
            return;
        if (!atomic_compare_exchange_weak(&workers.counts, &counts, counts - from + SEARCHING))
            continue;
        if (from == ASLEEP) {
            atomic_fetch_add(&workers.wake_ups, 1);
            futex_wake(&workers.wake_ups, 1);
        } else {
            start_worker();
        }
        left--;
        counts = atomic_load(&workers.counts);
    }
}

void workers_summon(uint32_t count)
{
    uint64_t counts = atomic_load(&workers.counts);
    if (count_of(counts, SEARCHING) < count && counts >= ASLEEP)
        wake_or_start(count, counts);
}

void workers_stop_searching(void)
{
    atomic_fetch_sub(&workers.counts, SEARCHING);
}

void workers_start_searching(void)
{
    atomic_fetch_add(&workers.counts, SEARCHING);
}

void workers_prepare_to_sleep(void)
{
    atomic_fetch_add(&workers.counts, ASLEEP - SEARCHING);
}

void workers_sleep(void)
{
    for (;;) {
        uint32_t wake_ups = atomic_load(&workers.wake_ups);
        if (wake_ups == 0)
            futex_wait(&workers.wake_ups, 0, NO_DEADLINE);
        else if (atomic_compare_exchange_weak(&workers.wake_ups, &wake_ups, wake_ups - 1))
            return;
    }
}
