// Device memory is a buffer object, or coarse SVM on 2.x. Pinned and unified memory is fine-grained
// SVM, or else host memory that is lent to kernels.
#include "platforms/opencl/loan.h"

// Intel's GPUs use host memory in place only if it starts a page.
enum { PAGE_BYTES = 4096 };

/// For the calls that take memory, each of which has its own word for a lack of it.
static anydsl_status_t check_allocation(const char *what, cl_int error)
{
    anydsl_status_t status = opencl_check(what, error);
    const bool no_room =
        error == CL_INVALID_BUFFER_SIZE || error == CL_OUT_OF_RESOURCES || error == CL_MAP_FAILURE;
    return no_room ? ANYDSL_OUT_OF_MEMORY : status;
}

anydsl_status_t opencl_create_buffer(const struct opencl_device *device, cl_mem_flags flags,
                                     size_t size, void *host, cl_mem *buffer)
{
    cl_int error = CL_SUCCESS;
    *buffer = CL(clCreateBuffer, device->context, CL_MEM_READ_WRITE | flags, size, host, &error);
    return check_allocation("clCreateBuffer", error);
}

anydsl_status_t opencl_alloc_svm(const struct opencl_device *device, cl_svm_mem_flags flags,
                                 size_t size, void **pointer)
{
    *pointer = CL(clSVMAlloc, device->context, CL_MEM_READ_WRITE | flags, size, 0);
    return *pointer ? ANYDSL_OK : fail(ANYDSL_OUT_OF_MEMORY, "clSVMAlloc failed");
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

anydsl_status_t opencl_alloc_host(const struct opencl_device *device, size_t size,
                                  struct opencl_host_memory *memory)
{
    void *data = NULL;
    cl_mem mapped = NULL;
    if (device->shares_memory) {
        if (posix_memalign(&data, PAGE_BYTES, size) != 0)
            return fail_memory();
    } else {
        // No call promises pinned memory, but drivers pin a host-side buffer that stays mapped.
        TRY(opencl_create_buffer(device, CL_MEM_ALLOC_HOST_PTR, size, NULL, &mapped));
        cl_int error = CL_SUCCESS;
        data = CL(clEnqueueMapBuffer, device->utility_queue, mapped, CL_TRUE,
                  CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &error);
        if (error != CL_SUCCESS)
            CL(clReleaseMemObject, mapped);
        TRY(check_allocation("clEnqueueMapBuffer", error));
    }
    *memory = (struct opencl_host_memory){data, mapped};
    return ANYDSL_OK;
}

static void free_host(const struct opencl_device *device, struct opencl_host_memory memory)
{
    if (!memory.mapped) {
        free(memory.data);
        return;
    }
    if (CL(clEnqueueUnmapMemObject, device->utility_queue, memory.mapped, memory.data, 0, NULL,
           NULL) == CL_SUCCESS)
        CL(clFlush, device->utility_queue);
    CL(clReleaseMemObject, memory.mapped);
}

static anydsl_status_t allocate_lendable(const struct opencl_device *device, struct memory *memory)
{
    struct opencl_block *block = calloc(1, sizeof *block);
    if (!block)
        return fail_memory();
    anydsl_status_t status = opencl_alloc_host(device, memory->size, &block->own);
    if (status != ANYDSL_OK) {
        free(block);
        return status;
    }
    memory->pointer = block->own.data;
    memory->native = block;
    memory->is_lent = true;
    return ANYDSL_OK;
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
        return opencl_alloc_svm(device, grain, memory->size, &memory->pointer);
    }
    if (memory->copy_as_host)
        return allocate_lendable(device, memory);
    cl_mem buffer = NULL;
    TRY(opencl_create_buffer(device, 0, memory->size, NULL, &buffer));
    // A CPU has no memory of its own, and no thread free for a command while it runs a kernel.
    anydsl_status_t status = device->is_cpu ? ANYDSL_OK : make_resident(device, buffer);
    if (status != ANYDSL_OK)
        CL(clReleaseMemObject, buffer);
    memory->pointer = memory->native = buffer;
    memory->opaque = true;
    return status;
}

static void free_lendable(const struct opencl_device *device, const struct memory *memory)
{
    struct opencl_block *block = memory->native;
    if (block->svm)
        opencl.clSVMFree(device->context, block->svm);
    free_host(device, block->copy);
    free_host(device, block->own);
    free(block->original);
    free(block);
}

void opencl_free(void *opened, const struct memory *memory)
{
    struct opencl_device *device = opened;
    device->buffers_freed++;
    if (opencl_is_lent(memory))
        free_lendable(device, memory);
    else if (memory->opaque)
        CL(clReleaseMemObject, memory->native);
    else
        opencl.clSVMFree(device->context, memory->pointer);
}

static anydsl_status_t enqueue_copy(struct opencl_queue *queue, const struct copy *copy)
{
    const struct region *from = &copy->from;
    const struct region *to = &copy->to;
    if (queue->device->buffers_are_svm)
        return CL_ENQUEUE(queue, clEnqueueSVMMemcpy, CL_FALSE, (char *)to->base + to->offset,
                          (char *)from->base + from->offset, copy->size);
    if (!from->device)
        return CL_ENQUEUE(queue, clEnqueueWriteBuffer, to->base, CL_FALSE, to->offset, copy->size,
                          (char *)from->base + from->offset);
    if (!to->device)
        return CL_ENQUEUE(queue, clEnqueueReadBuffer, from->base, CL_FALSE, from->offset,
                          copy->size, (char *)to->base + to->offset);
    return CL_ENQUEUE(queue, clEnqueueCopyBuffer, from->base, to->base, from->offset, to->offset,
                      copy->size);
}

anydsl_status_t opencl_copy(void *queue, const struct copy *copy)
{
    TRY(enqueue_copy(queue, copy));
    return opencl_start_if_idle(queue);
}
