// Pools, in an order drawn from the seed, and who may touch their memory.
#include "base/numbers.h"
#include "platforms/simulators/hsa/rocr.h"

#include <stdlib.h>

enum {
    MAX_POOLS = 4 * MAX_AGENTS,
    KERNARG = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
    FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
    COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
};
#define POOL_BYTES (2 * GIB)

// A block's `owner` is its pool.
static struct pool {
    const struct agent *agent;
    hsa_amd_segment_t segment;
    uint32_t flags;
    bool allocates;
    size_t size, used;
} pools[MAX_POOLS];
static uint32_t pool_count;

// ---- Pools --------------------------------------------------------------------------------------

void add_pools(struct agent *agent, bool has_memory)
{
    uint32_t first = pool_count;
    const hsa_amd_segment_t global = HSA_AMD_SEGMENT_GLOBAL;
    if (agent->type == HSA_DEVICE_TYPE_GPU)
        pools[pool_count++] = (struct pool){agent, HSA_AMD_SEGMENT_GROUP, 0, false, LDS_BYTES, 0};
    if (has_memory) {
        // A GPU's second coarse pool is a decoy: it is the larger, but refuses to allocate.
        bool is_cpu = agent->type == HSA_DEVICE_TYPE_CPU;
        pools[pool_count++] = (struct pool){agent, global, COARSE, true, POOL_BYTES, 0};
        pools[pool_count++] = (struct pool){agent, global, FINE, true, POOL_BYTES, 0};
        pools[pool_count++] =
            is_cpu ? (struct pool){agent, global, FINE | KERNARG, true, POOL_BYTES, 0}
                   : (struct pool){agent, global, COARSE, false, 2 * POOL_BYTES, 0};
    }
    for (uint32_t i = first; i < pool_count; i++) {
        struct pool *other = &pools[first + sim_random() % (i - first + 1)];
        struct pool moved = pools[i];
        pools[i] = *other;
        *other = moved;
    }
}

static struct pool *pool_from(hsa_amd_memory_pool_t handle)
{
    if (handle.handle - 1 < pool_count)
        return &pools[handle.handle - 1];
    sim_violation("handle", "%#lx is no memory pool", handle.handle);
    return NULL;
}

hsa_status_t
hsa_amd_agent_iterate_memory_pools(hsa_agent_t handle,
                                   hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data)
{
    ENTER_OR_FAIL();
    const struct agent *agent = agent_from(handle);
    if (!agent || agent->type == HSA_DEVICE_TYPE_DSP)
        return HSA_STATUS_ERROR_INVALID_AGENT;
    hsa_status_t result = HSA_STATUS_SUCCESS;
    sim_unlock();
    for (uint32_t i = 0; i < pool_count && result == HSA_STATUS_SUCCESS; i++) {
        if (pools[i].agent == agent)
            result = visit((hsa_amd_memory_pool_t){i + 1}, data);
    }
    sim_lock();
    return result;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle,
                                          hsa_amd_memory_pool_info_t attribute, void *value)
{
    ENTER_OR_FAIL();
    const struct pool *pool = pool_from(handle);
    if (!pool)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return ANSWER(hsa_amd_segment_t, pool->segment);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return ANSWER(size_t, pool->size);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
        return ANSWER(bool, pool->allocates);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
        return ANSWER(uint32_t, pool->segment == HSA_AMD_SEGMENT_GLOBAL ? pool->flags : UINT32_MAX);
    default:
        return REFUSE("unimplemented", "pool attribute %d", attribute);
    }
}

