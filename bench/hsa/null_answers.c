// The few answers that the runtime needs of the ROCr that does nothing. Both indices of its queue
// stay 0, so the ring is never full.
#include <hsa/hsa_ext_amd.h>
#include <stdlib.h>
#include <string.h>

enum { CPU = 1, GPU = 2, EVERY_LIMIT = 1024, RING_PACKETS = 64, PAGE_BYTES = 4096 };

#define ANSWER(type, answer) (*(type *)value = (answer), HSA_STATUS_SUCCESS)

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value)
{
    return attribute == HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY ? ANSWER(uint64_t, 1)
                                                            : HSA_STATUS_ERROR;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data)
{
    visit((hsa_agent_t){CPU}, data);
    return visit((hsa_agent_t){GPU}, data);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
    switch (attribute) {
    case HSA_AGENT_INFO_NAME:
        memcpy(value, "gfx906", sizeof "gfx906");
        return HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_DEVICE:
        return ANSWER(hsa_device_type_t,
                      agent.handle == GPU ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_FEATURE:
        return ANSWER(hsa_agent_feature_t, HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        memcpy(value, (uint16_t[]){EVERY_LIMIT, EVERY_LIMIT, EVERY_LIMIT}, 3 * sizeof(uint16_t));
        return HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
        return ANSWER(uint32_t, EVERY_LIMIT);
    case HSA_AGENT_INFO_GRID_MAX_DIM:
        return ANSWER(hsa_dim3_t, ((hsa_dim3_t){EVERY_LIMIT, EVERY_LIMIT, EVERY_LIMIT}));
    default:
        return HSA_STATUS_SUCCESS;
    }
}

hsa_status_t
hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                   hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data)
{
    return visit((hsa_amd_memory_pool_t){agent.handle}, data);
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value)
{
    (void)pool;
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return ANSWER(hsa_amd_segment_t, HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
        return ANSWER(bool, true);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
        return ANSWER(uint32_t, UINT32_MAX);
    default:
        return ANSWER(size_t, UINT32_MAX);
    }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value)
{
    (void)agent, (void)pool, (void)attribute;
    return ANSWER(hsa_amd_memory_pool_access_t, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void **pointer)
{
    (void)pool, (void)flags;
    return posix_memalign(pointer, PAGE_BYTES, size) == 0 ? HSA_STATUS_SUCCESS
                                                          : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_hint, uint32_t group_hint, hsa_queue_t **value)
{
    (void)agent, (void)size, (void)type, (void)on_error, (void)data;
    (void)private_hint, (void)group_hint;
    static hsa_kernel_dispatch_packet_t ring[RING_PACKETS];
    static hsa_queue_t queue = {.base_address = ring, .size = RING_PACKETS};
    return ANSWER(hsa_queue_t *, &queue);
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
    (void)symbol;
    return attribute == HSA_EXECUTABLE_SYMBOL_INFO_TYPE
               ? ANSWER(hsa_symbol_kind_t, HSA_SYMBOL_KIND_KERNEL)
               : HSA_STATUS_SUCCESS;
}
