#include "platforms/hsa/memory.h"

#include "os/mutex.h"

#include <stdlib.h>

// ---- Allocation ---------------------------------------------------------------------------------

anydsl_status_t rocr_alloc_shared(hsa_amd_memory_pool_t pool, size_t size, void **pointer)
{
    TRY(ROCR(amd_memory_pool_allocate, pool, size, 0, pointer));
    anydsl_status_t status =
        ROCR(amd_agents_allow_access, rocr_system.gpu_count, rocr_system.gpus, NULL, *pointer);
    if (status != ANYDSL_OK)
        rocr.amd_memory_pool_free(*pointer);
    return status;
}

// Some integrated GPUs have no pool of their own.
static bool is_on_gpu(const struct rocr_device *device, const struct memory *memory)
{
    return memory->kind == MEMORY_DEVICE && device->pools.coarse.handle;
}

anydsl_status_t rocr_alloc(void *handle, struct memory *memory)
{
    struct rocr_device *device = handle;
    TRY(rocr_device_status(device));
    if (is_on_gpu(device, memory))
        return ROCR(amd_memory_pool_allocate, device->pools.coarse, memory->size, 0,
                    &memory->pointer);
    return rocr_alloc_shared(rocr_system.host_pool, memory->size, &memory->pointer);
}

void rocr_free_unless_lost(const struct rocr_device *device, void *pointer)
{
    if (!rocr_device_is_lost(device))
        rocr.amd_memory_pool_free(pointer);
}

void rocr_free(void *device, const struct memory *memory)
{
    rocr_free_unless_lost(device, memory->pointer);
}

// ---- Access -------------------------------------------------------------------------------------

static bool can_access_memory_of(const struct rocr_device *device, const struct rocr_device *owner)
{
    return !owner->pools.coarse.handle || rocr_can_access(device->agent, owner->pools.coarse);
}

// ROCr may give a copy to the engines of either GPU.
bool rocr_reaches(void *device, void *peer)
{
    return can_access_memory_of(device, peer) && can_access_memory_of(peer, device);
}

/// What ROCr knows of a pointer. The caller frees `agents`.
struct pointer_facts {
    hsa_amd_pointer_info_t info;
    hsa_agent_t *agents; // Those with access.
    uint32_t agent_count;
};

static anydsl_status_t inspect(const void *pointer, struct pointer_facts *facts)
{
    *facts = (struct pointer_facts){.info.size = sizeof facts->info};
    return ROCR(amd_pointer_info, pointer, &facts->info, malloc, &facts->agent_count,
                &facts->agents);
}

static bool has_access(const struct pointer_facts *facts, hsa_agent_t agent)
{
    for (uint32_t i = 0; i < facts->agent_count; i++) {
        if (facts->agents[i].handle == agent.handle)
            return true;
    }
    return facts->info.type != HSA_EXT_POINTER_TYPE_LOCKED &&
           facts->info.agentOwner.handle == agent.handle;
}

// ROCr replaces the list of agents with access, so those on it are named again.
static anydsl_status_t add_agent(struct pointer_facts *facts, hsa_agent_t agent)
{
    hsa_agent_t *agents = realloc(facts->agents, (facts->agent_count + 1) * sizeof agent);
    if (!agents)
        return fail_memory();
    facts->agents = agents;
    agents[facts->agent_count++] = agent;
    return ROCR(amd_agents_allow_access, facts->agent_count, agents, NULL,
                facts->info.agentBaseAddress);
}

anydsl_status_t rocr_grant(hsa_agent_t agent, const void *pointer)
{
    static struct mutex lock;
    mutex_lock(&lock);
    struct pointer_facts facts;
    anydsl_status_t status = inspect(pointer, &facts);
    if (status == ANYDSL_OK && !has_access(&facts, agent))
        status = add_agent(&facts, agent);
    mutex_unlock(&lock);
    free(facts.agents);
    return status;
}

