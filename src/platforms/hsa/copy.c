// Copy engines bypass the ring, so a copy is two barriers there. The first tells the ring's copier
// that the earlier work is over, and the second waits for the copy. The caller never waits.
#include "platforms/hsa/copier.h"
#include "platforms/hsa/queue.h"

#include <stdlib.h>

static enum rocr_route choose_route(const struct rocr_device *device, const struct rocr_place *from,
                                    const struct rocr_place *to)
{
    if (from->on_host && to->on_host)
        return ROCR_ON_HOST;
    if (!from->on_gpu || !to->on_gpu)
        return ROCR_STAGED;
    // Host memory is known to be in this device's reach.
    const uint64_t reader = (from->on_host ? device->agent : from->owner).handle;
    const uint64_t writer = (to->on_host ? device->agent : to->owner).handle;
    return (from->is_mapped || to->is_mapped) && reader != writer ? ROCR_STAGED : ROCR_DIRECT;
}

static anydsl_status_t locate(struct rocr_device *device, const struct copy *copy,
                              struct rocr_transfer *transfer)
{
    const struct rocr_place *from = &transfer->from;
    const struct rocr_place *to = &transfer->to;
    TRY(rocr_locate(device, &copy->from, copy->size, &transfer->from));
    TRY(rocr_locate(device, &copy->to, copy->size, &transfer->to));
    transfer->route = choose_route(device, from, to);
    if (transfer->route != ROCR_DIRECT || from->on_host || to->on_host ||
        from->owner.handle == to->owner.handle)
        return ANYDSL_OK;
    TRY(rocr_grant(from->owner, to->on_gpu));
    return rocr_grant(to->owner, from->on_gpu);
}

/// Once the first barrier is there, only a lost device keeps the second from following.
static anydsl_status_t add_barriers(struct rocr_ring *ring, struct rocr_transfer *transfer)
{
    struct rocr_signal *end = NULL;
    TRY(rocr_signal_take(ring->device, ROCR_HOST_WAITS, NULL, &transfer->done));
    TRY(rocr_signal_take(ring->device, ROCR_GPU_WAITS, transfer->done, &end));
    anydsl_status_t status = rocr_ring_fence(ring, ROCR_HOST_WAITS, NULL, &transfer->start);
    if (status == ANYDSL_OK)
        status = rocr_ring_submit_barrier(ring, end);
    rocr_signal_release(end);
    return status;
}

/// The lock keeps the copier's order that of the ring.
static anydsl_status_t submit(struct rocr_ring *ring, struct rocr_transfer *transfer)
{
    pthread_mutex_lock(&ring->copier_lock);
    anydsl_status_t status = rocr_copier_prepare(ring, transfer);
    if (status == ANYDSL_OK)
        status = add_barriers(ring, transfer);
    if (status == ANYDSL_OK)
        rocr_copier_submit(ring->copier, transfer);
    pthread_mutex_unlock(&ring->copier_lock);
    return status;
}

anydsl_status_t rocr_copy(void *queue, const struct copy *copy)
{
    struct rocr_ring *ring = ((struct rocr_queue *)queue)->ring;
    struct rocr_transfer *transfer = malloc(sizeof *transfer);
    if (!transfer)
        return fail_memory();
    *transfer = (struct rocr_transfer){.size = copy->size};
    anydsl_status_t status = locate(ring->device, copy, transfer);
    if (status == ANYDSL_OK)
        status = submit(ring, transfer);
    if (status != ANYDSL_OK)
        rocr_transfer_free(transfer);
    return status;
}
