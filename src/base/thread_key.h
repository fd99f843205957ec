// Freeing what a thread keeps, when it ends.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/// A thread-specific key that is made at its first use. Starts zeroed.
struct thread_key {
    _Atomic uint64_t successor; // The key plus one.
};

/// Has `destroy(value)` run when this thread ends. Returns 0, ENOMEM, or EAGAIN while the process
/// has no key to spare.
static inline int thread_key_set(struct thread_key *key, void (*destroy)(void *), void *value)
{
    if (key->successor == 0) {
        pthread_key_t made;
        const int error = pthread_key_create(&made, destroy);
        if (error != 0)
            return error;
        if (!atomic_compare_exchange_strong(&key->successor, &(uint64_t){0}, (uint64_t)made + 1))
            pthread_key_delete(made);
    }
    return pthread_setspecific((pthread_key_t)(key->successor - 1), value);
}
