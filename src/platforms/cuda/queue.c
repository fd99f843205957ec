#include "platforms/cuda/queue.h"

#include "platforms/cuda/mark.h"

#include <stdlib.h>

static anydsl_status_t check_wrapped(const struct cuda_queue *queue)
{
    if (queue->stream == CU_STREAM_PER_THREAD)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "CU_STREAM_PER_THREAD cannot be wrapped, as it differs from thread to thread");
    CUcontext context = NULL;
    CUresult result = cu.StreamGetCtx(queue->stream, &context);
    if (result != CUDA_ERROR_INVALID_HANDLE)
        TRY(cuda_check(result, "cuStreamGetCtx"));
    if (context != queue->device->context)
        return fail(ANYDSL_INVALID_ARGUMENT, "%p is not a stream of this device's primary context",
                    (void *)queue->stream);
    return ANYDSL_OK;
}

anydsl_status_t cuda_queue_open(void *device, void *wrapped, const struct progress *progress,
                                void **out)
{
    (void)progress; // The driver copies arguments, so no command leaves anything here.
    struct cuda_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return fail_memory();
    *queue = (struct cuda_queue){.device = device, .stream = wrapped, .wrapped = wrapped != NULL};
    // A blocking stream would wait for whatever other libraries put on the NULL stream.
    const anydsl_status_t status =
        IN_CONTEXT(device, wrapped ? check_wrapped(queue)
                                   : CU(StreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING));
    if (status == ANYDSL_OK)
        *out = queue;
    else
        free(queue);
    return status;
}

void cuda_queue_close(void *handle)
{
    struct cuda_queue *queue = handle;
    cuda_struct_buffer_free(&queue->structs, queue->device);
    if (!queue->wrapped)
        IN_CONTEXT(queue->device, CU(StreamDestroy, queue->stream));
    free(queue);
}

/// While another library captures a blocking stream, any use of the NULL stream would spoil that.
static bool is_blocked_by_capture(const struct cuda_queue *queue)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    return queue->stream == CU_STREAM_LEGACY &&
           cu.StreamIsCapturing(queue->stream, &capture) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

bool cuda_queue_is_idle(void *handle)
{
    const struct cuda_queue *queue = handle;
    if (cuda_enter(queue->device) != ANYDSL_OK)
        return false;
    const bool is_idle = !is_blocked_by_capture(queue) &&
                         CAPTURE_SAFE(cu.StreamQuery(queue->stream)) == CUDA_SUCCESS;
    cuda_leave(ANYDSL_OK);
    return is_idle;
}

void cuda_queue_native(void *handle, anydsl_native_t *native)
{
    const struct cuda_queue *queue = handle;
    *native = (anydsl_native_t){.queue = queue->stream,
                                .context = queue->device->context,
                                .device = (void *)(intptr_t)queue->device->handle};
}

anydsl_status_t cuda_queue_wait(void *handle, void *mark)
{
    const struct cuda_queue *queue = handle;
    TRY(cuda_enter(queue->device));
    return cuda_leave(CU(StreamWaitEvent, queue->stream, mark, CU_EVENT_WAIT_DEFAULT));
}

/// Any blocking stream follows the NULL stream's work, so an event on it covers that work.
static anydsl_status_t record_behind_null_stream(CUevent event)
{
    CUstream stream = NULL;
    TRY(CU(StreamCreate, &stream, CU_STREAM_DEFAULT));
    const anydsl_status_t status = CU(EventRecord, event, stream);
    cu.StreamDestroy(stream);
    return status;
}

static anydsl_status_t record(const struct cuda_queue *queue, void **mark)
{
    CUevent event = NULL;
    TRY(cuda_mark_take(queue->device, &event));
    anydsl_status_t status = is_blocked_by_capture(queue) ? record_behind_null_stream(event)
                                                          : CU(EventRecord, event, queue->stream);
    if (status == ANYDSL_OK)
        *mark = event;
    else
        cu.EventDestroy(event);
    return status;
}

anydsl_status_t cuda_queue_mark(void *handle, void **mark)
{
    const struct cuda_queue *queue = handle;
    TRY(cuda_enter(queue->device));
    return cuda_leave(record(queue, mark));
}

static anydsl_status_t finish(const struct cuda_queue *queue)
{
    if (!is_blocked_by_capture(queue))
        return CU(StreamSynchronize, queue->stream);
    void *mark = NULL;
    TRY(record(queue, &mark));
    const anydsl_status_t status = CU(EventSynchronize, mark);
    cuda_mark_drop(queue->device, mark);
    return status;
}

anydsl_status_t cuda_queue_finish(void *handle)
{
    const struct cuda_queue *queue = handle;
    return cuda_flush_printed(queue->device, IN_CONTEXT(queue->device, finish(queue)));
}
