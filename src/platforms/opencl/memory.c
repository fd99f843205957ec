#include "platforms/opencl/memory.h"

#include "platforms/opencl/mirror.h"

/// A driver may put off allocating until a buffer's first use, as NVIDIA's does. A failure then
/// would come too late for core to make room by emptying the pool.
static anydsl_status_t make_resident(const struct opencl_device *device, cl_mem buffer)
{
    TRY(opencl_check_allocation("clEnqueueMigrateMemObjects",
                                CL(clEnqueueMigrateMemObjects, device->utility_queue, 1, &buffer,
                                   CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL)));
    return opencl_check_allocation("clFinish", CL(clFinish, device->utility_queue));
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
        return opencl_alloc_mirrored(device, memory);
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

void opencl_free(void *opened, const struct memory *memory)
{
    struct opencl_device *device = opened;
    opencl_count_freed_buffer(device);
    if (memory->is_mirrored) {
        opencl_free_mirrored(device, memory);
        return;
    }
    if (memory->native)
        CL(clReleaseMemObject, memory->native);
    if (!memory->opaque)
        opencl.clSVMFree(device->context, memory->pointer);
}

anydsl_status_t opencl_buffer_of(const struct opencl_device *device, const struct memory *memory,
                                 cl_mem *buffer)
{
    // Commands on two buffers of the same memory are undefined, so all threads must get one.
    void **kept = (void **)&memory->native;
    void *earlier = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
    if (!earlier) {
        TRY(opencl_create_buffer(device, CL_MEM_USE_HOST_PTR, memory->size, memory->pointer,
                                 buffer));
        if (__atomic_compare_exchange_n(kept, &earlier, *buffer, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return ANYDSL_OK;
        CL(clReleaseMemObject, *buffer);
    }
    *buffer = earlier;
    return ANYDSL_OK;
}
