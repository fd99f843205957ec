#include "core/device/device.h"

#include "base/library.h"
#include "core/life/shutdown.h"
#include "core/stream/stream.h"

/// What is known of one platform's driver.
struct driver {
    struct work_lock lock;
    bool started;
    uint32_t generation; // Of the process that started it.
    _Atomic bool probed, identified;
    uint32_t count;
    struct device_info *infos;
    struct failure *absence; // Why `count` is 0.
};

static struct driver drivers[PLATFORM_COUNT];
_Atomic(struct device *) open_devices[ID_DEVICE_MASK + 1];

static void disown_devices(void)
{
    for (size_t id = ANYDSL_HOST + 1; id < COUNT_OF(open_devices); id++) {
        struct device *device = open_devices[id];
        if (device) {
            device->inherited = true;
            open_devices[id] = NULL;
        }
    }
}

static anydsl_status_t probe(uint32_t number, struct driver *driver)
{
    const struct platform *platform = platform_get(number);
    if (!platform)
        return fail(ANYDSL_NO_DEVICE, "this build of the runtime has no support for it");
    uint32_t count = 0;
    TRY(platform->probe(&count));
    if (count == 0)
        return fail(ANYDSL_NO_DEVICE, "its driver reports none");
    count = (uint32_t)min_u64(count, MAX_DEVICES_PER_PLATFORM);

    struct device_info *infos = calloc(count, sizeof *infos);
    if (!infos)
        return fail_memory();
    for (uint32_t i = 0; i < count; i++) {
        const anydsl_status_t status = platform->describe(i, &infos[i]);
        if (status == ANYDSL_OUT_OF_MEMORY) {
            free(infos);
            return status;
        }
        if (status != ANYDSL_OK)
            text_copy(infos[i].unusable, sizeof infos[i].unusable, error_message());
    }
    driver->infos = infos;
    driver->count = count;
    return ANYDSL_OK;
}

static bool started_by_parent(uint32_t platform)
{
    const struct driver *driver = &drivers[platform];
    return platform != ANYDSL_HOST && driver->started && driver->generation != fork_generation;
}

/// Needs the driver's lock. The result stands for good, unless memory ran out.
static anydsl_status_t start_driver(uint32_t platform, struct driver *driver)
{
    driver->generation = fork_generation;
    driver->started = true;
    const anydsl_status_t status = KEEPING_FLOAT_MODE(probe(platform, driver));
    if (status == ANYDSL_OUT_OF_MEMORY)
        return fail(status, "%s cannot start: %s", platform_name(platform), error_message());
    if (status != ANYDSL_OK)
        driver->absence = failure_capture(ANYDSL_NO_DEVICE);
    driver->probed = true;
    return ANYDSL_OK;
}

anydsl_status_t device_count(uint32_t platform, uint32_t *count)
{
    static struct fork_hook hook = {.in_child = disown_devices};
    *count = 0;
    if (platform >= PLATFORM_COUNT)
        return fail(ANYDSL_NO_DEVICE, "there is no platform %u", platform);

    struct driver *driver = &drivers[platform];
    if (!driver->probed) {
        fork_hook_install(&hook);
        work_lock(&driver->lock);
        const anydsl_status_t status = driver->probed || started_by_parent(platform)
                                           ? ANYDSL_OK
                                           : start_driver(platform, driver);
        work_unlock(&driver->lock);
        TRY(status);
    }
    if (driver->absence) {
        failure_raise(driver->absence);
        return fail(ANYDSL_NO_DEVICE, "%s has no devices: %s", platform_name(platform),
                    error_message());
    }
    if (started_by_parent(platform))
        return fail(ANYDSL_NO_DEVICE, "%s was started before fork, and does not work in the child",
                    platform_name(platform));
    *count = driver->count;
    return ANYDSL_OK;
}

