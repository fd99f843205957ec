// Waiting for another thread: spin briefly, then sleep on a futex.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/// Sleeps while `*word` is `expected`, until `deadline_ns` at most. May return early.
void futex_wait(atomic_uint *word, uint32_t expected, uint64_t deadline_ns);
void futex_wake(atomic_uint *word, int threads);

/// Announces changes to some atomic condition. Zero is its initial state, and ringing costs one
/// load while nobody sleeps. The condition must be written and read with sequential consistency:
///
///     for (;;) {                                    ready = true;
///         uint32_t token = event_count_prepare(&bell);      event_count_notify(&bell);
///         if (ready) break;
///         event_count_wait(&bell, token, NO_DEADLINE);
///     }
struct event_count {
    atomic_uint word; // Bit 0 says that someone listens; the rest counts rings.
};

static inline uint32_t event_count_prepare(struct event_count *bell)
{
    return atomic_fetch_or(&bell->word, 1) | 1;
}

static inline void event_count_wait(struct event_count *bell, uint32_t token, uint64_t deadline_ns)
{
    futex_wait(&bell->word, token, deadline_ns);
}

static inline void event_count_notify(struct event_count *bell)
{
    uint32_t word = atomic_load(&bell->word);
    // Losing the exchange means that another thread rang, and wakes the same listeners.
    if ((word & 1) && atomic_compare_exchange_strong(&bell->word, &word, word + 1))
        futex_wake(&bell->word, INT32_MAX);
}

static inline void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/// The state of one busy wait. Starts zeroed.
struct spin {
    uint32_t rounds;
    uint64_t start_ns;
};

/// Passes a moment. False once spinning has cost about what sleeping and waking would.
bool spin_again(struct spin *spin);
