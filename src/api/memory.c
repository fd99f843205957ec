#include "core/work/memory.h"
#include "api/report.h"
#include "core/life/open.h"
#include "core/memory/access.h"
#include "core/memory/spoiled.h"
#include "core/stream/stream.h"
#include "core/work/copy.h"
#include "features/sequence/capture.h"

#include <inttypes.h>

static anydsl_status_t allocate(int32_t dev, enum memory_kind kind, size_t size, size_t alignment,
                                void **pointer)
{
    struct stream *stream = NULL;
    TRY(stream_get(dev, &stream));
    struct device *device = stream_device(stream);
    if (kind == MEMORY_UNIFIED && !(device->info->features & FEATURE_UNIFIED))
        return fail(ANYDSL_UNSUPPORTED, "it has no unified memory");
    return size == 0 ? ANYDSL_OK : memory_allocate(device, kind, size, alignment, pointer);
}

static void report_allocation(const char *call, int32_t dev, anydsl_status_t status)
{
    // As in AnyDSL, a program may survive running out of host memory.
    bool on_host = (dev & ID_PLATFORM_MASK) == ANYDSL_HOST;
    if (status != ANYDSL_OK)
        report_to_handler(call, dev, status, !(on_host && status == ANYDSL_OUT_OF_MEMORY));
}

static void *allocate_for(const char *call, int32_t dev, enum memory_kind kind, int64_t size)
{
    void *pointer = NULL;
    report_allocation(call, dev,
                      size < 0 ? fail(ANYDSL_INVALID_ARGUMENT, "size %" PRId64 " is negative", size)
                               : allocate(dev, kind, (size_t)size, 1, &pointer));
    return pointer;
}

void *anydsl_alloc(int32_t dev, int64_t size)
{
    return allocate_for(__func__, dev, MEMORY_DEVICE, size);
}

void *anydsl_alloc_host(int32_t dev, int64_t size)
{
    return allocate_for(__func__, dev, MEMORY_PINNED, size);
}

void *anydsl_alloc_unified(int32_t dev, int64_t size)
{
    return allocate_for(__func__, dev, MEMORY_UNIFIED, size);
}

void *anydsl_aligned_malloc(size_t size, size_t align)
{
    void *pointer = NULL;
    report_allocation(
        __func__, ANYDSL_HOST,
        is_power_of_two(align)
            ? allocate(ANYDSL_HOST, MEMORY_DEVICE, size, align, &pointer)
            : fail(ANYDSL_INVALID_ARGUMENT, "alignment %zu is not a power of two", align));
    return pointer;
}

static anydsl_status_t release(int32_t dev, void *pointer)
{
    struct device *device = NULL;
    TRY(device_get(dev, &device));
    return pointer ? memory_release(device, pointer) : ANYDSL_OK;
}

void anydsl_release(int32_t dev, void *ptr)
{
    report(__func__, dev, release(dev, ptr));
}

void anydsl_release_host(int32_t dev, void *ptr)
{
    report(__func__, dev, release(dev, ptr));
}

void anydsl_aligned_free(void *ptr)
{
    report(__func__, ANYDSL_HOST, release(ANYDSL_HOST, ptr));
}

static anydsl_status_t get_device_pointer(int32_t dev, void *host_pointer, void **pointer)
{
    struct device *device = NULL;
    struct location location;
    TRY(device_get(dev, &device));
    if (!host_pointer)
        return ANYDSL_OK;
    TRY(location_find(host_pointer, &location));
    if (!location.allocation && device->platform->device_pointer)
        return device->platform->device_pointer(device->native, host_pointer, pointer);
    TRY(location_check_use(&location, device));
    if (!device->platform->uses_host_memory &&
        (!location.allocation || !location_is_host_visible(&location)))
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p is not from anydsl_alloc_host",
                    host_pointer);
    *pointer = host_pointer;
    return ANYDSL_OK;
}

void *anydsl_get_device_ptr(int32_t dev, void *host_ptr)
{
    void *pointer = NULL;
    return report(__func__, dev, get_device_pointer(dev, host_ptr, &pointer)) ? pointer : NULL;
}

