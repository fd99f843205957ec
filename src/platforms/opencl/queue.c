#include "platforms/opencl/queue.h"

#include "platforms/opencl/mark.h"

#include <stdlib.h>

static anydsl_status_t wrap(struct opencl_queue *queue, cl_command_queue wrapped)
{
    void *context = NULL;
    cl_command_queue_properties properties = 0;
    TRY(CL_STATUS(clGetCommandQueueInfo, wrapped, CL_QUEUE_CONTEXT, sizeof context, &context,
                  NULL));
    TRY(CL_STATUS(clGetCommandQueueInfo, wrapped, CL_QUEUE_PROPERTIES, sizeof properties,
                  &properties, NULL));
    if (context != queue->device->context)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the queue belongs to another context than anydsl_get_native_handles gives");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return fail(ANYDSL_INVALID_ARGUMENT, "the queue runs out of order");
    TRY(CL_STATUS(clRetainCommandQueue, wrapped));
    queue->handle = wrapped;
    return properties & CL_QUEUE_PROFILING_ENABLE
               ? ANYDSL_OK
               : opencl_create_queue(queue->device, &queue->mark_queue);
}

anydsl_status_t opencl_queue_open(void *device, void *wrapped, const struct progress *progress,
                                  void **result)
{
    struct opencl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_memory();
    queue->device = device;
    queue->progress = progress;
    queue->tracker.all = &queue->device->trackers;
    anydsl_status_t status =
        opencl_create_buffer(device, 0, sizeof(cl_int), NULL, &queue->mark_word);
    if (status == ANYDSL_OK)
        status = wrapped ? wrap(queue, wrapped) : opencl_create_queue(device, &queue->handle);
    if (!queue->mark_queue)
        queue->mark_queue = queue->handle;
    if (status == ANYDSL_OK)
        *result = queue;
    else
        opencl_queue_close(queue);
    return status;
}

void opencl_queue_close(void *opened)
{
    struct opencl_queue *queue = opened;
    opencl_free_kernel_objects(&queue->kernel_objects);
    if (queue->mark_word)
        CL(clReleaseMemObject, queue->mark_word);
    opencl_keep_launch(queue, NULL);
    opencl_tracker_free(&queue->tracker);
    if (queue->mark_queue != queue->handle)
        CL(clReleaseCommandQueue, queue->mark_queue);
    if (queue->handle)
        CL(clReleaseCommandQueue, queue->handle);
    free(queue);
}

anydsl_status_t opencl_queue_finish(void *opened)
{
    struct opencl_queue *queue = opened;
    TRY(CL_STATUS(clFinish, queue->handle));
    return opencl_end_wait(queue->device);
}

void opencl_queue_native(void *opened, anydsl_native_t *native)
{
    const struct opencl_queue *queue = opened;
    *native = (anydsl_native_t){queue->handle, queue->device->context, queue->device->id};
}

anydsl_status_t opencl_queue_wait(void *opened, void *mark)
{
    struct opencl_queue *queue = opened;
    cl_event event = opencl_event_of(mark);
    // A barrier behind an event that has already failed never ends on PoCL 3, and succeeds on 7.
    cl_int state = CL_QUEUED;
    TRY(opencl_event_state(event, &state));
    cl_event barrier = NULL;
    TRY(opencl_tracker_reserve(&queue->tracker));
    TRY(CL_STATUS(clEnqueueBarrierWithWaitList, queue->handle, 1, &event, &barrier));
    opencl_tracker_add(&queue->tracker, barrier);
    return ANYDSL_OK;
}

/// A mark's command fills one word. A marker does no work, so drivers give it no time, reversed
/// times, or the time at which it was queued.
static anydsl_status_t fill_word(const struct opencl_queue *queue, const cl_event *after,
                                 cl_event *event)
{
    static const cl_int zero = 0;
    return CL_STATUS(clEnqueueFillBuffer, queue->mark_queue, queue->mark_word, &zero, sizeof zero,
                     0, sizeof zero, after ? 1 : 0, after, event);
}

/// A queue without profiling is timed by a second queue that waits for it.
static anydsl_status_t fill_on_second_queue(const struct opencl_queue *queue, cl_event *event)
{
    cl_event reached = NULL;
    TRY(CL_STATUS(clEnqueueMarkerWithWaitList, queue->handle, 0, NULL, &reached));
    anydsl_status_t status = CL_STATUS(clFlush, queue->handle);
    if (status == ANYDSL_OK)
        status = fill_word(queue, &reached, event);
    CL(clReleaseEvent, reached);
    return status;
}

anydsl_status_t opencl_mark(void *opened, void **mark)
{
    struct opencl_queue *queue = opened;
    cl_event event = NULL;
    TRY(queue->mark_queue == queue->handle ? fill_word(queue, NULL, &event)
                                           : fill_on_second_queue(queue, &event));
    // Without a flush nothing has to start, and polling or a wait from another queue could hang.
    anydsl_status_t status = CL_STATUS(clFlush, queue->mark_queue);
    // A mark behind a failed command need never complete.
    if (status == ANYDSL_OK)
        status = opencl_check_tracker(&queue->tracker);
    if (status == ANYDSL_OK)
        *mark = event;
    else
        CL(clReleaseEvent, event);
    return status;
}

void opencl_keep_launch(struct opencl_queue *queue, cl_event event)
{
    if (queue->kept_launch)
        CL(clReleaseEvent, queue->kept_launch);
    queue->kept_launch = event;
    queue->kept_ticket = event ? queue->progress->current : 0;
}

void *opencl_mark_of_launch(void *opened, uint64_t ticket)
{
    struct opencl_queue *queue = opened;
    queue->keeps_launches = true;
    if (queue->kept_ticket != ticket)
        return NULL;
    cl_event event = queue->kept_launch;
    queue->kept_launch = NULL;
    return event;
}

anydsl_status_t opencl_fail_queued(const struct opencl_queue *queue)
{
    CL(clFinish, queue->handle);
    return ANYDSL_DEVICE_LOST;
}

anydsl_status_t opencl_flush_if_idle(const struct opencl_queue *queue)
{
    if (!opencl_was_idle(queue))
        return ANYDSL_OK;
    return CL_STATUS(clFlush, queue->handle) == ANYDSL_OK ? ANYDSL_OK : opencl_fail_queued(queue);
}
