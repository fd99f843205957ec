// The ground that the simulated drivers stand on: one lock, one schedule, one way to object.
//
// SIM_SCHEDULE says when queued work runs: `eager` at once, `delayed` (the default) after pauses
// drawn from SIM_SEED, `lazy` only when the host waits or polls for it.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/// Guards all state of both simulators. Their functions need it held, unless noted.
void sim_lock(void);
void sim_unlock(void);

/// Gives up the lock until `condition` is signalled, or for `timeout_ns` at most.
void sim_sleep(pthread_cond_t *condition, uint64_t timeout_ns);

/// Starts a detached thread. Needs no lock.
void sim_start_thread(void *(*run)(void *), void *argument);

/// Zeroed memory; running out of it ends the process. Needs no lock.
void *sim_allocate(size_t size);

/// The number in an environment variable. Needs no lock.
uint64_t sim_setting(const char *name, uint64_t fallback);

enum sim_schedule { SIM_EAGER, SIM_DELAYED, SIM_LAZY };
enum sim_schedule sim_schedule(void);

/// The next number of the sequence that SIM_SEED starts.
uint64_t sim_random(void);

/// Under the delayed schedule, now and then gives up the lock for a moment.
void sim_delay(void);

/// Reports a broken rule, and aborts unless a test expects it. `rule` is a string literal.
/// These three need no lock.
__attribute__((format(printf, 2, 3))) void sim_violation(const char *rule, const char *format, ...);
void sim_expect_violations(void);
/// The first rule broken since the last call, or "".
const char *sim_take_violation(void);

#pragma GCC visibility pop