anydsl_status_t anydsl_get_buffer_status(const void *pointer)
{
    return report_status(__func__, NO_DEVICE,
                         spoiled_count > 0 ? spoiled_check(pointer) : ANYDSL_OK);
}

static anydsl_status_t name_devices(int32_t src_dev, int32_t dst_dev, anydsl_status_t status)
{
    return status == ANYDSL_OK
               ? status
               : fail(status, "device %d to device %d: %s", src_dev, dst_dev, error_message());
}

void anydsl_copy(int32_t src_dev, const void *src, int64_t src_offset, int32_t dst_dev, void *dst,
                 int64_t dst_offset, int64_t size)
{
    const anydsl_region_t from = {.dev = src_dev, .base = (void *)src, .offset = src_offset};
    const anydsl_region_t to = {.dev = dst_dev, .base = dst, .offset = dst_offset};
    struct copy_request request;
    anydsl_status_t status = copy_check_row(&from, &to, size, &request);
    if (status == ANYDSL_OK)
        status = copy_now(&request);
    report(__func__, NO_DEVICE, name_devices(src_dev, dst_dev, status));
}

void anydsl_copy_async(int32_t src_dev, const void *src, int64_t src_offset, int32_t dst_dev,
                       void *dst, int64_t dst_offset, int64_t size)
{
    const anydsl_region_t from = {.dev = src_dev, .base = (void *)src, .offset = src_offset};
    const anydsl_region_t to = {.dev = dst_dev, .base = dst, .offset = dst_offset};
    struct copy_request request;
    anydsl_status_t status = copy_check_row(&from, &to, size, &request);
    if (status == ANYDSL_OK)
        status = enqueue_or_capture_copy(&request);
    report(__func__, NO_DEVICE, name_devices(src_dev, dst_dev, status));
}

anydsl_status_t anydsl_enqueue_copy_3d(const anydsl_region_t *from, const anydsl_region_t *to,
                                       const int64_t extent[3])
{
    if (!from || !to || !extent)
        return report_status(__func__, NO_DEVICE,
                             fail_null(!from ? "from"
                                       : !to ? "to"
                                             : "extent"));
    struct copy_request request;
    anydsl_status_t status = copy_check_3d(from, to, extent, &request);
    if (status == ANYDSL_OK)
        status = enqueue_or_capture_copy(&request);
    return report_status(__func__, NO_DEVICE, name_devices(from->dev, to->dev, status));
}

anydsl_status_t anydsl_enqueue_fill(int32_t dev, void *dst, int64_t offset, int64_t size,
                                    const void *pattern, uint32_t pattern_size)
{
    const anydsl_region_t to = {.dev = dev, .base = dst, .offset = offset};
    struct copy_request request;
    anydsl_status_t status = pattern ? copy_check_fill(&to, size, pattern, pattern_size, &request)
                                     : fail_null("pattern");
    if (status == ANYDSL_OK)
        status = enqueue_or_capture_copy(&request);
    return report_status(__func__, dev, status);
}

anydsl_status_t anydsl_get_pool_stats(int32_t dev, anydsl_pool_stats_t *stats)
{
    struct device *device = NULL;
    anydsl_status_t status = stats ? device_get(dev, &device) : fail_null("stats");
    if (status == ANYDSL_OK)
        *stats = memory_stats(device);
    return report_status(__func__, dev, status);
}

static anydsl_status_t trim(int32_t dev, uint64_t keep_bytes, bool as_limit)
{
    struct device *device = NULL;
    TRY(device_get(dev, &device));
    memory_trim(device, keep_bytes, as_limit);
    return ANYDSL_OK;
}

anydsl_status_t anydsl_set_pool_limit(int32_t dev, uint64_t bytes)
{
    return report_status(__func__, dev, trim(dev, bytes, true));
}

anydsl_status_t anydsl_trim_pool(int32_t dev, uint64_t keep_bytes)
{
    return report_status(__func__, dev, trim(dev, keep_bytes, false));
}
