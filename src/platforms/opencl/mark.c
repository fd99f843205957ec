#include "platforms/opencl/mark.h"

#include "platforms/opencl/device.h"

static anydsl_status_t read_time(void *mark, cl_ulong *ns)
{
    cl_event event = opencl_event_of(mark);
    cl_profiling_info which = event == mark ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START;
    return CL_STATUS(clGetEventProfilingInfo, event, which, sizeof *ns, ns, NULL);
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
    return opencl_end_wait(device);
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
    // The thread that ran the command calls back. A GPU's driver may take milliseconds.
    notice->is_prompt = ((const struct opencl_device *)device)->is_cpu;
    return CL(clSetEventCallback, opencl_event_of(mark), CL_COMPLETE, deliver, notice) ==
           CL_SUCCESS;
}
