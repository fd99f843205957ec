// The runtime under load, and over a long time. docs/internals/testing.md has the method.
#pragma once

#include "hardening/stress/load.h"
#include "hardening/stress/usage.h"
#include "support/scratch.h"

/// More than most test machines have CPUs, so that the pool's threads are preempted too.
#define POOL_THREADS "4"

/// Long enough for any number of steps that a test asks for.
enum { NO_HURRY_S = 3600 };

/// The number in an environment variable.
uint64_t setting(const char *name, uint64_t fallback);

/// Moves to a scratch folder, where a load may save files, and sizes the pool.
void prepare_process(void);

/// Makes a child that hangs end by a signal.
void limit_time(void);

/// As `assert_child_passes`, with a limit on time, while other threads may be compiling. `body`
/// may be NULL.
void assert_child_of_load_passes(void (*body)(void));

void add_random_tests(TCase *topic);
void add_process_tests(TCase *topic);
void add_build_tests(TCase *topic);
void add_wait_tests(TCase *topic);
void add_module_tests(TCase *topic);
void add_reload_tests(TCase *topic);
void add_growth_tests(TCase *topic);