anydsl_status_t rocr_share(void *handle, void *peer, const struct memory *memory)
{
    const struct rocr_device *device = handle;
    const struct rocr_device *owner = peer;
    if (!is_on_gpu(owner, memory))
        return ANYDSL_OK;
    if (!can_access_memory_of(device, owner))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "buffer %p is on the HSA device of index %u, which this one cannot reach",
                    memory->pointer, owner->index);
    return rocr_grant(device->agent, memory->pointer);
}

// ---- Finding memory -----------------------------------------------------------------------------

/// Memory whose owner ROCr cannot name counts as a GPU's.
static anydsl_status_t is_owned_by_gpu(const hsa_amd_pointer_info_t *info, bool *by_gpu)
{
    hsa_device_type_t type = HSA_DEVICE_TYPE_GPU;
    const hsa_status_t result = rocr.agent_get_info(info->agentOwner, HSA_AGENT_INFO_DEVICE, &type);
    *by_gpu = type != HSA_DEVICE_TYPE_CPU;
    return result == HSA_STATUS_ERROR_INVALID_AGENT ? ANYDSL_OK
                                                    : rocr_check("hsa_agent_get_info", result);
}

static char *byte_at(void *base, uintptr_t offset)
{
    return (char *)base + offset;
}

// Memory that another library locked has two addresses, and `pointer` may be either.
static anydsl_status_t locate_described(struct rocr_device *device,
                                        const struct pointer_facts *facts, const char *pointer,
                                        size_t size, struct rocr_address *address)
{
    const hsa_amd_pointer_info_t *info = &facts->info;
    bool is_locked = info->type == HSA_EXT_POINTER_TYPE_LOCKED;
    uintptr_t offset = (uintptr_t)pointer - (uintptr_t)info->agentBaseAddress;
    bool is_gpu_address = offset < info->sizeInBytes;
    if (!is_gpu_address)
        offset = (uintptr_t)pointer - (uintptr_t)info->hostBaseAddress;
    if (offset >= info->sizeInBytes || size > info->sizeInBytes - offset) {
        // A lock may cover just a part of some buffer, which is then pageable as a whole.
        if (is_locked && !is_gpu_address)
            return ANYDSL_OK;
        return fail(ANYDSL_INVALID_ARGUMENT, "%zu bytes at %p leave their allocation of %zu bytes",
                    size, (const void *)pointer, info->sizeInBytes);
    }

    bool on_gpu = false;
    if (!is_locked)
        TRY(is_owned_by_gpu(info, &on_gpu));
    if (on_gpu) {
        *address = (struct rocr_address){.on_gpu = byte_at(info->agentBaseAddress, offset),
                                         .owner = info->agentOwner.handle ? info->agentOwner
                                                                          : device->agent};
        return rocr_grant(device->agent, address->on_gpu);
    }
    address->on_host = byte_at(info->hostBaseAddress, offset);
    if (has_access(facts, device->agent))
        address->on_gpu = byte_at(info->agentBaseAddress, offset);
    return ANYDSL_OK;
}

/// Whether ROCr describes the memory. Its later types, for reserved and mapped addresses, stand for
/// what older versions call unknown.
static bool is_described(const hsa_amd_pointer_info_t *info)
{
    return info->type != HSA_EXT_POINTER_TYPE_UNKNOWN && info->type <= HSA_EXT_POINTER_TYPE_IPC;
}

enum mapping { NOT_MAPPED, MAPPED_FOR_OTHERS, MAPPED };

