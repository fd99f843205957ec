// Device memory is a buffer object, or coarse SVM on 2.x. Pinned and unified memory is fine-grained
// SVM, or else a host-side buffer that stays mapped.
#include "platforms/opencl/opencl.h"

/// For the calls that take memory, each of which has its own word for a lack of it.
static anydsl_status_t check_allocation(const char *what, cl_int error)
{
    anydsl_status_t status = opencl_check(what, error);
    const bool no_room =
        error == CL_INVALID_BUFFER_SIZE || error == CL_OUT_OF_RESOURCES || error == CL_MAP_FAILURE;
    return no_room ? ANYDSL_OUT_OF_MEMORY : status;
}

static anydsl_status_t create_buffer(const struct opencl_device *device, cl_mem_flags flags,
                                     size_t size, cl_mem *buffer)
{
    cl_int error = CL_SUCCESS;
    *buffer = CL(clCreateBuffer, device->context, flags, size, NULL, &error);
    return check_allocation("clCreateBuffer", error);
}

/// A driver may put off allocating until a buffer's first use, as NVIDIA's does. A failure then
/// would come too late for core to make room by emptying the pool.
static anydsl_status_t make_resident(const struct opencl_device *device, cl_mem buffer)
{
    TRY(check_allocation("clEnqueueMigrateMemObjects",
                         CL(clEnqueueMigrateMemObjects, device->utility_queue, 1, &buffer,
                            CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL)));
    return check_allocation("clFinish", CL(clFinish, device->utility_queue));
}

static anydsl_status_t allocate_mapped(const struct opencl_device *device, struct memory *memory)
{
    cl_mem buffer = NULL;
    TRY(create_buffer(device, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, memory->size, &buffer));
    cl_int error = CL_SUCCESS;
    memory->pointer = CL(clEnqueueMapBuffer, device->utility_queue, buffer, CL_TRUE,
                         CL_MAP_READ | CL_MAP_WRITE, 0, memory->size, 0, NULL, NULL, &error);
    if (error != CL_SUCCESS)
        CL(clReleaseMemObject, buffer);
    memory->native = buffer;
    return check_allocation("clEnqueueMapBuffer", error);
}

anydsl_status_t opencl_alloc(void *opened, struct memory *memory)
{
    const struct opencl_device *device = opened;
    memory->copy_as_host = memory->kind != MEMORY_DEVICE;
    // Some drivers accept any size, and then crash or fail at its first use.
    if (!memory->copy_as_host && memory->size > device->memory_bytes)
        return fail(ANYDSL_OUT_OF_MEMORY, "the device has %zu bytes", (size_t)device->memory_bytes);
    if (memory->copy_as_host ? device->has_fine_svm : device->buffers_are_svm) {
        cl_svm_mem_flags grain = memory->copy_as_host ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
        memory->pointer =
            CL(clSVMAlloc, device->context, CL_MEM_READ_WRITE | grain, memory->size, 0);
        return memory->pointer ? ANYDSL_OK : fail(ANYDSL_OUT_OF_MEMORY, "clSVMAlloc failed");
    }
    if (memory->copy_as_host)
        return allocate_mapped(device, memory);
    cl_mem buffer = NULL;
    TRY(create_buffer(device, CL_MEM_READ_WRITE, memory->size, &buffer));
    // A CPU has no memory of its own, and no thread free for a command while it runs a kernel.
    anydsl_status_t status = device->is_cpu ? ANYDSL_OK : make_resident(device, buffer);
    if (status != ANYDSL_OK)
        CL(clReleaseMemObject, buffer);
    memory->pointer = memory->native = buffer;
    memory->opaque = true;
    return status;
}

void opencl_free(void *opened, const struct memory *memory)
{
    struct opencl_device *device = opened;
    device->buffers_freed++;
    if (!memory->native) {
        opencl.clSVMFree(device->context, memory->pointer);
        return;
    }
    if (!memory->opaque && CL(clEnqueueUnmapMemObject, device->utility_queue, memory->native,
                              memory->pointer, 0, NULL, NULL) == CL_SUCCESS)
        CL(clFlush, device->utility_queue);
    CL(clReleaseMemObject, memory->native);
}

static anydsl_status_t enqueue_copy(const struct opencl_queue *queue, const struct copy *copy)
{
    const struct region *from = &copy->from;
    const struct region *to = &copy->to;
    if (queue->device->buffers_are_svm)
        return CL_STATUS(clEnqueueSVMMemcpy, queue->handle, CL_FALSE, (char *)to->base + to->offset,
                         (char *)from->base + from->offset, copy->size, 0, NULL, NULL);
    if (!from->device)
        return CL_STATUS(clEnqueueWriteBuffer, queue->handle, to->base, CL_FALSE, to->offset,
                         copy->size, (char *)from->base + from->offset, 0, NULL, NULL);
    if (!to->device)
        return CL_STATUS(clEnqueueReadBuffer, queue->handle, from->base, CL_FALSE, from->offset,
                         copy->size, (char *)to->base + to->offset, 0, NULL, NULL);
    return CL_STATUS(clEnqueueCopyBuffer, queue->handle, from->base, to->base, from->offset,
                     to->offset, copy->size, 0, NULL, NULL);
}

anydsl_status_t opencl_copy(void *queue, const struct copy *copy)
{
    TRY(enqueue_copy(queue, copy));
    return opencl_start_if_idle(queue);
}
