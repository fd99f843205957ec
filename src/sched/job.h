// Jobs: work that its owner starts on at once, and that idle threads may join.
//
// Workers join only a job that has lasted about a microsecond, and the owner waits only for those
// who joined, so a short job never leaves its thread. Jobs live in reused slots that are never
// freed, which lets any thread look at their atomic fields at any time.
#pragma once

#include "base/float_mode.h"
#include "base/numbers.h"
#include "base/wait.h"
#include "sched/waiter.h"

/// The numbers of work items that nobody has taken yet.
struct range {
    uint32_t begin, end;
};

static inline uint64_t range_pack(uint32_t begin, uint32_t end)
{
    return (uint64_t)end << 32 | begin;
}

static inline struct range range_unpack(uint64_t packed)
{
    return (struct range){(uint32_t)packed, (uint32_t)(packed >> 32)};
}

/// One thread's place in a job, which it keeps if it leaves and comes back. The owner has seat 0.
struct seat {
    _Alignas(CACHE_LINE) _Atomic uint64_t range;
    _Atomic(const void *) holder;
};

struct job;

/// Takes items from the seats' ranges and runs them. May return while others hold items, but
/// not while items that it has put in a range are left there.
typedef void (*job_function)(struct job *job, uint32_t seat);

struct job {
    _Alignas(CACHE_LINE) _Atomic uint64_t state;
    struct event_count bell;         // The owner sleeps here.
    _Atomic(struct job *) next_slot; // NULL in the last one.

    _Alignas(CACHE_LINE) job_function function;
    void *context;
    femode_t float_mode;
    struct waiter *waiter;
    _Atomic(struct job *) parent; // The job in which the owner was working.
    atomic_uint depth;            // The number of jobs around it.
    atomic_uint rung_after;       // See `announce`.
    atomic_uint seats_taken, seat_limit;
    struct seat seats[];
};

static inline struct job *job_parent(const struct job *job)
{
    return atomic_load_explicit(&job->parent, memory_order_relaxed);
}

/// The threads that a job can have, the owner included. Fixed at first use, and again after `fork`.
uint32_t job_thread_count(void);

/// Runs a job that starts with items [0, count) in seat 0, on at most `max_threads` threads (0 for
/// no cap). One that is `known_long` is joined at first sight. False, with nothing done, where the
/// caller has to do the work alone.
bool job_run(uint32_t max_threads, uint32_t count, bool known_long, job_function function,
             void *context);

/// Calls for help after items were added to a range, with sequential consistency.
void job_announce(struct job *job);
