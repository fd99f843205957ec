// A strict stand-in for libhsa-runtime64.so.1, and how tests steer it. It reads the real packet
// ring and real code objects. It runs a kernel's LLVM IR on the host, so it needs the code objects
// of the `clang` beside this file, which carry that IR. These are read by hsa_init:
//
//   SIM_HSA_AGENTS      the agents in order; "cpu,gfx906,gfx1030" by default. Also "dsp";
//                       "bare-cpu", which has no memory; and "gfx902", a GPU without a pool.
//   SIM_HSA_PEERS       0 if GPUs can never reach each other's memory
//   SIM_HSA_QUEUES      how many queues a GPU has (8)
//   SIM_HSA_PACKETS     the largest ring (64)
//   SIM_HSA_INTERRUPTS  how many signals can interrupt (4096)
//   SIM_HSA_STALL_MS    how long a reserved slot may stay empty before a later one (60000)
#pragma once

#include "platforms/simulators/common/sim.h"

#pragma GCC visibility push(default)

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

/// While held, no packet and no copy starts.
void sim_hsa_hold(bool held);

/// Lets `successes` calls of the function through, and fails the one after them.
void sim_hsa_fail_call(const char *function, uint32_t successes, hsa_status_t result);

enum sim_hsa_fault {
    SIM_HSA_NO_FAULT,
    SIM_HSA_QUEUE_ERROR,   // The next kernel kills its queue.
    SIM_HSA_GPU_RESET,     // The next kernel kills its GPU.
    SIM_HSA_COPY_ERROR,    // The next copy leaves its signal negative.
    SIM_HSA_RESET_IN_COPY, // The next copy kills the GPU that makes it.
};
void sim_hsa_inject(enum sim_hsa_fault fault);

struct sim_hsa_census {
    uint64_t signals, interrupting_signals, queues, allocations, readers, executables; // Alive.
    uint64_t copies, waiting_barriers;                                                 // So far.
    hsa_kernel_dispatch_packet_t latest_dispatch;
};
struct sim_hsa_census sim_hsa_census(void);

#pragma GCC visibility pop
