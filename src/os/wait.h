// Waiting for another thread: spin briefly, then sleep on a futex.
#pragma once

#include "os/system.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/// Sleeps while `*word` is `expected`, until `deadline_ns` at most. May return early.
void futex_wait(atomic_uint *word, uint32_t expected, uint64_t deadline_ns);
void futex_wake(atomic_uint *word, int threads);

/// Lets threads sleep until an atomic condition becomes true, without a mutex. Starts zeroed.
/// Notifying costs one load while nobody sleeps. A notification that comes after `prepare` makes
/// `wait` return at once, so none is lost. Read and write the condition with sequential
/// consistency:
///
///     for (;;) {                                             // Another thread:
///         uint32_t token = event_count_prepare(&changed);    ready = true;
///         if (ready) break;                                  event_count_notify(&changed);
///         event_count_wait(&changed, token, NO_DEADLINE);
///     }
struct event_count {
    atomic_uint word; // Bit 0 is set while a thread may be asleep. The rest counts notifications.
};

static inline uint32_t event_count_prepare(struct event_count *count)
{
    return atomic_fetch_or(&count->word, 1) | 1;
}

static inline void event_count_wait(struct event_count *count, uint32_t token, uint64_t deadline_ns)
{
    futex_wait(&count->word, token, deadline_ns);
}

static inline void event_count_notify(struct event_count *count)
{
    uint32_t word = atomic_load(&count->word);
    // Adding 1 clears bit 0 and counts. If another thread does so first, it wakes the sleepers.
    if ((word & 1) && atomic_compare_exchange_strong(&count->word, &word, word + 1))
        futex_wake(&count->word, INT32_MAX);
}

/// Tells the processor that this is a busy wait.
static inline void cpu_relax(void);

/// The state of one busy wait. Starts zeroed.
struct spin {
    uint32_t rounds;
    uint64_t start_ns;
};

/// Pauses or yields once. False once spinning has cost about what sleeping and waking would.
bool spin_again(struct spin *spin);
