// The pool's threads: starting them, counting the idle ones, and putting them to sleep.
//
// A worker is busy, searching or asleep. New work needs a wake-up only while nobody searches: a
// searcher that turns busy wakes its replacement, and one that falls asleep looks once more first.
#pragma once

#include <stdint.h>

/// Forgets all workers, and allows `count` new ones. Each starts in `run`, as a searcher.
void workers_reset(uint32_t count, void *(*run)(void *));

/// Wakes or starts workers until `count` are searching or none is left. Work must have been
/// published with sequential consistency before.
void workers_summon(uint32_t count);

/// The calling worker turns from searching to busy, or back.
void workers_stop_searching(void);
void workers_start_searching(void);

/// The calling searcher counts as asleep from here. It must look for work once more, summon a
/// worker if there is some, and then call `workers_sleep`, which it leaves as a searcher.
void workers_prepare_to_sleep(void);
void workers_sleep(void);
