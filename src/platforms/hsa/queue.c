#include "platforms/hsa/queue.h"

#include "base/clock.h"

#include <stdlib.h>

// ---- Queues -------------------------------------------------------------------------------------

anydsl_status_t rocr_queue_open(void *device, void *wrapped, const struct progress *progress,
                                void **out)
{
    struct rocr_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_memory();
    anydsl_status_t status = rocr_ring_acquire(device, wrapped, &queue->ring);
    if (status != ANYDSL_OK) {
        free(queue);
        return status;
    }
    queue->kernargs.progress = progress;
    *out = queue;
    return ANYDSL_OK;
}

void rocr_queue_close(void *handle)
{
    struct rocr_queue *queue = handle;
    rocr_kernargs_free(&queue->kernargs, queue->ring->device);
    rocr_ring_release(queue->ring);
    free(queue);
}

anydsl_status_t rocr_queue_finish(void *handle)
{
    return rocr_ring_finish(((struct rocr_queue *)handle)->ring);
}

void rocr_queue_native(void *handle, anydsl_native_t *native)
{
    const struct rocr_ring *ring = ((struct rocr_queue *)handle)->ring;
    *native = (anydsl_native_t){
        .queue = ring->queue,
        .device = (void *)(uintptr_t)ring->device->agent.handle,
    };
}

anydsl_status_t rocr_queue_wait(void *handle, void *mark)
{
    struct rocr_ring *ring = ((struct rocr_queue *)handle)->ring;
    struct rocr_signal *awaited = ((struct rocr_mark *)mark)->signal;
    if (awaited->ring == ring || rocr_signal_value(awaited) == 0)
        return ANYDSL_OK;
    struct rocr_signal *fence = NULL;
    TRY(rocr_ring_fence(ring, ROCR_GPU_WAITS, awaited, &fence));
    rocr_signal_release(fence);
    return ANYDSL_OK;
}

// ---- Marks --------------------------------------------------------------------------------------

anydsl_status_t rocr_mark(void *handle, void **mark)
{
    struct rocr_queue *queue = handle;
    struct rocr_signal *fence = NULL;
    TRY(rocr_ring_fence(queue->ring, ROCR_HOST_WAITS, NULL, &fence));
    *mark = &fence->end;
    return ANYDSL_OK;
}

anydsl_status_t rocr_mark_poll(void *device, void *mark, bool *done)
{
    (void)device;
    return rocr_poll(((struct rocr_mark *)mark)->signal, done);
}

// ROCr keeps refitting its map from GPU time to system time, so the first reading is kept.
static anydsl_status_t read_ticks(struct rocr_mark *mark, uint64_t *ticks)
{
    struct rocr_signal *signal = mark->signal;
    if (atomic_load(&mark->ticks) == 0) {
        hsa_amd_profiling_dispatch_time_t time = {0};
        TRY(ROCR(amd_profiling_get_dispatch_time, signal->device->agent, signal->handle, &time));
        atomic_compare_exchange_strong(&signal->start.ticks, &(uint64_t){0}, time.start);
        atomic_compare_exchange_strong(&signal->end.ticks, &(uint64_t){0}, time.end);
    }
    *ticks = atomic_load(&mark->ticks);
    return ANYDSL_OK;
}

anydsl_status_t rocr_mark_elapsed(void *device, void *start, void *end, int64_t *ns)
{
    (void)device;
    // The later time goes first: it is the one that may cause a refit, which then serves both.
    uint64_t start_ticks = 0;
    uint64_t end_ticks = 0;
    TRY(read_ticks(end, &end_ticks));
    TRY(read_ticks(start, &start_ticks));

    // Whole seconds are scaled apart from the rest, so that neither product overflows.
    int64_t ticks = (int64_t)(end_ticks - start_ticks);
    int64_t rate = (int64_t)rocr_system.ticks_per_s;
    int64_t whole_ns = 0;
    if (__builtin_mul_overflow(ticks / rate, (int64_t)NS_PER_S, &whole_ns) ||
        __builtin_add_overflow(whole_ns, ticks % rate * (int64_t)NS_PER_S / rate, ns))
        return fail(ANYDSL_DRIVER_ERROR, "ROCr gave timestamps that are centuries apart");
    return ANYDSL_OK;
}

void rocr_mark_drop(void *device, void *mark)
{
    (void)device;
    rocr_signal_release(((struct rocr_mark *)mark)->signal);
}

struct watch {
    struct rocr_signal *signal; // A reference, so that ROCr's thread cannot miss the 0.
    struct notice *notice;
};

static bool on_completion(hsa_signal_value_t value, void *argument)
{
    (void)value;
    struct watch *watch = argument;
    watch->notice->deliver(watch->notice);
    rocr_signal_release(watch->signal);
    free(watch);
    return false;
}

bool rocr_mark_notify(void *device, void *mark, struct notice *notice)
{
    (void)device;
    struct rocr_signal *signal = ((struct rocr_mark *)mark)->signal;
    struct watch *watch = signal->interrupts ? malloc(sizeof *watch) : NULL;
    if (!watch)
        return false;
    *watch = (struct watch){rocr_signal_retain(signal), notice};
    if (rocr.amd_signal_async_handler(signal->handle, HSA_SIGNAL_CONDITION_LT, 1, on_completion,
                                      watch) == HSA_STATUS_SUCCESS)
        return true;
    rocr_signal_release(signal);
    free(watch);
    return false;
}
