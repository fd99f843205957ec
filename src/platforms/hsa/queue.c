#include "platforms/hsa/queue.h"

#include "platforms/hsa/memory.h"

#include <stdlib.h>

anydsl_status_t rocr_queue_open(void *device, void *wrapped, const struct progress *progress,
                                void **out)
{
    struct rocr_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return fail_memory();
    *queue = (struct rocr_queue){.device = device, .progress = progress};
    const anydsl_status_t status = rocr_ring_acquire(device, wrapped, &queue->ring);
    if (status == ANYDSL_OK)
        *out = queue;
    else
        free(queue);
    return status;
}

void rocr_queue_close(void *handle)
{
    struct rocr_queue *queue = handle;
    rocr_kernargs_free(&queue->kernargs, queue->device);
    if (queue->printf_buffer)
        rocr_free_unless_lost(queue->device, queue->printf_buffer);
    rocr_ring_release(queue->ring);
    free(queue);
}

anydsl_status_t rocr_queue_prepare_printf(struct rocr_queue *queue)
{
    void *memory = NULL;
    if (queue->printf_buffer)
        return ANYDSL_OK;
    TRY(rocr_alloc_shared(rocr_system.host_pool, PRINTF_BUFFER_BYTES, &memory));
    queue->printf_buffer = printf_buffer_init(memory);
    return ANYDSL_OK;
}

anydsl_status_t rocr_queue_finish(void *handle)
{
    const struct rocr_queue *queue = handle;
    return rocr_ring_finish(queue->ring);
}

void rocr_queue_native(void *handle, anydsl_native_t *native)
{
    const struct rocr_queue *queue = handle;
    *native = (anydsl_native_t){.queue = rocr_ring_queue(queue->ring),
                                .device = (void *)(uintptr_t)queue->device->agent.handle};
}

anydsl_status_t rocr_queue_wait(void *handle, void *mark)
{
    const struct rocr_queue *queue = handle;
    return rocr_ring_wait(queue->ring, ((struct rocr_mark *)mark)->signal);
}

anydsl_status_t rocr_queue_mark(void *handle, void **mark)
{
    const struct rocr_queue *queue = handle;
    struct rocr_signal *fence = NULL;
    TRY(rocr_ring_fence(queue->ring, &fence));
    *mark = rocr_signal_end(fence);
    return ANYDSL_OK;
}
