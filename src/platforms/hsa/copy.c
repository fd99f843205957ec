#include "platforms/hsa/copy.h"

#include "platforms/copy.h"
#include "platforms/hsa/memory.h"
#include "platforms/hsa/queue.h"

#include <string.h>

/// Whether one copy engine reaches both ends, or can be given access to them.
static bool is_direct(const struct rocr_device *device, const struct rocr_address *from,
                      const struct rocr_address *to)
{
    // Host memory that has a GPU address is known to be in this device's reach.
    const uint64_t reader = (from->on_host ? device->agent : from->owner).handle;
    const uint64_t writer = (to->on_host ? device->agent : to->owner).handle;
    return from->on_gpu && to->on_gpu && (reader == writer || !(from->is_mapped || to->is_mapped));
}

/// When core stages a copy, it reads or writes the host's end itself.
static anydsl_status_t check_stageable(const struct region *region,
                                       const struct rocr_address *address)
{
    if (region->device || address->on_host == (char *)region->base + region->offset)
        return ANYDSL_OK;
    return fail(ANYDSL_INVALID_ARGUMENT, "%p is a GPU's address, so pass that GPU's id with it",
                region->base);
}

static anydsl_status_t locate_ends(struct rocr_device *device, const struct copy *copy,
                                   struct rocr_address *from, struct rocr_address *to)
{
    TRY(rocr_device_status(device));
    TRY(rocr_locate(device, &copy->to, copy_span(copy, &copy->to), to));
    if (copy_is_fill(copy))
        return ANYDSL_OK;
    TRY(rocr_locate(device, &copy->from, copy_span(copy, &copy->from), from));
    if ((from->on_host && to->on_host) || is_direct(device, from, to))
        return ANYDSL_OK;
    TRY(check_stageable(&copy->from, from));
    return check_stageable(&copy->to, to);
}

anydsl_status_t rocr_copy_start(void *handle, const struct copy *copy, void **pending)
{
    struct rocr_device *device = handle;
    struct rocr_address from;
    struct rocr_address to;
    TRY(locate_ends(device, copy, &from, &to));
    *pending = NULL;
    if (copy_is_fill(copy) || !copy_is_one_row(copy))
        return fail(ANYDSL_UNSUPPORTED, "only single rows are copied");
    if (from.on_host && to.on_host) {
        memcpy(to.on_host, from.on_host, copy->extent[0]);
        return ANYDSL_OK;
    }
    if (!is_direct(device, &from, &to))
        return fail(ANYDSL_UNSUPPORTED, "no copy engine reaches both ends of the copy");
    if (!from.on_host && !to.on_host && from.owner.handle != to.owner.handle) {
        TRY(rocr_grant(from.owner, to.on_gpu));
        TRY(rocr_grant(to.owner, from.on_gpu));
    }

    struct rocr_signal *done = NULL;
    TRY(rocr_signal_take(device, ROCR_HOST_WAITS, &done));
    // ROCr uses the engines of the source, if that is a GPU.
    rocr_signal_set_peer(done, rocr_device_of(from.on_host ? to.owner : from.owner));
    const anydsl_status_t status =
        ROCR(amd_memory_async_copy, to.on_gpu, to.owner, from.on_gpu, from.owner, copy->extent[0],
             0, NULL, rocr_signal_handle(done));
    if (status == ANYDSL_OK)
        *pending = done;
    else
        rocr_signal_release(done);
    return status;
}

anydsl_status_t rocr_copy_finish(void *pending)
{
    const anydsl_status_t status = rocr_signal_await(pending);
    rocr_signal_release(pending);
    return status;
}

anydsl_status_t rocr_copy_reserve(void *handle, const struct copy *copy, void **turn, void **place)
{
    const struct rocr_queue *queue = handle;
    struct rocr_address from;
    struct rocr_address to;
    struct rocr_signal *reached = NULL;
    struct rocr_signal *gate = NULL;
    TRY(locate_ends(queue->device, copy, &from, &to));
    TRY(rocr_ring_pause(queue->ring, &reached, &gate));
    *turn = reached;
    *place = gate;
    return ANYDSL_OK;
}

void rocr_copy_release(void *device, void *place, anydsl_status_t outcome)
{
    if (outcome != ANYDSL_OK) {
        error_set("a queued copy failed: %s", error_message());
        rocr_device_lose(device);
    }
    rocr_signal_open(place);
}
