#include "core/device/device.h"

#include "os/float_mode.h"
#include "os/fork.h"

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
    for (size_t id = 0; id < COUNT_OF(open_devices); id++) {
        struct device *device = open_devices[id];
        if (device && !device->platform->is_driverless) {
            device->inherited = true;
            open_devices[id] = NULL;
        }
    }
}

static anydsl_status_t probe(uint32_t number, struct driver *driver)
{
    const struct platform *platform = platform_get(number);
    const char *absence = HSA_ABSENCE;
    if (!platform && number == ANYDSL_HSA && absence)
        return fail(ANYDSL_NO_DEVICE, "%s", absence);
    if (!platform)
        return fail(ANYDSL_NO_DEVICE, "this build of the runtime has no support for it");
    uint32_t count = 0;
    if (platform->driver_of)
        TRY(device_count(platform->driver_of, &count));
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
    return driver->started && driver->generation != fork_generation && platform_get(platform) &&
           !platform_get(platform)->is_driverless;
}

/// Needs the driver's lock. The result stands for good, unless memory ran out.
static anydsl_status_t start_driver(uint32_t platform, struct driver *driver)
{
    driver->generation = fork_generation;
    driver->started = true;
    float_mode_t mode;
    float_mode_read(&mode);
    const anydsl_status_t status = probe(platform, driver);
    float_mode_enter(&mode);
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

anydsl_status_t device_find_info(int32_t id, const struct device_info **info)
{
    if (id < 0)
        return fail(ANYDSL_NO_DEVICE, "a device id is never negative");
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

anydsl_status_t device_describe(int32_t id, const struct device_info **info)
{
    TRY(device_find_info(id, info));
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
    return ANYDSL_OK;
}

anydsl_status_t device_count_units(int32_t id, struct units *units)
{
    const struct device_info *info = NULL;
    TRY(device_find_info(id, &info));
    const struct platform *platform = platform_get((uint32_t)id & ID_PLATFORM_MASK);
    *units = (struct units){0};
    return info->unusable[0] ? ANYDSL_OK
                             : platform->count_units((uint32_t)id >> ID_INDEX_SHIFT, units);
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
    float_mode_t mode;
    float_mode_read(&mode);
    const anydsl_status_t status = platform->open((uint32_t)id >> ID_INDEX_SHIFT, &device->native);
    float_mode_enter(&mode);
    if (status != ANYDSL_OK) {
        free(device);
        return status;
    }
    *result = device;
    return ANYDSL_OK;
}

void device_publish(struct device *device)
{
    open_devices[device->id] = device;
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
