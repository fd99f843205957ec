// Agents and their memory pools. Every agent has an index, as in AnyDSL, but only GPUs take work.
#pragma once

#include "platforms/hsa/driver.h"
#include "platforms/platform.h"

#include <pthread.h>

/// Allocatable pools of one agent, by what they are for. The handle of a missing one is 0.
struct rocr_pools {
    hsa_amd_memory_pool_t coarse, fine, kernarg;
    size_t coarse_bytes, group_bytes;
};

struct rocr_device {
    hsa_agent_t agent;
    hsa_device_type_t type;
    bool runs_kernels;
    struct rocr_pools pools;
    char target[64];
    atomic_bool is_open;

    _Atomic(struct failure *) loss; // Set once, when the device stops working.
    atomic_uint host_copies;        // Calls of memcpy under way for its queues.

    pthread_mutex_t rings_lock;        // For adding to `rings`, and for their users.
    _Atomic(struct rocr_ring *) rings; // Only ever grows, so it is read without the lock.

    pthread_mutex_t signals_lock;
    struct rocr_signal *spare_signals[2]; // By whether they interrupt.
    uint32_t interrupting_signals;        // Spare or not.

    // Waiting for a queue must work when no signal can be had, or its work would go on unseen.
    pthread_mutex_t reserve_lock;
    struct rocr_signal *reserve;
};

/// Does not change after `rocr_probe`.
struct rocr_system {
    struct rocr_device *devices;
    uint32_t device_count;
    hsa_agent_t gpus[MAX_DEVICES_PER_PLATFORM]; // Those that run kernels.
    uint32_t gpu_count;
    hsa_agent_t cpu; // The owner of these two pools.
    hsa_amd_memory_pool_t host_pool, kernarg_pool;
    uint64_t ticks_per_s;
};

extern struct rocr_system rocr_system;

anydsl_status_t rocr_probe(uint32_t *count);
anydsl_status_t rocr_describe(uint32_t index, struct device_info *info);
anydsl_status_t rocr_open(uint32_t index, void **device);

/// NULL for an agent without an index.
struct rocr_device *rocr_device_of(hsa_agent_t agent);

/// Whether `agent` has access to the memory of `pool`, or can be given it.
bool rocr_can_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool);

/// Gives up on a device, with this thread's message as the reason unless it already has one.
void rocr_device_lose(struct rocr_device *device);

/// `ANYDSL_DEVICE_LOST` with the reason, once no thread of ours touches the user's memory.
__attribute__((cold)) anydsl_status_t rocr_device_raise_loss(struct rocr_device *device);

static inline anydsl_status_t rocr_device_status(struct rocr_device *device)
{
    return atomic_load(&device->loss) ? rocr_device_raise_loss(device) : ANYDSL_OK;
}