static hsa_amd_memory_pool_access_t access_to(const struct pool *pool, const struct agent *agent)
{
    if (pool->agent == agent)
        return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
    if (pool->agent->type == HSA_DEVICE_TYPE_CPU ||
        (agent->type == HSA_DEVICE_TYPE_GPU && sim_setting("SIM_HSA_PEERS", 1)))
        return HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
    return HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t who, hsa_amd_memory_pool_t where,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value)
{
    ENTER_OR_FAIL();
    const struct agent *agent = agent_from(who);
    const struct pool *pool = pool_from(where);
    if (!agent || !pool)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (attribute != HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
        return REFUSE("unimplemented", "attribute %d of an agent and a pool", attribute);
    return ANSWER(hsa_amd_memory_pool_access_t, access_to(pool, agent));
}

// ---- Blocks -------------------------------------------------------------------------------------

// Tells our blocks from the other simulator's.
enum { OUR_TAG = 0x485341 };

static struct sim_block *our_block(const void *address)
{
    struct sim_block *block = sim_block_find((uintptr_t)address);
    return block && block->tag == OUR_TAG ? block : NULL;
}

struct sim_block *accessible_block(const struct agent *agent, const void *address, size_t size)
{
    struct sim_block *block = our_block(address);
    bool holds = block && size <= block->size - ((uintptr_t)address - block->address);
    return holds && (block->agents & agent_bit(agent)) ? block : NULL;
}

const struct agent *block_owner(const struct sim_block *block)
{
    return ((const struct pool *)block->owner)->agent;
}

bool is_kernarg_block(const struct sim_block *block)
{
    return ((const struct pool *)block->owner)->flags & KERNARG;
}

static struct sim_block *create_block(struct pool *pool, size_t size)
{
    const bool on_gpu = pool->agent->type == HSA_DEVICE_TYPE_GPU;
    struct sim_block *block = sim_block_create(on_gpu ? SIM_DEVICE_MEMORY : SIM_HOST_MEMORY, size);
    if (block) {
        block->agents = agent_bit(pool->agent);
        block->owner = pool;
        block->tag = OUR_TAG;
    }
    return block;
}

struct sim_block *code_block_create(const struct agent *gpu, size_t size)
{
    struct pool *best = NULL;
    for (struct pool *pool = pools; pool < pools + pool_count; pool++) {
        const bool is_fallback = !best && pool->agent->type == HSA_DEVICE_TYPE_CPU;
        if (pool->allocates && pool->flags == COARSE && (pool->agent == gpu || is_fallback))
            best = pool;
    }
    struct sim_block *block = best && size <= best->size ? create_block(best, size) : NULL;
    if (block)
        block->agents |= agent_bit(gpu);
    return block;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t handle, size_t size, uint32_t flags,
                                          void **pointer)
{
    ENTER_OR_FAIL();
    struct pool *pool = pool_from(handle);
    if (!pool || !pool->allocates || size == 0 || flags != 0)
        return REFUSE("pool", "%zu bytes with flags %u cannot come from that pool", size, flags);
    if (size > pool->size)
        return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    struct sim_block *block = size <= pool->size - pool->used ? create_block(pool, size) : NULL;
    if (!block)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    pool->used += size;
    census.allocations++;
    *pointer = (void *)block->address;
    return HSA_STATUS_SUCCESS;
}

// Unlike cuMemFree, this waits for nothing.
hsa_status_t hsa_amd_memory_pool_free(void *pointer)
{
    ENTER_OR_FAIL();
    struct sim_block *block = our_block(pointer);
    if (!block || block->address != (uintptr_t)pointer)
        return REFUSE("handle", "%p is no allocation", pointer);
    ((struct pool *)block->owner)->used -= block->size;
    census.allocations--;
    sim_block_destroy(block);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *handles,
                                         const uint32_t *flags, const void *pointer)
{
    ENTER_OR_FAIL();
    struct sim_block *block = our_block(pointer);
    if (count == 0 || flags || !block || block->address != (uintptr_t)pointer)
        return REFUSE("access", "access is given to nobody, or to no allocation at %p", pointer);
    uint64_t allowed = agent_bit(block_owner(block));
    for (uint32_t i = 0; i < count; i++) {
        const struct agent *agent = agent_from(handles[i]);
        if (!agent || access_to(block->owner, agent) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
            return REFUSE("access", "an agent can never reach %p", pointer);
        allowed |= agent_bit(agent);
    }
    block->agents = allowed;
    return HSA_STATUS_SUCCESS;
}

// These GPUs have no shared virtual memory.
hsa_status_t hsa_amd_svm_attributes_get(void *pointer, size_t size,
                                        hsa_amd_svm_attribute_pair_t *attributes, size_t count)
{
    (void)pointer, (void)size, (void)attributes, (void)count;
    ENTER();
    return HSA_STATUS_ERROR;
}

hsa_status_t hsa_amd_pointer_info(const void *pointer, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *count, hsa_agent_t **handles)
{
    ENTER_OR_FAIL();
    if (!pointer)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (info->size != sizeof *info)
        return REFUSE("pointer-info", "the size field is %u", info->size);
    const struct sim_block *block = our_block(pointer);
    *info = (hsa_amd_pointer_info_t){.size = sizeof *info, .type = HSA_EXT_POINTER_TYPE_UNKNOWN};
    if (!block)
        return HSA_STATUS_SUCCESS;

    // As in ROCr, device memory has a host address that the host cannot use.
    info->type = HSA_EXT_POINTER_TYPE_HSA;
    info->agentBaseAddress = (void *)block->address;
    info->hostBaseAddress = (void *)block->address;
    info->sizeInBytes = block->size;
    info->agentOwner = agent_handle(block_owner(block));
    if (!allocate || !count || !handles)
        return HSA_STATUS_SUCCESS;
    *handles = allocate(agent_count * sizeof **handles);
    if (!*handles)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *count = 0;
    for (uint32_t i = 0; i < agent_count; i++) {
        if (agents[i].type == HSA_DEVICE_TYPE_GPU && (block->agents & agent_bit(&agents[i])))
            (*handles)[(*count)++] = agent_handle(&agents[i]);
    }
    return HSA_STATUS_SUCCESS;
}
