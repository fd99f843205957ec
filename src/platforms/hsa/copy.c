// Copy engines bypass the ring, so a copy is a chain of signals that leaves the ring and rejoins
// it:
//
//     barrier -> step -> ... -> step -> barrier
//
// A step runs on one of the GPU's engines or on the host. Pageable memory goes through a pinned
// buffer, two steps for each piece, in two such chains (lanes) that overlap. The caller never
// waits.
#include "platforms/hsa/copier.h"
#include "platforms/hsa/memory.h"
#include "platforms/hsa/queue.h"

struct lane {
    struct rocr_signal *latest; // A reference: the step that the next one waits for.
    struct rocr_signal *end;    // For the closing barrier, which must not fail for want of one.
};

struct transfer {
    struct rocr_ring *ring;
    struct rocr_place from, to;
    size_t size;
    bool uses_host;
    size_t lane_count;
    struct lane lanes[ROCR_LANES];
};

static bool is_for_host(const struct rocr_place *from, const struct rocr_place *to)
{
    return from->on_host && to->on_host;
}

static bool needs_staging(const struct rocr_place *from, const struct rocr_place *to)
{
    return !is_for_host(from, to) && !(from->on_gpu && to->on_gpu);
}

static struct rocr_place advance(struct rocr_place place, size_t offset)
{
    return (struct rocr_place){place.on_host ? place.on_host + offset : NULL,
                               place.on_gpu ? place.on_gpu + offset : NULL, place.owner};
}

static anydsl_status_t add_step(const struct transfer *transfer, struct lane *lane,
                                struct rocr_place from, struct rocr_place to, size_t size)
{
    struct rocr_ring *ring = transfer->ring;
    bool on_host = is_for_host(&from, &to);
    struct rocr_signal *done = NULL;
    TRY(rocr_signal_take(ring->device,
                         transfer->uses_host && !on_host ? ROCR_HOST_WAITS : ROCR_GPU_WAITS,
                         lane->latest, &done));
    anydsl_status_t status =
        on_host ? rocr_copier_submit(ring->copier, to.on_host, from.on_host, size, done)
                : ROCR(amd_memory_async_copy, to.on_gpu, to.owner, from.on_gpu, from.owner, size, 1,
                       &lane->latest->handle, done->handle);
    if (status != ANYDSL_OK) {
        rocr_signal_release(done);
        return status;
    }
    rocr_signal_release(lane->latest);
    lane->latest = done;
    return ANYDSL_OK;
}

static anydsl_status_t add_steps(struct transfer *transfer)
{
    if (!needs_staging(&transfer->from, &transfer->to))
        return add_step(transfer, transfer->lanes, transfer->from, transfer->to, transfer->size);

    for (size_t offset = 0; offset < transfer->size; offset += ROCR_LANE_BYTES) {
        size_t lane = offset / ROCR_LANE_BYTES % ROCR_LANES;
        size_t size = min_u64(transfer->size - offset, ROCR_LANE_BYTES);
        char *bytes = rocr_copier_buffer(transfer->ring->copier, lane);
        struct rocr_place buffer = {bytes, bytes, rocr_system.cpu};
        TRY(add_step(transfer, &transfer->lanes[lane], advance(transfer->from, offset), buffer,
                     size));
        TRY(add_step(transfer, &transfer->lanes[lane], buffer, advance(transfer->to, offset),
                     size));
    }
    return ANYDSL_OK;
}

static anydsl_status_t leave_ring(struct transfer *transfer)
{
    for (size_t i = 0; i < transfer->lane_count; i++)
        TRY(rocr_signal_take(transfer->ring->device, ROCR_GPU_WAITS, NULL,
                             &transfer->lanes[i].end));
    struct rocr_signal *start = NULL;
    TRY(rocr_ring_fence(transfer->ring, transfer->uses_host ? ROCR_HOST_WAITS : ROCR_GPU_WAITS,
                        NULL, &start));
    for (size_t i = 0; i < transfer->lane_count; i++)
        transfer->lanes[i].latest = rocr_signal_retain(start);
    rocr_signal_release(start);
    return ANYDSL_OK;
}

static anydsl_status_t rejoin_ring(struct transfer *transfer)
{
    for (size_t i = 0; i < transfer->lane_count; i++) {
        struct lane *lane = &transfer->lanes[i];
        lane->end->awaited = rocr_signal_retain(lane->latest);
        lane->end->ends_copy = true;
        TRY(rocr_ring_submit_barrier(transfer->ring, lane->end));
    }
    return ANYDSL_OK;
}

static anydsl_status_t submit(struct transfer *transfer)
{
    if (transfer->uses_host)
        TRY(rocr_copier_start(transfer->ring));
    TRY(leave_ring(transfer));
    anydsl_status_t status = add_steps(transfer);
    TRY(rejoin_ring(transfer));
    // The caller of a failed copy may free its memory, so the steps already submitted must be over.
    if (status != ANYDSL_OK)
        TRY(rocr_await(transfer->lanes[transfer->lane_count - 1].end));
    return status;
}

anydsl_status_t rocr_copy(void *queue, const struct copy *copy)
{
    struct rocr_ring *ring = ((struct rocr_queue *)queue)->ring;
    struct transfer transfer = {.ring = ring, .size = copy->size};
    const struct rocr_place *from = &transfer.from;
    const struct rocr_place *to = &transfer.to;
    TRY(rocr_locate(ring->device, &copy->from, copy->size, &transfer.from));
    TRY(rocr_locate(ring->device, &copy->to, copy->size, &transfer.to));
    if (!from->on_host && !to->on_host && from->owner.handle != to->owner.handle) {
        TRY(rocr_grant(from->owner, to->on_gpu));
        TRY(rocr_grant(to->owner, from->on_gpu));
    }
    transfer.uses_host = is_for_host(from, to) || needs_staging(from, to);
    transfer.lane_count = needs_staging(from, to) && copy->size > ROCR_LANE_BYTES ? ROCR_LANES : 1;

    // With the lock, the ring itself keeps two copies from using the buffers at once.
    if (transfer.uses_host)
        pthread_mutex_lock(&ring->copier_lock);
    anydsl_status_t status = submit(&transfer);
    if (transfer.uses_host)
        pthread_mutex_unlock(&ring->copier_lock);

    for (size_t i = 0; i < transfer.lane_count; i++) {
        rocr_signal_release(transfer.lanes[i].latest);
        rocr_signal_release(transfer.lanes[i].end);
    }
    return status;
}
