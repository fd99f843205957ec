#include "core/life/open.h"

#include "core/device/exit_gate.h"
#include "core/memory/allocation.h"
#include "core/module/files.h"
#include "core/stream/stream_table.h"
#include "core/timing/clock_map.h"
#include "core/timing/timer.h"

static anydsl_status_t fail_unknown(void)
{
    return fail(ANYDSL_NO_DEVICE, "this id names no device or stream");
}

/// Takes the stream's part off an id.
static anydsl_status_t find_device_id(int32_t id, int32_t *device_id)
{
    *device_id = id_is_stream(id) ? id & ID_DEVICE_MASK : id;
    const struct device *device = id_is_stream(id) ? open_devices[*device_id] : NULL;
    return device && !stream_table_has_issued(device->streams, id) ? fail_unknown() : ANYDSL_OK;
}

anydsl_status_t id_describe(int32_t id, const struct device_info **info)
{
    TRY(find_device_id(id, &id));
    return device_describe(id, info);
}

anydsl_status_t id_count_units(int32_t id, struct units *units)
{
    TRY(find_device_id(id, &id));
    return device_count_units(id, units);
}

anydsl_status_t device_add_parts(struct device *device)
{
    if (!device->pool)
        device->pool = pool_create(device->info->memory_bytes);
    if (!device->kernels)
        device->kernels = kernel_table_create();
    if (!device->streams)
        device->streams = stream_table_create(device, timer_for_stream);
    if (!device->pool || !device->kernels || !device->streams)
        return fail_memory();

    if (!device->platform->mark_time && !device->clock_map) {
        if (!device->service_stream)
            TRY(stream_table_open_own(device->streams, STREAM_SERVICE, &device->service_stream));
        TRY(clock_map_create(device->service_stream, &device->clock_map));
    }
    return device->default_stream
               ? ANYDSL_OK
               : stream_table_open_own(device->streams, STREAM_DEFAULT, &device->default_stream);
}

static anydsl_status_t open_once(int32_t id, const struct device_info *info)
{
    static struct work_lock locks[PLATFORM_COUNT];
    // A device that lacks parts waits here for the next try.
    static struct device *created[ID_DEVICE_MASK + 1];

    const uint32_t platform = (uint32_t)id & ID_PLATFORM_MASK;
    anydsl_status_t status = ANYDSL_OK;
    work_lock(&locks[platform]);
    if (!created[id])
        status = device_create(platform_get(platform), id, info, &created[id]);
    if (status == ANYDSL_OK)
        status = device_add_parts(created[id]);
    if (status == ANYDSL_OK)
        device_publish(created[id]);
    work_unlock(&locks[platform]);
    return status;
}

__attribute__((noinline)) anydsl_status_t device_open(int32_t id, struct device **device)
{
    int32_t device_id = 0;
    const struct device_info *info = NULL;
    TRY(find_device_id(id, &device_id));
    TRY(device_find_info(device_id, &info));
    if (!open_devices[device_id]) {
        if (id_is_stream(id))
            return fail_unknown();
        if (info->unusable[0])
            return fail(ANYDSL_NO_DEVICE, "%s", info->unusable);
        TRY(open_once(id, info));
        exit_watch();
    }
    *device = open_devices[device_id];
    return ANYDSL_OK;
}

anydsl_status_t stream_find(int32_t id, struct stream **stream)
{
    struct device *device = id_is_stream(id) ? open_devices[id & ID_DEVICE_MASK] : NULL;
    *stream = device ? stream_table_find(device->streams, id) : NULL;
    if (*stream)
        return ANYDSL_OK;
    TRY(device_open(id, &device));
    if (id_is_stream(id))
        return fail(ANYDSL_INVALID_HANDLE, "stream %d was destroyed", id);
    *stream = device->default_stream;
    return ANYDSL_OK;
}
