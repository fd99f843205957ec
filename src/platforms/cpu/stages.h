// Running several CPU kernels as one launch, so that a block goes through all of them while its
// data is in the cache.
#pragma once

#include "platforms/platform.h"

struct cpu_stage {
    anydsl_kernel_t kernel; // NULL ends the list.
    const char *name;
    uint32_t first_argument; // Among those of the launch.
    uint32_t shared_bytes;
};

/// The platform's `launch`. A launch whose kernel is NULL has a list of stages as its argument 0,
/// and any other goes to `cpu_launch`.
anydsl_status_t cpu_launch_stages(void *queue, const struct launch *launch);
