#include "core/work/memory.h"

#include "core/memory/spoiled.h"
#include "core/stream/busy.h"
#include "core/stream/wait.h"
#include "os/clock.h"

// How long an allocation that does not fit waits for work to let go of released memory.
#define RECLAIM_TIMEOUT_NS (30 * NS_PER_S)
#define RECLAIM_INTERVAL_NS (200 * NS_PER_US)
// A host overcommits and never refuses, so a loop that allocates, launches and releases could run
// ahead of its kernels until the process is killed. It waits once this share is pending.
enum { PENDING_SHARE_OF_MEMORY = 4 };

void memory_reclaim(void)
{
    if (atomic_load_explicit(&pending_allocations, memory_order_relaxed) == 0)
        return;
    // A reserved copy stages on its stream's thread, and a full queue may be waiting for that copy.
    struct stream *own = served_stream();
    const bool may_fence = !own || !queue_has_foreign_work(stream_queue(own));
    for (struct busy_entry *entry = busy_first(); entry && may_fence; entry = busy_next(entry))
        stream_request_fence(busy_stream(entry), busy_awaited_ticket(entry));
    busy_finish_releases();
}

void memory_trim(struct device *device, uint64_t keep_bytes, bool as_limit)
{
    memory_reclaim();
    pool_trim(device->pool, keep_bytes, as_limit);
}

anydsl_pool_stats_t memory_stats(struct device *device)
{
    memory_reclaim();
    return pool_stats(device->pool);
}

/// Every pool may have host memory: pinned allocations, or all those of a CPU device.
static void empty_all_pools(void)
{
    for (size_t id = 0; id < COUNT_OF(open_devices); id++)
        if (open_devices[id])
            memory_trim(open_devices[id], 0, false);
}

static void wait_while_much_is_pending(struct device *device)
{
    const uint64_t limit = device->info->memory_bytes / PENDING_SHARE_OF_MEMORY;
    const uint64_t deadline_ns = deadline_after(RECLAIM_TIMEOUT_NS);
    while (memory_stats(device).pending_bytes > limit && clock_ns() <= deadline_ns)
        sleep_ns(RECLAIM_INTERVAL_NS);
}

/// Asks the driver, making room if it has none. May settle for exactly `size` bytes.
static anydsl_status_t allocate_from_driver(struct device *device, size_t size,
                                            struct memory *memory)
{
    const struct platform *platform = device->platform;
    const struct memory request = *memory;
    if (pending_allocations > 0 && !served_stream() && device->info->memory_bytes > 0)
        wait_while_much_is_pending(device);
    anydsl_status_t status = platform->alloc(device->native, memory);
    const uint64_t deadline_ns = deadline_after(RECLAIM_TIMEOUT_NS);
    while (status == ANYDSL_OUT_OF_MEMORY) {
        const bool more_may_come = memory_stats(device).pending_bytes > 0;
        empty_all_pools();
        *memory = request;
        memory->size = size;
        status = platform->alloc(device->native, memory);
        if (status != ANYDSL_OUT_OF_MEMORY || !more_may_come || served_stream() ||
            size > device->info->memory_bytes || clock_ns() > deadline_ns)
            break;
        sleep_ns(RECLAIM_INTERVAL_NS);
    }
    if (status == ANYDSL_OUT_OF_MEMORY)
        return fail(status, "out of memory for %zu bytes: %s", size, error_message());
    return device_result(device, status);
}

anydsl_status_t memory_allocate(struct device *device, enum memory_kind kind, size_t size,
                                size_t alignment, void **pointer)
{
    TRY(device_check(device));
    if (size >> ALLOCATION_SIZE_BITS)
        return fail(ANYDSL_OUT_OF_MEMORY, "out of memory for %zu bytes", size);
    memory_reclaim();
    struct memory memory;
    *pointer = allocation_reuse(device, kind, size, alignment, &memory);
    if (*pointer)
        return ANYDSL_OK;
    TRY(allocate_from_driver(device, size, &memory));
    if (!allocation_add(device, &memory, size)) {
        device->platform->free(device->native, &memory);
        return fail_memory();
    }
    *pointer = memory.pointer;
    return ANYDSL_OK;
}

struct release {
    bool has_shared_work;
    uint32_t idle_visits;
};

/// A `release_hook`. Without a context, no stream uses the allocation.
static bool keep_for_streams(struct allocation *allocation, uint64_t epoch, void *context)
{
    struct release *release = context;
    if (release &&
        !busy_defer_release(allocation, epoch, release->has_shared_work, &release->idle_visits))
        return false;
    if (spoiled_count > 0)
        spoiled_forget(allocation);
    return true;
}

anydsl_status_t memory_release(struct device *device, void *pointer)
{
    const struct platform *platform = device->platform;
    struct release release = {platform->default_queue && busy_has_shared_work(platform), 0};
    TRY(allocation_release(device, pointer, keep_for_streams, &release));
    memory_reclaim();
    if (release.idle_visits > 0)
        streams_note_idle_visits(release.idle_visits);
    return ANYDSL_OK;
}

void memory_release_unused(struct device *device, void *pointer)
{
    allocation_release(device, pointer, keep_for_streams, NULL);
}
