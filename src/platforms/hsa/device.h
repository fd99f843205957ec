// Agents and their memory pools. Every agent has an index, as in AnyDSL, but only GPUs take work.
#pragma once

#include "platforms/hsa/driver.h"
#include "platforms/platform.h"

/// Allocatable pools of one agent, by what they are for. The handle of a missing one is 0.
struct rocr_pools {
    hsa_amd_memory_pool_t coarse, fine, kernarg;
    size_t coarse_bytes, group_bytes;
};

/// Does not change after `rocr_probe`, but for the last two fields, which are private to this file.
struct rocr_device {
    hsa_agent_t agent;
    uint32_t index;
    hsa_device_type_t type;
    bool runs_kernels;
    struct rocr_pools pools;
    char target[64];

    atomic_bool is_open;
    _Atomic(struct failure *) loss; // Set once, when the device stops working.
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
anydsl_status_t rocr_count_units(uint32_t index, struct units *units);
anydsl_status_t rocr_open(uint32_t index, void **out);

/// NULL for an agent without an index.
struct rocr_device *rocr_device_of(hsa_agent_t agent);

/// Whether `agent` has access to the memory of `pool`, or can be given it.
bool rocr_can_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool);

/// Gives up on a device, with this thread's message as the reason unless it already has one.
void rocr_device_lose(struct rocr_device *device);

static inline bool rocr_device_is_lost(const struct rocr_device *device)
{
    return device->loss != NULL;
}

/// `ANYDSL_DEVICE_LOST` with the reason, if the device is lost.
static inline anydsl_status_t rocr_device_status(const struct rocr_device *device)
{
    return rocr_device_is_lost(device) ? failure_raise(device->loss) : ANYDSL_OK;
}
