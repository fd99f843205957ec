#include "platforms/cuda/device.h"

#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_MAJOR_WITH_ITS = 7 }; // Independent thread scheduling came with Volta.

anydsl_status_t cuda_probe(uint32_t *count)
{
    TRY(cuda_driver_start());
    int devices = 0;
    TRY(CU(DeviceGetCount, &devices));
    if (devices <= 0)
        return fail(ANYDSL_NO_DEVICE, "the CUDA driver finds no GPU");
    *count = (uint32_t)min_u64((uint64_t)devices, MAX_DEVICES_PER_PLATFORM);
    return ANYDSL_OK;
}

static anydsl_status_t get_attribute(CUdevice device, CUdevice_attribute attribute, uint32_t *value)
{
    int number = 0;
    TRY(CU(DeviceGetAttribute, &number, attribute, device));
    *value = (uint32_t)number;
    return ANYDSL_OK;
}

/// What a kernel can have on request, which on some GPUs is more than it gets unasked.
static anydsl_status_t get_shared_limit(CUdevice device, uint32_t *bytes)
{
    uint32_t usual = 0;
    uint32_t on_request = 0;
    TRY(get_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &usual));
    TRY(get_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &on_request));
    *bytes = (uint32_t)max_u64(usual, on_request);
    return ANYDSL_OK;
}

anydsl_status_t cuda_describe(uint32_t index, struct device_info *info)
{
    CUdevice device = 0;
    size_t memory_bytes = 0;
    TRY(CU(DeviceGet, &device, (int)index));
    TRY(CU(DeviceGetName, info->name, (int)sizeof info->name - 1, device));
    TRY(CU(DeviceTotalMem, &memory_bytes, device));
    TRY(get_shared_limit(device, &info->max_shared_bytes));

    uint32_t major = 0;
    uint32_t minor = 0;
    uint32_t managed = 0;
    const struct {
        CUdevice_attribute attribute;
        uint32_t *value;
    } queries[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, &managed},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_block_items},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &info->max_block[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &info->max_block[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &info->max_block[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &info->max_blocks[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &info->max_blocks[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &info->max_blocks[2]},
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        TRY(get_attribute(device, queries[i].attribute, queries[i].value));

    info->memory_bytes = memory_bytes;
    info->features = FEATURE_FP64 | (managed ? FEATURE_UNIFIED : 0) |
                     (major >= FIRST_MAJOR_WITH_ITS ? FEATURE_ITS : 0);
    snprintf(info->target, sizeof info->target, "sm_%u%u", major, minor);
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", cuda_driver_major(),
             cuda_driver_minor());
    return ANYDSL_OK;
}

anydsl_status_t cuda_count_units(uint32_t index, struct units *units)
{
    CUdevice device = 0;
    TRY(CU(DeviceGet, &device, (int)index));
    TRY(get_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &units->nodes));
    return get_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
                         &units->threads_per_node);
}

anydsl_status_t cuda_open(uint32_t index, void **out)
{
    CUdevice handle = 0;
    uint32_t max_shared_bytes = 0;
    TRY(CU(DeviceGet, &handle, (int)index));
    TRY(get_shared_limit(handle, &max_shared_bytes));
    struct cuda_device *device = malloc(sizeof *device);
    if (!device)
        return fail_memory();
    *device = (struct cuda_device){
        .handle = handle, .index = index, .max_shared_bytes = max_shared_bytes};
    // Never released: at exit the driver may be gone, and other libraries may still need it.
    const anydsl_status_t status =
        CAPTURE_SAFE(CU(DevicePrimaryCtxRetain, &device->context, handle));
    if (status == ANYDSL_OK)
        *out = device;
    else
        free(device);
    return status;
}

/// Leaves `possible` at 0 where the hardware has no such access.
static anydsl_status_t enable_peer(const struct cuda_device *device, const struct cuda_device *peer,
                                   int *possible)
{
    TRY(CU(DeviceCanAccessPeer, possible, device->handle, peer->handle));
    if (!*possible)
        return ANYDSL_OK;
    TRY(cuda_enter(device));
    CUresult result = CAPTURE_SAFE(cu.CtxEnablePeerAccess(peer->context, 0));
    return cuda_leave(result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
                          ? ANYDSL_OK
                          : cuda_check(result, "cuCtxEnablePeerAccess"));
}

bool cuda_reaches(void *handle, void *other)
{
    // The driver copies between any two GPUs. Peer access only spares it the way through the host,
    // so it does not matter if that is refused.
    struct cuda_device *device = handle;
    const struct cuda_device *peer = other;
    int possible = 0;
    if (device != peer && !atomic_exchange(&device->tried_peer[peer->index], true))
        enable_peer(device, peer, &possible);
    return true;
}

anydsl_status_t cuda_share(void *handle, void *other, const struct memory *memory)
{
    struct cuda_device *device = handle;
    const struct cuda_device *owner = other;
    if (memory->kind != MEMORY_DEVICE || device->accesses_peer[owner->index])
        return ANYDSL_OK;
    int possible = 0;
    TRY(enable_peer(device, owner, &possible));
    if (!possible)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "buffer %p is on the CUDA device of index %u, which this one cannot reach",
                    memory->pointer, owner->index);
    device->accesses_peer[owner->index] = true;
    return ANYDSL_OK;
}

anydsl_status_t cuda_flush_printed(const struct cuda_device *device, anydsl_status_t status)
{
    if (device->prints)
        fflush(stdout);
    return status;
}
