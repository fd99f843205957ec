// A simulated CUDA driver, built as libcuda.so.1. It runs the PTX of real compilers on the host,
// and objects (see sim/common/sim.h) to what a GPU forgives only by luck. A cubin must come with
// its PTX: from the NVRTC beside this driver, or from ptxas with -lineinfo.
//
//   SIM_CUDA_DEVICES       how many GPUs there are: 2
//   SIM_CUDA_ARCHITECTURE  of every GPU, as in 75; else they alternate between 80 and 90
//   SIM_CUDA_VERSION       of the driver: 13000
//   SIM_CUDA_MEMORY        the bytes of each GPU: 4 GiB
//   SIM_CUDA_PEERS         whether GPUs can access each other: 1
//   SIM_CUDA_SIGNED_TIME   whether the time between events can be negative, or stops at 0: 1
//   SIM_CUDA_INIT_RESULT   what cuInit gives: 0
//   SIM_DEADLOCK_MS        how long a wait may see no progress: 100000
#pragma once

#include <stdint.h>

/// What is alive in all contexts.
struct sim_cuda_census {
    uint32_t streams, events, allocations, peer_links, graphs, modules;
    uint32_t graph_launches, graph_instantiations; // Ever.
};

struct sim_cuda_control {
    void (*expect_violations)(void);
    const char *(*take_violation)(void);
    /// Gives a GPU's context a sticky error, as a fault in queued work would.
    void (*inject_error)(int device, int result);
    /// Moves every GPU's clock ahead.
    void (*advance_clock)(uint64_t ns);
    /// Shuts the driver down, as happens at exit.
    void (*shut_down)(void);
    struct sim_cuda_census (*census)(void);
};

/// Weak, so that one test program runs on this driver and on the real one, where this is NULL.
__attribute__((weak, visibility("default"))) const struct sim_cuda_control *sim_cuda_control(void);