/// Whether the byte is in device memory that was mapped at a reserved address, as by
/// hipMallocAsync.
static anydsl_status_t find_mapping(hsa_agent_t agent, const char *byte, enum mapping *mapping)
{
    *mapping = NOT_MAPPED;
    if (!rocr.amd_vmem_get_access)
        return ANYDSL_OK;
    // ROCr counts the byte after a mapping as a part of it. Mappings are whole pages, so an odd
    // address is never that byte.
    void *odd = (void *)((uintptr_t)byte | 1);
    hsa_access_permission_t access = 0;
    const hsa_status_t result = rocr.amd_vmem_get_access(odd, &access, agent);
    if (result == HSA_STATUS_SUCCESS)
        *mapping = access ? MAPPED : MAPPED_FOR_OTHERS;
    return result == HSA_STATUS_ERROR_INVALID_ALLOCATION
               ? ANYDSL_OK
               : rocr_check("hsa_amd_vmem_get_access", result);
}

/// Whether the GPU reaches this byte of the process's own memory, at the same address. With shared
/// virtual memory (SVM), locks and hipMallocManaged work so. Without, the query fails.
static bool is_svm(hsa_agent_t agent, char *byte)
{
    hsa_amd_svm_attribute_pair_t query = {HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, agent.handle};
    return rocr.amd_svm_attributes_get(byte, 1, &query, 1) == HSA_STATUS_SUCCESS &&
           query.attribute != HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

// ROCr gives no bounds for such memory, so both ends are asked for.
static anydsl_status_t locate_undescribed(struct rocr_device *device, const struct region *region,
                                          size_t size, struct rocr_address *address)
{
    const hsa_agent_t agent =
        (region->device ? (struct rocr_device *)region->device : device)->agent;
    char *first = byte_at(region->base, region->offset);
    char *last = first + size - 1;
    enum mapping mapping = NOT_MAPPED;
    TRY(find_mapping(agent, first, &mapping));
    if (mapping == NOT_MAPPED) {
        // It is copied as pageable memory, since no query shows holes in a shared range.
        if (region->device && !(is_svm(agent, first) && is_svm(agent, last)))
            return fail(ANYDSL_INVALID_ARGUMENT, "%p is not memory of an HSA device for %zu bytes",
                        (void *)first, size);
        return ANYDSL_OK;
    }
    if (mapping == MAPPED)
        TRY(find_mapping(agent, last, &mapping));
    if (mapping != MAPPED)
        return fail(ANYDSL_INVALID_ARGUMENT, "%zu bytes at %p are not all mapped for this GPU",
                    size, (void *)first);
    *address = (struct rocr_address){.on_gpu = first, .owner = agent, .is_mapped = true};
    return ANYDSL_OK;
}

anydsl_status_t rocr_locate(struct rocr_device *device, const struct region *region, size_t size,
                            struct rocr_address *address)
{
    char *pointer = byte_at(region->base, region->offset);
    if (region->device && region->memory) {
        const struct rocr_device *owner = region->device;
        *address = is_on_gpu(owner, region->memory)
                       ? (struct rocr_address){.on_gpu = pointer, .owner = owner->agent}
                       : (struct rocr_address){
                             .on_host = pointer, .on_gpu = pointer, .owner = rocr_system.cpu};
        return ANYDSL_OK;
    }

    *address = (struct rocr_address){.on_host = pointer, .owner = rocr_system.cpu};
    struct pointer_facts facts;
    anydsl_status_t status = inspect(pointer, &facts);
    if (status == ANYDSL_OK)
        status = is_described(&facts.info)
                     ? locate_described(device, &facts, pointer, size, address)
                     : locate_undescribed(device, region, size, address);
    free(facts.agents);
    return status;
}

anydsl_status_t rocr_device_pointer(void *handle, void *host_pointer, void **pointer)
{
    struct rocr_device *device = handle;
    struct rocr_address address;
    TRY(rocr_locate(device, &(struct region){.base = host_pointer}, 1, &address));
    if (!address.on_gpu && is_svm(device->agent, address.on_host))
        address.on_gpu = address.on_host;
    if (!address.on_host || !address.on_gpu)
        return fail(ANYDSL_INVALID_ARGUMENT, "%p is not host memory that is pinned for this GPU",
                    host_pointer);
    *pointer = address.on_gpu;
    return ANYDSL_OK;
}
