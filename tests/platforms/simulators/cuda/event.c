#include "platforms/simulators/cuda/state.h"

#include "os/clock.h"

#include <stdlib.h>

// Drivers export both ABIs, the second from 12.8 on.
#undef cuEventElapsedTime
__attribute__((visibility("default"))) CUresult cuEventElapsedTime(float *, CUevent, CUevent);
__attribute__((visibility("default"))) CUresult cuEventElapsedTime_v2(float *, CUevent, CUevent);

struct event {
    struct context *context;
    bool timed;
    struct point *latest; // NULL until it is recorded.
};

static CUresult event_of(CUevent handle, struct event **event)
{
    *event = handle_object(HANDLE_EVENT, handle);
    return *event ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventCreate(CUevent *handle, unsigned flags)
{
    ENTER_CONTEXT();
    struct event *event = sim_allocate(sizeof *event);
    *event = (struct event){.context = context, .timed = !(flags & CU_EVENT_DISABLE_TIMING)};
    *handle = handle_create(HANDLE_EVENT, event);
    context->census.events++;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent handle)
{
    ENTER_CONTEXT();
    struct event *event = NULL;
    REQUIRE(event_of(handle, &event));
    handle_destroy(handle);
    event->context->census.events--;
    point_release(event->latest);
    free(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle)
{
    ENTER_CONTEXT();
    struct event *event = NULL;
    struct stream *stream = NULL;
    REQUIRE(event_of(handle, &event));
    REQUIRE(stream_of(context, stream_handle, &stream));
    if (event->context != context)
        return REFUSE(CUDA_ERROR_INVALID_HANDLE, "ownership", "the event is another context's");
    point_release(event->latest);
    stream_take_turn(stream);
    event->latest = stream_point(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags)
{
    ENTER_CONTEXT();
    struct event *event = NULL;
    struct stream *stream = NULL;
    REQUIRE(event_of(handle, &event));
    REQUIRE(stream_of(context, stream_handle, &stream));
    if (flags != CU_EVENT_WAIT_DEFAULT)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "waits in graphs");
    stream_take_turn(stream);
    if (event->latest)
        stream_wait(stream, event->latest);
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent handle)
{
    ENTER_CONTEXT();
    struct event *event = NULL;
    REQUIRE(event_of(handle, &event));
    REQUIRE(event->context->error);
    return !event->latest || point_poll(event->latest) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent handle)
{
    ENTER_SYNCHRONIZATION();
    struct event *event = NULL;
    REQUIRE(event_of(handle, &event));
    if (!event->latest)
        return CUDA_SUCCESS;
    event->latest->references++;
    return point_await(event->context, event->latest);
}

CUresult cuEventElapsedTime(float *ms, CUevent start_handle, CUevent end_handle)
{
    ENTER_CONTEXT();
    struct event *start = NULL;
    struct event *end = NULL;
    REQUIRE(event_of(start_handle, &start));
    REQUIRE(event_of(end_handle, &end));
    if (start->context != end->context)
        return REFUSE(CUDA_ERROR_INVALID_HANDLE, "ownership", "the events are of two contexts");
    if (!start->latest || !end->latest || !start->timed || !end->timed)
        return REFUSE(CUDA_ERROR_INVALID_HANDLE, "event time", "an event has none");
    if (start->latest->stream || end->latest->stream)
        return REFUSE(CUDA_ERROR_NOT_READY, "event time", "an event is not complete");
    *ms = (float)((double)(int64_t)(end->latest->time_ns - start->latest->time_ns) / NS_PER_MS);
    if (*ms < 0 && !sim_setting("SIM_CUDA_SIGNED_TIME", 1))
        *ms = 0;
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime_v2(float *ms, CUevent start, CUevent end)
{
    if (driver.version < 12080)
        return REFUSE(CUDA_ERROR_NOT_SUPPORTED, "version", "%s is from CUDA 12.8", __func__);
    return cuEventElapsedTime(ms, start, end);
}
