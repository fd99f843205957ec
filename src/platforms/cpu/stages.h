// Several CPU kernels as one launch, so that a block goes through all of them while its data is in
// the cache. Such a launch has a NULL kernel, and the list of its stages as argument 0.
#pragma once

#include <anydsl_runtime.h>

struct cpu_stage {
    anydsl_kernel_t kernel; // NULL ends the list.
    const char *name;
    uint32_t first_argument; // Among those of the launch.
    uint32_t shared_bytes;
    const void *traits;
};
