// Timing a kernel, with kernels for setup and cleanup around it.
#pragma once

#include <anydsl_runtime.h>

/// Either function may be NULL.
struct benchmark_observer {
    int32_t (*before)(void *user, uint32_t run);
    int32_t (*after)(void *user, uint32_t run, uint64_t ns);
    void *user;
};

/// Blocks until all runs are over. `options` may be NULL. A failure zeroes `timing`.
anydsl_status_t benchmark_run(int32_t id, const anydsl_launch_t *launch,
                              const anydsl_benchmark_options_t *options,
                              struct benchmark_observer observer, anydsl_timing_t *timing);
