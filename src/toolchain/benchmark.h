// Timing a kernel, with kernels for setup and cleanup around it.
#pragma once

#include <anydsl_runtime.h>

typedef int32_t (*benchmark_observer)(void *user, uint32_t run, uint64_t ns);

/// Blocks until all runs are over. `options` and `observe` may be NULL. A failure zeroes `timing`.
anydsl_status_t benchmark_run(int32_t id, const anydsl_launch_t *launch,
                              const anydsl_benchmark_options_t *options, benchmark_observer observe,
                              void *user, anydsl_timing_t *timing);
