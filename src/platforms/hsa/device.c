#include "platforms/hsa/device.h"

#include "base/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ROCr writes an agent's names into this many bytes, which a product's name may fill.
enum { AGENT_NAME_SIZE = 64 };

// HSA_AMD_GPU_HW_EXCEPTION_EVENT, which headers before ROCm 6 lack. It starts with the agent too.
enum { GPU_RESET_EVENT = 1 };

struct rocr_system rocr_system;

// ---- Discovery ----------------------------------------------------------------------------------

#define HSA_TRY(call)                                                                              \
    do {                                                                                           \
        hsa_status_t try_result = (call);                                                          \
        if (try_result != HSA_STATUS_SUCCESS)                                                      \
            return try_result;                                                                     \
    } while (0)

static hsa_status_t add_pool(hsa_amd_memory_pool_t pool, void *data)
{
    struct rocr_pools *pools = data;
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_PRIVATE;
    size_t size = 0;
    HSA_TRY(rocr.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
    HSA_TRY(rocr.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
    if (segment == HSA_AMD_SEGMENT_GROUP)
        pools->group_bytes = size;
    if (segment != HSA_AMD_SEGMENT_GLOBAL)
        return HSA_STATUS_SUCCESS;

    bool allocates = false;
    uint32_t flags = 0;
    HSA_TRY(rocr.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED,
                                          &allocates));
    HSA_TRY(rocr.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    if (!allocates)
        return HSA_STATUS_SUCCESS;

    bool is_kernarg = flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
    if (is_kernarg)
        pools->kernarg = pool;
    // GPUs do not cache the kernarg pool, so it holds data only where no other pool can.
    if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) &&
        !(is_kernarg && pools->fine.handle))
        pools->fine = pool;
    if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED) && size > pools->coarse_bytes) {
        pools->coarse = pool;
        pools->coarse_bytes = size;
    }
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_agent(hsa_agent_t agent, void *gpus_only)
{
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    hsa_agent_feature_t features = 0;
    struct rocr_pools pools = {0};
    HSA_TRY(rocr.agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    HSA_TRY(rocr.agent_get_info(agent, HSA_AGENT_INFO_FEATURE, &features));
    bool runs_kernels =
        type == HSA_DEVICE_TYPE_GPU && (features & HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    if (runs_kernels || type == HSA_DEVICE_TYPE_CPU)
        HSA_TRY(rocr.amd_agent_iterate_memory_pools(agent, add_pool, &pools));

    if (type == HSA_DEVICE_TYPE_CPU && !rocr_system.cpu.handle && pools.fine.handle &&
        pools.kernarg.handle) {
        rocr_system.cpu = agent;
        rocr_system.host_pool = pools.fine;
        rocr_system.kernarg_pool = pools.kernarg;
    }
    if ((*(bool *)gpus_only && !runs_kernels) ||
        rocr_system.device_count == MAX_DEVICES_PER_PLATFORM)
        return HSA_STATUS_SUCCESS;

    struct rocr_device *device = &rocr_system.devices[rocr_system.device_count];
    *device = (struct rocr_device){
        .agent = agent,
        .index = rocr_system.device_count++,
        .type = type,
        .runs_kernels = runs_kernels,
        .pools = pools,
    };
    char name[AGENT_NAME_SIZE] = "";
    HSA_TRY(rocr.agent_get_info(agent, HSA_AGENT_INFO_NAME, name));
    memcpy(device->target, name, sizeof device->target - 1);
    return HSA_STATUS_SUCCESS;
}

bool rocr_can_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool)
{
    hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    return rocr.amd_agent_memory_pool_get_info(agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,
                                               &access) == HSA_STATUS_SUCCESS &&
           access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

struct rocr_device *rocr_device_of(hsa_agent_t agent)
{
    for (uint32_t i = 0; i < rocr_system.device_count; i++) {
        if (rocr_system.devices[i].agent.handle == agent.handle)
            return &rocr_system.devices[i];
    }
    return NULL;
}

// ROCr aborts the process unless a handler accepts the event. Those of GPUs that only another
// library uses are left to that library.
static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *unused)
{
    (void)unused;
    bool is_fault = event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT;
    if (!is_fault && (int)event->event_type != GPU_RESET_EVENT)
        return HSA_STATUS_ERROR;
    struct rocr_device *device = rocr_device_of(event->memory_fault.agent);
    if (!device || !atomic_load(&device->is_open))
        return HSA_STATUS_ERROR;

    if (is_fault)
        error_set("the GPU had a memory fault at address 0x%" PRIx64 " (reason 0x%x)",
                  event->memory_fault.virtual_address, event->memory_fault.fault_reason_mask);
    else
        error_set("the GPU was reset");
    rocr_device_lose(device);
    return HSA_STATUS_SUCCESS;
}

anydsl_status_t rocr_probe(uint32_t *count)
{
    TRY(rocr_start());
    free(rocr_system.devices); // Of an attempt that ran out of memory.
    rocr_system = (struct rocr_system){0};
    TRY(ROCR(system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &rocr_system.ticks_per_s));
    if (rocr_system.ticks_per_s == 0)
        return fail(ANYDSL_DRIVER_ERROR, "ROCr reports a clock that does not tick");

    rocr_system.devices = calloc(MAX_DEVICES_PER_PLATFORM, sizeof *rocr_system.devices);
    if (!rocr_system.devices)
        return fail_memory();
    bool gpus_only = environment_flag("ANYDSL_HSA_GPUS_ONLY", false);
    TRY(ROCR(iterate_agents, add_agent, &gpus_only));
    if (!rocr_system.cpu.handle)
        return fail(ANYDSL_NO_DEVICE, "no CPU agent has fine-grained and kernarg memory pools");

    for (uint32_t i = 0; i < rocr_system.device_count; i++) {
        struct rocr_device *device = &rocr_system.devices[i];
        device->runs_kernels = device->runs_kernels &&
                               rocr_can_access(device->agent, rocr_system.host_pool) &&
                               rocr_can_access(device->agent, rocr_system.kernarg_pool);
        if (device->runs_kernels)
            rocr_system.gpus[rocr_system.gpu_count++] = device->agent;
    }
    if (rocr_system.gpu_count == 0)
        return fail(ANYDSL_NO_DEVICE, "ROCr finds no GPU that runs kernels");

    if (ROCR(amd_register_system_event_handler, on_system_event, NULL) != ANYDSL_OK)
        warn("memory faults of AMD GPUs are left to another library: %s", error_message());
    *count = rocr_system.device_count;
    return ANYDSL_OK;
}

// ---- Devices ------------------------------------------------------------------------------------

static void explain_unusable(const struct rocr_device *device, struct device_info *info)
{
    int gpu = (int)rocr_device_of(rocr_system.gpus[0])->index;
    snprintf(info->unusable, sizeof info->unusable,
             "HSA index %u is %s that runs no kernels; the first GPU has index %d (device id %d)",
             device->index, device->type == HSA_DEVICE_TYPE_CPU ? "a CPU agent" : "an agent", gpu,
             ANYDSL_DEVICE(ANYDSL_HSA, gpu));
}

static anydsl_status_t describe_limits(const struct rocr_device *device, struct device_info *info)
{
    uint16_t block[3] = {0};
    hsa_dim3_t grid = {0};
    TRY(ROCR(agent_get_info, device->agent, HSA_AGENT_INFO_WORKGROUP_MAX_DIM, block));
    TRY(ROCR(agent_get_info, device->agent, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE,
             &info->max_block_items));
    TRY(ROCR(agent_get_info, device->agent, HSA_AGENT_INFO_GRID_MAX_DIM, &grid));
    // The header speaks of work items, but ROCr's figures are HIP's limits on blocks. Its
    // HSA_AGENT_INFO_GRID_MAX_SIZE is a deprecated constant of 32 bits that GPUs run past. The
    // instruction set's limit, which replaces it, is all that 64 bits count, and core checks that.
    const uint32_t blocks[3] = {grid.x, grid.y, grid.z};
    for (int axis = 0; axis < 3; axis++) {
        info->max_block[axis] = block[axis];
        info->max_blocks[axis] = blocks[axis];
    }
    info->max_shared_bytes = (uint32_t)device->pools.group_bytes;
    info->memory_bytes = device->pools.coarse_bytes;
    if (!device->pools.coarse.handle) {
        size_t host_bytes = 0;
        TRY(ROCR(amd_memory_pool_get_info, rocr_system.host_pool, HSA_AMD_MEMORY_POOL_INFO_SIZE,
                 &host_bytes));
        info->memory_bytes = host_bytes;
    }
    return ANYDSL_OK;
}

anydsl_status_t rocr_count_units(uint32_t index, struct units *units)
{
    const hsa_agent_t agent = rocr_system.devices[index].agent;
    uint32_t waves = 0;
    uint32_t wave_items = 0;
    TRY(ROCR(agent_get_info, agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT,
             &units->nodes));
    TRY(ROCR(agent_get_info, agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, &waves));
    TRY(ROCR(agent_get_info, agent, HSA_AGENT_INFO_WAVEFRONT_SIZE, &wave_items));
    units->threads_per_node = waves * wave_items;
    return ANYDSL_OK;
}

anydsl_status_t rocr_describe(uint32_t index, struct device_info *info)
{
    const struct rocr_device *device = &rocr_system.devices[index];
    snprintf(info->name, sizeof info->name, "%s", device->target);
    if (!device->runs_kernels) {
        explain_unusable(device, info);
        return ANYDSL_OK;
    }

    char product[AGENT_NAME_SIZE] = "";
    TRY(ROCR(agent_get_info, device->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_PRODUCT_NAME,
             product));
    if (product[0])
        snprintf(info->name, sizeof info->name, "%.64s (%.32s)", product, device->target);
    snprintf(info->target, sizeof info->target, "%s", device->target);

    const char *version = NULL;
    if (ROCR(system_get_info, HSA_AMD_SYSTEM_INFO_BUILD_VERSION, &version) != ANYDSL_OK || !version)
        version = "of unknown version";
    snprintf(info->driver, sizeof info->driver, "ROCr %s", version);
    info->features = FEATURE_UNIFIED | FEATURE_FP64;
    return describe_limits(device, info);
}

anydsl_status_t rocr_open(uint32_t index, void **out)
{
    rocr_system.devices[index].is_open = true;
    *out = &rocr_system.devices[index];
    return ANYDSL_OK;
}

void rocr_device_lose(struct rocr_device *device)
{
    struct failure *none = NULL;
    struct failure *loss = failure_capture(ANYDSL_DEVICE_LOST);
    if (!atomic_compare_exchange_strong(&device->loss, &none, loss))
        failure_release(loss);
}
