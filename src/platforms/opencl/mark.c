// A mark is a fill of one word. A marker would do, but since it does no work, drivers give it no
// time, reversed times, or the time at which it was queued, and no trial can rule that out.
#include "platforms/opencl/opencl.h"

static anydsl_status_t read_time(void *mark, cl_ulong *ns)
{
    cl_event event = opencl_event_of(mark);
    cl_profiling_info which = event == mark ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START;
    return CL_STATUS(clGetEventProfilingInfo, event, which, sizeof *ns, ns, NULL);
}

static anydsl_status_t stamp(const struct opencl_queue *queue, const cl_event *after,
                             cl_event *event)
{
    static const cl_int zero = 0;
    return CL_STATUS(clEnqueueFillBuffer, queue->stamp_queue, queue->stamp_word, &zero, sizeof zero,
                     0, sizeof zero, after ? 1 : 0, after, event);
}

/// A queue without profiling has its time taken on the side.
static anydsl_status_t stamp_aside(const struct opencl_queue *queue, cl_event *event)
{
    cl_event reached = NULL;
    TRY(CL_STATUS(clEnqueueMarkerWithWaitList, queue->handle, 0, NULL, &reached));
    anydsl_status_t status = CL_STATUS(clFlush, queue->handle);
    if (status == ANYDSL_OK)
        status = stamp(queue, &reached, event);
    CL(clReleaseEvent, reached);
    return status;
}

anydsl_status_t opencl_mark(void *opened, void **mark)
{
    struct opencl_queue *queue = opened;
    cl_event event = NULL;
    TRY(queue->stamp_queue == queue->handle ? stamp(queue, NULL, &event)
                                            : stamp_aside(queue, &event));
    // Without a flush nothing has to start, and polling or a wait from another queue could hang.
    anydsl_status_t status = CL_STATUS(clFlush, queue->stamp_queue);
    // A mark behind a failed command need never complete.
    if (status == ANYDSL_OK)
        status = opencl_check_queue(queue);
    if (status == ANYDSL_OK)
        *mark = event;
    else
        CL(clReleaseEvent, event);
    return status;
}

anydsl_status_t opencl_mark_poll(void *device, void *mark, bool *done)
{
    cl_event event = opencl_event_of(mark);
    cl_int state = CL_QUEUED;
    TRY(opencl_event_state(event, &state));
    *done = state == CL_COMPLETE;
    if (!*done)
        return ANYDSL_OK;
    // Only a wait makes the results visible to the host.
    TRY(CL_STATUS(clWaitForEvents, 1, &event));
    return opencl_check_device(device);
}

anydsl_status_t opencl_mark_elapsed(void *device, void *start, void *end, int64_t *ns)
{
    (void)device;
    cl_ulong start_ns = 0;
    cl_ulong end_ns = 0;
    TRY(read_time(start, &start_ns));
    TRY(read_time(end, &end_ns));
    *ns = (int64_t)(end_ns - start_ns);
    return ANYDSL_OK;
}

void opencl_mark_drop(void *device, void *mark)
{
    (void)device;
    CL(clReleaseEvent, opencl_event_of(mark));
}

static void CL_CALLBACK deliver(cl_event event, cl_int state, void *user)
{
    (void)event, (void)state;
    struct notice *notice = user;
    notice->deliver(notice);
}

bool opencl_mark_notify(void *device, void *mark, struct notice *notice)
{
    (void)device;
    return CL(clSetEventCallback, opencl_event_of(mark), CL_COMPLETE, deliver, notice) ==
           CL_SUCCESS;
}
