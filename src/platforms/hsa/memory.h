// Device memory comes from the GPU's coarse-grained pool. Pinned and unified memory both come from
// the host's fine-grained one, which every GPU uses in place and at the host's addresses.
#pragma once

#include "platforms/hsa/device.h"

anydsl_status_t rocr_alloc(void *handle, struct memory *memory);
void rocr_free(void *device, const struct memory *memory);
bool rocr_reaches(void *device, void *peer);
anydsl_status_t rocr_share(void *handle, void *peer, const struct memory *memory);
anydsl_status_t rocr_device_pointer(void *handle, void *host_pointer, void **pointer);

/// Allocates from a pool of the host, for all GPUs to use.
anydsl_status_t rocr_alloc_shared(hsa_amd_memory_pool_t pool, size_t size, void **pointer);

/// Keeps the memory if the device is lost, since its other queues may still be running.
void rocr_free_unless_lost(const struct rocr_device *device, void *pointer);

/// One end of a copy, as the host and the copy engines see it.
struct rocr_address {
    char *on_host;     // NULL where the host cannot touch it.
    char *on_gpu;      // NULL where the copy engines cannot: pageable memory.
    hsa_agent_t owner; // The CPU, or the GPU that holds it.
    bool is_mapped;    // Virtual memory that the user mapped. We cannot give other GPUs access.
};

/// Finds `size` bytes at `region`, for a copy that `device` makes.
anydsl_status_t rocr_locate(struct rocr_device *device, const struct region *region, size_t size,
                            struct rocr_address *address);

/// Gives `agent` access to the allocation around `pointer`, and takes it from nobody.
anydsl_status_t rocr_grant(hsa_agent_t agent, const void *pointer);
