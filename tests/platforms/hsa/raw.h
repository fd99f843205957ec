// ROCr's own interface, for tests that play another library or that break the simulator's rules.
#pragma once

#include "platforms/simulators/hsa/control.h"
#include "support/harness.h"

#define assert_hsa(call) ck_assert_int_eq(call, HSA_STATUS_SUCCESS)

/// The default agents, once `raw_start` has run.
extern hsa_agent_t cpu, gpu, other_gpu;
void raw_start(void);

enum {
    KERNARG_POOL =
        HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
    FINE_POOL = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
    COARSE_POOL = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    RAW_BYTES = 4096,
};
hsa_amd_memory_pool_t raw_pool(hsa_agent_t agent, uint32_t flags);

/// `RAW_BYTES` of the owner's pool. `raw_shared` takes the host's, and lets `gpu` reach it.
void *raw_alloc(hsa_agent_t owner, uint32_t flags);
void *raw_shared(uint32_t flags);

/// A signal at 1.
hsa_signal_t raw_signal(void);

/// Waits until the signal leaves 1, and gives its value.
hsa_signal_value_t raw_wait(hsa_signal_t signal);

/// A queue of 64 packets, with neither an error callback nor profiling.
hsa_queue_t *raw_queue(hsa_agent_t agent, hsa_queue_type32_t type);

union raw_packet {
    uint32_t first_word;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
};

uint16_t raw_header(hsa_packet_type_t type);
union raw_packet raw_barrier(hsa_signal_t awaited, hsa_signal_t completion);

/// Fills the next slot without looking for room, and gives its index. `raw_submit` also rings.
uint64_t raw_write(hsa_queue_t *queue, union raw_packet packet);
void raw_submit(hsa_queue_t *queue, union raw_packet packet);

/// Waits for all that is on the queue, and gives the signal that it used.
hsa_signal_t raw_finish(hsa_queue_t *queue);
