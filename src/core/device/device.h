// Finding and opening devices. A platform's driver is loaded by the first call that names it.
#pragma once

#include "core/memory/pool.h"
#include "core/module/kernel.h"
#include "core/stream/stream_table.h"
#include "core/timing/timeline.h"
#include "platforms/platform.h"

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

/// An open device. Never freed.
struct device {
    const struct platform *platform;
    void *native;
    int32_t id;
    const struct device_info *info;
    bool inherited;                 // Opened by a parent process, so its driver is off limits.
    _Atomic(struct failure *) lost; // Set once.
    struct stream *default_stream;
    struct stream *service_stream; // For staging and clock readings. Never held back.
    struct stream_table streams;
    struct pool pool;
    struct kernel_table kernels;
    struct timeline timeline;
};

extern _Atomic(struct device *) open_devices[ID_DEVICE_MASK + 1];

static inline bool id_is_stream(int32_t id)
{
    return id >= ID_STREAM_FLAG;
}

static inline bool device_is_host(const struct device *device)
{
    return device->id == ANYDSL_HOST;
}

/// Counts a platform's devices. Fails with the reason where there are none.
anydsl_status_t device_count(uint32_t platform, uint32_t *count);

/// Describes the device behind an id, without opening it.
anydsl_status_t device_describe(int32_t id, const struct device_info **info);

anydsl_status_t device_open(int32_t id, struct device **device);

/// The device behind a device id or a stream's id, also a destroyed stream's.
static inline anydsl_status_t device_get(int32_t id, struct device **device)
{
    *device = (uint32_t)id <= ID_DEVICE_MASK ? open_devices[id] : NULL;
    return *device ? ANYDSL_OK : device_open(id, device);
}

/// The two steps of `device_open`, which take any platform. The second may be tried again.
anydsl_status_t device_create(const struct platform *platform, int32_t id,
                              const struct device_info *info, struct device **device);
anydsl_status_t device_open_streams(struct device *device);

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
