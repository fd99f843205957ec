// What a user's pointer points into, and who may use it.
#include "core/device/device.h"
#include "core/memory/block.h"
#include "core/memory/memory.h"

anydsl_status_t location_find(const void *pointer, struct location *location)
{
    *location = (struct location){.pointer = pointer};
    leaf_lock(&memory_lock);
    struct block *block = block_find(pointer);
    location->block = block;
    location->epoch_source = block ? &block->birth : &memory_epoch;
    location->epoch = *location->epoch_source;
    if (block) {
        location->device = block->device;
        location->memory = &block->memory;
        location->offset = (uintptr_t)pointer - (uintptr_t)block->memory.pointer;
        location->size = block->size;
        location->kind = block->memory.kind;
        location->copy_as_host = block->memory.copy_as_host;
    }
    leaf_unlock(&memory_lock);
    if (block && location->epoch == 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p was released", pointer);
    if (block && location->device->inherited)
        return fail(ANYDSL_NO_DEVICE, "pointer %p was allocated on device %d before fork", pointer,
                    location->device->id);
    return ANYDSL_OK;
}

bool location_is_host_visible(const struct location *location)
{
    return !location->block || device_is_host(location->device) || location->kind != MEMORY_DEVICE;
}

anydsl_status_t location_check_use(const struct location *location, const struct device *device)
{
    const struct device *owner = location->device;
    if (owner == device || (device_is_host(device) && location_is_host_visible(location)))
        return ANYDSL_OK;
    if (device->platform->foreign_pointers && (!owner || owner->platform == device->platform))
        return ANYDSL_OK;
    if (!owner)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "pointer %p is not a buffer of device %d: it is unknown, released or a host "
                    "pointer",
                    location->pointer, device->id);
    if (device_is_host(owner))
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p is host memory, not a buffer of device %d",
                    location->pointer, device->id);
    return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p is a buffer of device %d, not of device %d",
                location->pointer, owner->id, device->id);
}

anydsl_status_t location_admit(const struct location *location, const struct device *device)
{
    const struct device *owner = location->device;
    if (owner == device)
        return ANYDSL_OK;
    TRY(location_check_use(location, device));
    if (!owner || !device->platform->share)
        return ANYDSL_OK;
    return device->platform->share(device->native, owner->native, location->memory);
}
