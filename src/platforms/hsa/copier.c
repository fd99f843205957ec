#include "platforms/hsa/copier.h"

#include "base/numbers.h"
#include "base/thread.h"

#include <stdlib.h>
#include <string.h>

// While the host fills or empties one pinned buffer, the GPU works on the other.
enum { BUFFER_COUNT = 2 };
#define BUFFER_BYTES (2 * MIB)

struct rocr_copier {
    struct rocr_device *device;
    pthread_mutex_t lock;
    pthread_cond_t has_transfers;
    struct rocr_transfer *first, *last;

    // Made for the first copy that needs them.
    char *buffers;
    struct rocr_signal *buffer_done[BUFFER_COUNT];
};

// ---- On the copier's thread ---------------------------------------------------------------------

static anydsl_status_t copy_on_host(struct rocr_device *device, void *to, const void *from,
                                    size_t size)
{
    // A user who has heard of a loss may free the memory. `rocr_device_raise_loss` waits for this.
    atomic_fetch_add(&device->host_copies, 1);
    const bool is_lost = atomic_load(&device->loss);
    if (!is_lost)
        memcpy(to, from, size);
    atomic_fetch_sub(&device->host_copies, 1);
    return is_lost ? rocr_device_raise_loss(device) : ANYDSL_OK;
}

static anydsl_status_t start_on_gpu(struct rocr_place from, struct rocr_place to, size_t size,
                                    struct rocr_signal *done)
{
    // ROCr uses the engines of the source, if that is a GPU.
    done->worker =
        rocr_device_of(from.owner.handle == rocr_system.cpu.handle ? to.owner : from.owner);
    return ROCR(amd_memory_async_copy, to.on_gpu, to.owner, from.on_gpu, from.owner, size, 0, NULL,
                done->handle);
}

/// The part of a staged copy that goes through one buffer.
struct piece {
    size_t offset, size;
    char *buffer;
    struct rocr_signal *done;
};

static struct piece piece_of(const struct rocr_copier *copier, const struct rocr_transfer *transfer,
                             size_t index)
{
    const size_t offset = index * BUFFER_BYTES;
    return (struct piece){
        .offset = offset,
        .size = min_u64(transfer->size - offset, BUFFER_BYTES),
        .buffer = copier->buffers + index % BUFFER_COUNT * BUFFER_BYTES,
        .done = copier->buffer_done[index % BUFFER_COUNT],
    };
}

/// Starts to copy the piece from the GPU into its buffer, or back.
static anydsl_status_t start_on_buffer(struct rocr_place end, struct piece piece, bool fills)
{
    const struct rocr_place buffer = {.on_gpu = piece.buffer, .owner = rocr_system.cpu};
    end.on_gpu += piece.offset;
    rocr.signal_silent_store_screlease(piece.done->handle, 1);
    return start_on_gpu(fills ? end : buffer, fills ? buffer : end, piece.size, piece.done);
}

static anydsl_status_t start_piece(const struct rocr_transfer *transfer, struct piece piece)
{
    if (!transfer->from.on_host)
        return start_on_buffer(transfer->from, piece, true);
    TRY(copy_on_host(piece.done->device, piece.buffer, transfer->from.on_host + piece.offset,
                     piece.size));
    return start_on_buffer(transfer->to, piece, false);
}

static anydsl_status_t finish_piece(const struct rocr_transfer *transfer, struct piece piece)
{
    TRY(rocr_await(piece.done));
    if (transfer->from.on_host)
        return ANYDSL_OK;
    if (transfer->to.on_host)
        return copy_on_host(piece.done->device, transfer->to.on_host + piece.offset, piece.buffer,
                            piece.size);
    TRY(start_on_buffer(transfer->to, piece, false));
    return rocr_await(piece.done);
}

static anydsl_status_t stage(const struct rocr_copier *copier, const struct rocr_transfer *transfer)
{
    const size_t count = align_up(transfer->size, BUFFER_BYTES) / BUFFER_BYTES;
    for (size_t started = 0, finished = 0; finished < count;) {
        if (started < count && started - finished < BUFFER_COUNT)
            TRY(start_piece(transfer, piece_of(copier, transfer, started++)));
        else
            TRY(finish_piece(transfer, piece_of(copier, transfer, finished++)));
    }
    return ANYDSL_OK;
}

static anydsl_status_t perform(const struct rocr_copier *copier,
                               const struct rocr_transfer *transfer)
{
    TRY(rocr_await(transfer->start));
    if (transfer->route == ROCR_ON_HOST) {
        TRY(copy_on_host(copier->device, transfer->to.on_host, transfer->from.on_host,
                         transfer->size));
    } else if (transfer->route == ROCR_STAGED) {
        TRY(stage(copier, transfer));
    } else {
        TRY(start_on_gpu(transfer->from, transfer->to, transfer->size, transfer->done));
        // ROCr reports a failed copy only in its signal.
        return rocr_await(transfer->done);
    }
    rocr.signal_store_screlease(transfer->done->handle, 0);
    return ANYDSL_OK;
}

static void *run(void *argument)
{
    struct rocr_copier *copier = argument;
    for (;;) {
        pthread_mutex_lock(&copier->lock);
        while (!copier->first)
            pthread_cond_wait(&copier->has_transfers, &copier->lock);
        struct rocr_transfer *transfer = copier->first;
        copier->first = transfer->next;
        pthread_mutex_unlock(&copier->lock);

        if (perform(copier, transfer) != ANYDSL_OK)
            rocr_device_lose(copier->device);
        rocr_transfer_free(transfer);
    }
    return NULL;
}

// ---- On the caller's ----------------------------------------------------------------------------

static anydsl_status_t start_copier(struct rocr_ring *ring)
{
    struct rocr_copier *copier = malloc(sizeof *copier);
    if (!copier)
        return fail_memory();
    *copier = (struct rocr_copier){
        .device = ring->device,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_transfers = PTHREAD_COND_INITIALIZER,
    };
    anydsl_status_t status = thread_start("anydsl-hsa-copy", run, copier);
    if (status == ANYDSL_OK)
        ring->copier = copier;
    else
        free(copier);
    return status;
}

anydsl_status_t rocr_copier_prepare(struct rocr_ring *ring, const struct rocr_transfer *transfer)
{
    if (!ring->copier)
        TRY(start_copier(ring));
    struct rocr_copier *copier = ring->copier;
    if (transfer->route != ROCR_STAGED || copier->buffers)
        return ANYDSL_OK;
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        if (!copier->buffer_done[i])
            TRY(rocr_signal_take(ring->device, ROCR_HOST_WAITS, NULL, &copier->buffer_done[i]));
    }
    void *buffers = NULL;
    TRY(rocr_alloc_shared(rocr_system.host_pool, BUFFER_COUNT * BUFFER_BYTES, &buffers));
    copier->buffers = buffers;
    return ANYDSL_OK;
}

void rocr_copier_submit(struct rocr_copier *copier, struct rocr_transfer *transfer)
{
    pthread_mutex_lock(&copier->lock);
    if (copier->first)
        copier->last->next = transfer;
    else
        copier->first = transfer;
    copier->last = transfer;
    pthread_cond_signal(&copier->has_transfers);
    pthread_mutex_unlock(&copier->lock);
}

void rocr_transfer_free(struct rocr_transfer *transfer)
{
    rocr_signal_release(transfer->start);
    rocr_signal_release(transfer->done);
    free(transfer);
}
