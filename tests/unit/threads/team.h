// Ways to see which threads run a loop. Each test is a process of its own, with a new pool.
#pragma once

#include "support/harness.h"

#include <pthread.h>
#include <stdatomic.h>

/// More than most test machines have, so that threads are preempted at awkward moments.
enum { TEAM = 8 };

/// Sizes the pool, which must not have been used yet.
void use_threads(int count);

/// For loop tests: alone, a pair, a team, and a large machine.
enum { POOL_SIZES = 4 };
extern const int pool_sizes[POOL_SIZES];

/// Runs a loop of `count` items that all wait for each other and then call `visit`, unless NULL. It
/// ends only if `count` threads take part.
void meet_in_loop(int32_t threads, int32_t count, void (*visit)(void *context, int32_t item),
                  void *context);

/// The number of threads seen in a loop that lasts long enough for all to join.
int count_participants(int32_t threads);

/// Checks that a loop over [lower, upper) is given each item once.
void assert_covered_once(int32_t threads, int32_t lower, int32_t upper);

/// The same check for other threads and child processes, where Check's assertions do not belong.
bool is_covered_once(int32_t threads, int32_t lower, int32_t upper);

/// The next value of a seeded sequence, below `bound`.
uint32_t random_below(uint64_t *state, uint32_t bound);
