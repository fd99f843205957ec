#include "platforms/cuda/queue.h"

#include "base/clock.h"

#include <math.h>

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
                                void **result)
{
    (void)progress; // The driver copies arguments, so no command leaves anything here.
    struct cuda_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return fail_memory();
    *queue = (struct cuda_queue){device, wrapped, wrapped != NULL};
    anydsl_status_t status = cuda_enter(device);
    // A blocking stream would wait for whatever other libraries put on the NULL stream.
    if (status == ANYDSL_OK)
        status = cuda_leave(wrapped ? check_wrapped(queue)
                                    : CU(StreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING));
    if (status == ANYDSL_OK)
        *result = queue;
    else
        free(queue);
    return status;
}

void cuda_queue_close(void *self)
{
    struct cuda_queue *queue = self;
    if (!queue->wrapped && cuda_enter(queue->device) == ANYDSL_OK)
        cuda_leave(CU(StreamDestroy, queue->stream));
    free(queue);
}

/// While another library captures a blocking stream, any use of the NULL stream would spoil that.
static bool is_barred(const struct cuda_queue *queue)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    return queue->stream == CU_STREAM_LEGACY &&
           cu.StreamIsCapturing(queue->stream, &capture) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

bool cuda_queue_is_idle(void *self)
{
    const struct cuda_queue *queue = self;
    if (cuda_enter(queue->device) != ANYDSL_OK)
        return false;
    const bool is_idle =
        !is_barred(queue) && BESIDE_CAPTURE(cu.StreamQuery(queue->stream)) == CUDA_SUCCESS;
    cuda_leave(ANYDSL_OK);
    return is_idle;
}

void cuda_queue_native(void *self, anydsl_native_t *native)
{
    const struct cuda_queue *queue = self;
    *native = (anydsl_native_t){.queue = queue->stream,
                                .context = queue->device->context,
                                .device = (void *)(intptr_t)queue->device->handle};
}

anydsl_status_t cuda_queue_wait(void *self, void *mark)
{
    const struct cuda_queue *queue = self;
    TRY(cuda_enter(queue->device));
    return cuda_leave(CU(StreamWaitEvent, queue->stream, mark, CU_EVENT_WAIT_DEFAULT));
}

// Creating an event costs more than recording one, so dropped ones are used again. That is safe
// even in flight: a wait keeps the record that it saw.

static CUevent take_spare(struct cuda_device *device)
{
    pthread_mutex_lock(&device->spare_lock);
    CUevent event = device->spare_count > 0 ? device->spare_events[--device->spare_count] : NULL;
    pthread_mutex_unlock(&device->spare_lock);
    return event;
}

void cuda_mark_drop(void *owner, void *mark)
{
    struct cuda_device *device = owner;
    pthread_mutex_lock(&device->spare_lock);
    bool kept = device->spare_count < CUDA_SPARE_EVENTS;
    if (kept)
        device->spare_events[device->spare_count++] = mark;
    pthread_mutex_unlock(&device->spare_lock);
    if (!kept && cuda_enter(device) == ANYDSL_OK)
        cuda_leave(CU(EventDestroy, mark));
}

/// Any blocking stream follows the NULL stream's work, and so can stand in for it.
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
    CUevent event = take_spare(queue->device);
    if (!event)
        TRY(CU(EventCreate, &event, CU_EVENT_DEFAULT));
    anydsl_status_t status =
        is_barred(queue) ? record_behind_null_stream(event) : CU(EventRecord, event, queue->stream);
    if (status == ANYDSL_OK)
        *mark = event;
    else
        cu.EventDestroy(event);
    return status;
}

anydsl_status_t cuda_mark(void *self, void **mark)
{
    const struct cuda_queue *queue = self;
    TRY(cuda_enter(queue->device));
    return cuda_leave(record(queue, mark));
}

static anydsl_status_t finish(const struct cuda_queue *queue)
{
    if (!is_barred(queue))
        return CU(StreamSynchronize, queue->stream);
    void *mark = NULL;
    TRY(record(queue, &mark));
    const anydsl_status_t status = CU(EventSynchronize, mark);
    cuda_mark_drop(queue->device, mark);
    return status;
}

anydsl_status_t cuda_queue_finish(void *self)
{
    const struct cuda_queue *queue = self;
    TRY(cuda_enter(queue->device));
    return cuda_leave(BESIDE_CAPTURE(finish(queue)));
}

static anydsl_status_t query(CUevent event, bool *done)
{
    const CUresult result = cu.EventQuery(event);
    *done = result == CUDA_SUCCESS;
    if (result == CUDA_ERROR_NOT_READY)
        return ANYDSL_OK;
    TRY(cuda_check(result, "cuEventQuery"));
    // Returns at once. Unlike a query, it flushes kernels' printf.
    return CU(EventSynchronize, event);
}

anydsl_status_t cuda_mark_poll(void *device, void *mark, bool *done)
{
    TRY(cuda_enter(device));
    return cuda_leave(BESIDE_CAPTURE(query(mark, done)));
}

static anydsl_status_t measure(CUevent start, CUevent end, float *ms)
{
    TRY(CU(EventElapsedTime, ms, start, end));
    if (*ms != 0)
        return ANYDSL_OK;
    // cuda.h does not promise a negative time for events in the other order.
    TRY(CU(EventElapsedTime, ms, end, start));
    *ms = -*ms;
    return ANYDSL_OK;
}

anydsl_status_t cuda_mark_elapsed(void *device, void *start, void *end, int64_t *ns)
{
    float ms = 0;
    TRY(cuda_enter(device));
    TRY(cuda_leave(BESIDE_CAPTURE(measure(start, end, &ms))));
    *ns = llround((double)ms * (double)NS_PER_MS);
    return ANYDSL_OK;
}