static anydsl_status_t find_info(int32_t id, struct device_info **info)
{
    if (id < 0)
        return fail(ANYDSL_NO_DEVICE, "a device id is never negative");
    if (id_is_stream(id)) {
        struct device *device = open_devices[id & ID_DEVICE_MASK];
        if (device && !stream_table_has_issued(&device->streams, id))
            return fail(ANYDSL_NO_DEVICE, "this id names no device or stream");
        id &= ID_DEVICE_MASK;
    }
    uint32_t platform = (uint32_t)id & ID_PLATFORM_MASK;
    uint32_t index = (uint32_t)id >> ID_INDEX_SHIFT;
    uint32_t count = 0;
    TRY(device_count(platform, &count));
    if (index >= count)
        return fail(ANYDSL_NO_DEVICE, "there is no %s device with index %u: the last is %u",
                    platform_name(platform), index, count - 1);
    *info = &drivers[platform].infos[index];
    return ANYDSL_OK;
}

anydsl_status_t device_describe(int32_t id, const struct device_info **result)
{
    struct device_info *info = NULL;
    TRY(find_info(id, &info));
    const uint32_t number = (uint32_t)id & ID_PLATFORM_MASK;
    struct driver *driver = &drivers[number];
    if (!driver->identified) {
        const struct platform *platform = platform_get(number);
        work_lock(&driver->lock);
        for (uint32_t i = 0; platform->identify && !driver->identified && i < driver->count; i++)
            platform->identify(i, &driver->infos[i]);
        driver->identified = true;
        work_unlock(&driver->lock);
    }
    *result = info;
    return ANYDSL_OK;
}

anydsl_status_t device_open_streams(struct device *device)
{
    if (!device_is_host(device) && !device->service_stream) {
        TRY(stream_create_service(device));
        timeline_start(device);
    }
    return device->default_stream ? ANYDSL_OK : stream_create_default(device);
}

anydsl_status_t device_create(const struct platform *platform, int32_t id,
                              const struct device_info *info, struct device **result)
{
    struct device *device = calloc(1, sizeof *device);
    if (!device)
        return fail_memory();
    device->platform = platform;
    device->id = id;
    device->info = info;
    pool_init(&device->pool, info->memory_bytes);
    anydsl_status_t status =
        KEEPING_FLOAT_MODE(platform->open((uint32_t)id >> ID_INDEX_SHIFT, &device->native));
    if (status != ANYDSL_OK) {
        free(device);
        return status;
    }
    *result = device;
    return ANYDSL_OK;
}

anydsl_status_t device_open(int32_t id, struct device **device)
{
    // A device whose streams failed to open waits here for the next try.
    static struct device *created[ID_DEVICE_MASK + 1];

    struct device_info *info = NULL;
    TRY(find_info(id, &info));
    int32_t plain_id = id & ID_DEVICE_MASK;
    *device = open_devices[plain_id];
    if (*device)
        return ANYDSL_OK;
    if (id_is_stream(id))
        return fail(ANYDSL_NO_DEVICE, "this id names no device or stream");
    if (info->unusable[0])
        return fail(ANYDSL_NO_DEVICE, "%s", info->unusable);

    uint32_t platform = (uint32_t)id & ID_PLATFORM_MASK;
    anydsl_status_t status = ANYDSL_OK;
    work_lock(&drivers[platform].lock);
    if (!created[id])
        status = device_create(platform_get(platform), id, info, &created[id]);
    if (status == ANYDSL_OK)
        status = device_open_streams(created[id]);
    if (status == ANYDSL_OK)
        open_devices[id] = *device = created[id];
    work_unlock(&drivers[platform].lock);
    if (status == ANYDSL_OK)
        shutdown_watch();
    return status;
}

anydsl_status_t device_lose(struct device *device)
{
    if (!device->lost) {
        error_set("%s device %d is lost: %s",
                  platform_name((uint32_t)device->id & ID_PLATFORM_MASK),
                  device->id >> ID_INDEX_SHIFT, error_message());
        struct failure *failure = failure_capture(ANYDSL_DEVICE_LOST);
        struct failure *none = NULL;
        if (!atomic_compare_exchange_strong(&device->lost, &none, failure))
            failure_release(failure);
    }
    return failure_raise(device->lost);
}
