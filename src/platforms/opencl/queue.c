#include "platforms/opencl/opencl.h"

anydsl_status_t opencl_create_queue(const struct opencl_device *device, cl_command_queue *queue)
{
    cl_int error = CL_SUCCESS;
    *queue =
        CL(clCreateCommandQueue, device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &error);
    return opencl_check("clCreateCommandQueue", error);
}

static anydsl_status_t borrow(struct opencl_queue *queue, cl_command_queue wrapped)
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
    queue->handle = queue->stamp_queue = wrapped;
    if (properties & CL_QUEUE_PROFILING_ENABLE)
        return ANYDSL_OK;
    anydsl_status_t status = opencl_create_queue(queue->device, &queue->stamp_queue);
    if (status != ANYDSL_OK)
        CL(clReleaseCommandQueue, wrapped);
    return status;
}

anydsl_status_t opencl_queue_open(void *device, void *wrapped, const struct progress *progress,
                                  void **result)
{
    struct opencl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return fail_memory();
    queue->device = device;
    queue->progress = progress;
    anydsl_status_t status =
        opencl_create_buffer(device, 0, sizeof(cl_int), NULL, &queue->stamp_word);
    if (status == ANYDSL_OK)
        status = wrapped ? borrow(queue, wrapped) : opencl_create_queue(device, &queue->handle);
    if (status != ANYDSL_OK) {
        if (queue->stamp_word)
            CL(clReleaseMemObject, queue->stamp_word);
        free(queue);
        return status;
    }
    if (!wrapped)
        queue->stamp_queue = queue->handle;
    *result = queue;
    return ANYDSL_OK;
}

void opencl_queue_close(void *opened)
{
    struct opencl_queue *queue = opened;
    for (size_t i = 0; i < queue->kernel_count; i++) {
        if (queue->kernels[i])
            CL(clReleaseKernel, queue->kernels[i]->handle);
        free(queue->kernels[i]);
    }
    for (size_t i = 0; i < queue->struct_buffer_count; i++)
        if (queue->struct_buffers[i].handle)
            CL(clReleaseMemObject, queue->struct_buffers[i].handle);
    CL(clReleaseMemObject, queue->stamp_word);
    opencl_watch_end(queue);
    if (queue->stamp_queue != queue->handle)
        CL(clReleaseCommandQueue, queue->stamp_queue);
    CL(clReleaseCommandQueue, queue->handle);
    free(queue->kernels);
    free(queue->struct_buffers);
    free(queue);
}

anydsl_status_t opencl_queue_finish(void *opened)
{
    struct opencl_queue *queue = opened;
    TRY(CL_STATUS(clFinish, queue->handle));
    return opencl_check_device(queue->device);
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
    TRY(opencl_watch_prepare(queue));
    TRY(CL_STATUS(clEnqueueBarrierWithWaitList, queue->handle, 1, &event, &barrier));
    opencl_watch_add(queue, barrier);
    return ANYDSL_OK;
}

anydsl_status_t opencl_fail_queued(const struct opencl_queue *queue)
{
    CL(clFinish, queue->handle);
    return ANYDSL_DEVICE_LOST;
}

anydsl_status_t opencl_start_if_idle(const struct opencl_queue *queue)
{
    if (!opencl_was_idle(queue))
        return ANYDSL_OK;
    return CL_STATUS(clFlush, queue->handle) == ANYDSL_OK ? ANYDSL_OK : opencl_fail_queued(queue);
}
