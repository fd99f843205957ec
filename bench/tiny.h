// The tiny kernel of the launch rows, `*total += amount * factor` on one work item, and ways to
// launch it. Every launch has another amount, so that a stale argument shows in the total.
#pragma once

#include "peers/peers.h"

#include <anydsl_runtime.h>

enum {
    TINY_FACTOR = 3,
    TINY_BURST = 1000, // The most launches between two waits.
};

/// The struct argument of the kernel `add_terms`.
struct terms {
    uint32_t amount, factor, unused;
};

/// One way to launch the kernel, with a device, a queue and a total that starts at 0.
struct launcher {
    void (*launch)(uint32_t amount);
    void (*launch_with_struct)(uint32_t amount);
    void (*finish)(void);
    /// Launches between two events, waits, and returns the nanoseconds between them.
    uint64_t (*launch_timed)(uint32_t amount);
    /// Launches, has another thread call `then` once that is done, and waits for it.
    void (*launch_and_hand_over)(uint32_t amount, void (*then)(void));
    uint32_t (*read_total)(void);
};

/// Each opens the first device of a platform, or leaves the contender out. Once per process.
typedef const struct launcher *launcher_opener(void);
launcher_opener open_our_cpu, open_our_opencl, open_our_opencl_by_path, open_our_opencl_by_handle;
PEER launcher_opener open_raw_opencl, open_raw_pocl;

/// Changes to the folder of the kernel files, so that their names are relative like a compiler's.
void enter_kernel_folder(void);

/// Queues `add` from `file` as the AnyDSL compiler would.
void launch_add(int32_t dev, const char *file, void *total, uint32_t amount);

/// `add` as a function, for `anydsl_register_kernel`.
int32_t add_on_host(void *const *args, const anydsl_block_t *block);

/// The total after one launch for each amount below `launches`.
static inline uint32_t expected_total(uint64_t launches)
{
    return (uint32_t)(launches * (launches - 1) / 2 * TINY_FACTOR);
}
