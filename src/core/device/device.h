// Devices and their ids. A platform's driver is loaded by the first call that names it.
#pragma once

#include "base/numbers.h"
#include "platforms/table.h"

// An id is, from bit 0 up: the platform, the device's index and, for a stream, its serial number
// and a flag. The flag keeps a mistyped index from naming a stream.
enum {
    ID_INDEX_SHIFT = 4,
    ID_SERIAL_SHIFT = 11,
    ID_PLATFORM_MASK = (1 << ID_INDEX_SHIFT) - 1,
    ID_DEVICE_MASK = (1 << ID_SERIAL_SHIFT) - 1,
    ID_STREAM_FLAG = 1 << 30,
    ID_SERIAL_COUNT = ID_STREAM_FLAG >> ID_SERIAL_SHIFT,
};

/// An open device. Never freed. Once it is published, only `inherited` and `lost` change. A plain
/// record.
struct device {
    const struct platform *platform;
    void *native;
    int32_t id;
    const struct device_info *info;
    bool inherited;                 // Opened by a parent process, so its driver is off limits.
    _Atomic(struct failure *) lost; // Set once.

    // What higher floors keep for it. life/open.c makes these.
    struct pool *pool;
    struct kernel_table *kernels;
    struct stream_table *streams;
    struct stream *default_stream;
    struct stream *service_stream; // For staging and clock readings, if it needs either.
    struct clock_map *clock_map;   // NULL if its marks tell the host's time.
};

/// The published devices, by id. A forked child keeps only those that work there.
extern IN_THIS_LIBRARY _Atomic(struct device *) open_devices[ID_DEVICE_MASK + 1];

static inline bool id_is_stream(int32_t id)
{
    return id >= ID_STREAM_FLAG;
}

/// Counts a platform's devices. Fails with the reason where there are none.
anydsl_status_t device_count(uint32_t platform, uint32_t *count);

/// Finds the description of a device without opening it. Its `name` and `target` may be missing.
anydsl_status_t device_find_info(int32_t id, const struct device_info **info);

/// The same, complete.
anydsl_status_t device_describe(int32_t id, const struct device_info **info);

/// Gives zeros for a device that takes no work.
anydsl_status_t device_count_units(int32_t id, struct units *units);

/// Opens a device in its driver.
anydsl_status_t device_create(const struct platform *platform, int32_t id,
                              const struct device_info *info, struct device **device);

/// Adds a device that has all its parts to `open_devices`.
void device_publish(struct device *device);

/// Gives up on the device for the thread's current failure.
__attribute__((cold)) anydsl_status_t device_lose(struct device *device);

/// Passes on a platform's result, and notes when it says that the device is lost.
static inline anydsl_status_t device_result(struct device *device, anydsl_status_t status)
{
    return status == ANYDSL_DEVICE_LOST ? device_lose(device) : status;
}

/// Fails if the device is lost.
static inline anydsl_status_t device_check(const struct device *device)
{
    const struct failure *lost = device->lost;
    return lost ? failure_raise(lost) : ANYDSL_OK;
}
