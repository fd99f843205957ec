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
    queue->first = wrapped;
    queue->profiled = properties & CL_QUEUE_PROFILING_ENABLE ? wrapped : NULL;
    queue->is_wrapped = true;
    return ANYDSL_OK;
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
        status = wrapped ? wrap(queue, wrapped) : opencl_create_queue(device, 0, &queue->first);
    queue->handle = queue->first;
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
    if (queue->profiled && queue->profiled != queue->first)
        CL(clReleaseCommandQueue, queue->profiled);
    if (queue->first)
        CL(clReleaseCommandQueue, queue->first);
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

static anydsl_status_t wait_on(struct opencl_queue *queue, cl_command_queue handle, cl_event event)
{
    // A barrier behind an event that has already failed never ends on PoCL 3, and succeeds on 7.
    cl_int state = CL_QUEUED;
    TRY(opencl_event_state(event, &state));
    cl_event barrier = NULL;
    TRY(opencl_tracker_reserve(&queue->tracker));
    TRY(CL_STATUS(clEnqueueBarrierWithWaitList, handle, 1, &event, &barrier));
    opencl_tracker_add(&queue->tracker, barrier);
    return ANYDSL_OK;
}

anydsl_status_t opencl_queue_wait(void *opened, void *mark)
{
    struct opencl_queue *queue = opened;
    return wait_on(queue, queue->handle, opencl_event_of(mark));
}

/// Orders the later commands of `other` after those that the queue has now.
static anydsl_status_t order_before(struct opencl_queue *queue, cl_command_queue other)
{
    cl_event reached = NULL;
    TRY(CL_STATUS(clEnqueueMarkerWithWaitList, queue->handle, 0, NULL, &reached));
    anydsl_status_t status = CL_STATUS(clFlush, queue->handle);
    // What follows a failed command need never complete.
    if (status == ANYDSL_OK)
        status = opencl_check_tracker(&queue->tracker);
    if (status == ANYDSL_OK)
        status = wait_on(queue, other, reached);
    CL(clReleaseEvent, reached);
    return status;
}

anydsl_status_t opencl_queue_start_timing(void *opened)
{
    struct opencl_queue *queue = opened;
    if (!queue->profiled)
        TRY(opencl_create_queue(queue->device, CL_QUEUE_PROFILING_ENABLE, &queue->profiled));
    if (queue->is_wrapped)
        return ANYDSL_OK;
    TRY(order_before(queue, queue->profiled));
    queue->handle = queue->profiled;
    return ANYDSL_OK;
}

anydsl_status_t opencl_mark(void *opened, void **mark)
{
    struct opencl_queue *queue = opened;
    // A user's queue without profiling is timed by a second one that waits for it.
    cl_command_queue handle = queue->profiled ? queue->profiled : queue->first;
    if (handle != queue->handle)
        TRY(order_before(queue, handle));
    // It fills one word. A marker does no work, so drivers give it no time, reversed times, or the
    // time at which it was queued.
    static const cl_int zero = 0;
    cl_event event = NULL;
    TRY(CL_STATUS(clEnqueueFillBuffer, handle, queue->mark_word, &zero, sizeof zero, 0, sizeof zero,
                  0, NULL, &event));
    // Without a flush nothing has to start, and polling or a wait from another queue could hang.
    anydsl_status_t status = CL_STATUS(clFlush, handle);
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
