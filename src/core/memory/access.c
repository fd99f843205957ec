#include "core/memory/access.h"

bool location_is_host_visible(const struct location *location)
{
    return !location->allocation || location->device->platform->uses_host_memory ||
           location->kind != MEMORY_DEVICE;
}

anydsl_status_t location_check_use(const struct location *location, const struct device *device)
{
    const struct device *owner = location->device;
    if (owner == device ||
        (device->platform->uses_host_memory && location_is_host_visible(location)))
        return ANYDSL_OK;
    if (device->platform->foreign_pointers && (!owner || owner->platform == device->platform))
        return ANYDSL_OK;
    if (!owner)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "pointer %p is not a buffer of device %d: it is unknown, released or a host "
                    "pointer",
                    location->pointer, device->id);
    if (owner->platform->uses_host_memory)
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
