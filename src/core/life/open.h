// From an id to its device or stream. The first use of a device puts it together.
#pragma once

#include "core/device/device.h"

/// Describes the device behind a device's or a stream's id, without opening it.
anydsl_status_t id_describe(int32_t id, const struct device_info **info);
anydsl_status_t id_count_units(int32_t id, struct units *units);

/// Gives a device from `device_create` the parts that it lacks. May be tried again.
anydsl_status_t device_add_parts(struct device *device);

/// The slow paths of the two below.
anydsl_status_t device_open(int32_t id, struct device **device);
anydsl_status_t stream_find(int32_t id, struct stream **stream);

static inline struct device *device_if_open(int32_t id)
{
    return (uint32_t)id <= ID_DEVICE_MASK ? open_devices[id] : NULL;
}

/// The device behind a device's id or a stream's, also a destroyed stream's.
static inline anydsl_status_t device_get(int32_t id, struct device **device)
{
    *device = device_if_open(id);
    return *device ? ANYDSL_OK : device_open(id, device);
}

/// The live stream behind an id, which for a plain device id is the default one.
static inline anydsl_status_t stream_get(int32_t id, struct stream **stream)
{
    const struct device *device = device_if_open(id);
    if (!device)
        return stream_find(id, stream);
    *stream = device->default_stream;
    return ANYDSL_OK;
}
