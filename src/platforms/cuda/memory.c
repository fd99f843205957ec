#include "platforms/cuda/memory.h"

#include "base/numbers.h"
#include "platforms/cuda/queue.h"

static anydsl_status_t allocate(struct memory *memory)
{
    if (memory->kind == MEMORY_PINNED) {
        memory->copy_as_host = true;
        return CU(MemHostAlloc, &memory->pointer, memory->size,
                  CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    }
    CUdeviceptr address = 0;
    anydsl_status_t status = memory->kind == MEMORY_UNIFIED
                                 ? CU(MemAllocManaged, &address, memory->size, CU_MEM_ATTACH_GLOBAL)
                                 : CU(MemAlloc, &address, memory->size);
    memory->pointer = (void *)(uintptr_t)address;
    return status;
}

anydsl_status_t cuda_alloc(void *device, struct memory *memory)
{
    TRY(cuda_enter(device));
    anydsl_status_t status = cuda_leave(CAPTURE_SAFE(allocate(memory)));
    // The size is the only argument that can be invalid, by being beyond any address space.
    return status == ANYDSL_INVALID_ARGUMENT ? ANYDSL_OUT_OF_MEMORY : status;
}

void cuda_free(void *device, const struct memory *memory)
{
    // This fails only where the context is lost, and its memory with it.
    if (cuda_enter(device) == ANYDSL_OK)
        cuda_leave(CAPTURE_SAFE(memory->kind == MEMORY_PINNED
                                    ? CU(MemFreeHost, memory->pointer)
                                    : CU(MemFree, (uintptr_t)memory->pointer)));
}

anydsl_status_t cuda_device_pointer(void *device, void *host_pointer, void **pointer)
{
    CUdeviceptr address = 0;
    TRY(cuda_enter(device));
    anydsl_status_t status = cuda_leave(CU(MemHostGetDevicePointer, &address, host_pointer, 0));
    if (status == ANYDSL_INVALID_ARGUMENT)
        return fail(status, "%p is not pinned host memory", host_pointer);
    *pointer = (void *)(uintptr_t)address;
    return status;
}

/// One end of a copy, as the driver takes it.
struct end {
    CUdeviceptr address;
    CUcontext context; // NULL unless the memory is a GPU's alone.
};

/// Asks the driver about another library's memory. It would take an address that it does not know
/// for the host's, and crash on it.
static anydsl_status_t check_foreign(const struct region *region, size_t size, bool *on_gpu)
{
    unsigned type = 0;
    unsigned managed = 0;
    CUdeviceptr start = 0;
    size_t length = 0;
    CUpointer_attribute attributes[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *values[] = {&type, &managed, &start, &length};
    CUdeviceptr base = (uintptr_t)region->base;
    TRY(CU(PointerGetAttributes, COUNT_OF(attributes), attributes, values, base));
    if (type == 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "%p is unknown to the CUDA driver", region->base);
    *on_gpu = type == CU_MEMORYTYPE_DEVICE && !managed;

    if (base - start >= length)
        return ANYDSL_OK;
    size_t room = length - (base - start);
    if (region->offset > room || size > room - region->offset)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "%zu bytes at offset %zu do not fit the %zu bytes allocated from %p on", size,
                    region->offset, room, region->base);
    return ANYDSL_OK;
}

static anydsl_status_t locate(const struct region *region, size_t size, struct end *end)
{
    const struct cuda_device *device = region->device;
    bool on_gpu = device && region->memory && region->memory->kind == MEMORY_DEVICE;
    if (device && !region->memory)
        TRY(check_foreign(region, size, &on_gpu));
    end->address = (uintptr_t)region->base + region->offset;
    end->context = on_gpu ? device->context : NULL;
    return ANYDSL_OK;
}

static anydsl_status_t enqueue_copy(CUstream stream, const struct copy *copy)
{
    struct end from;
    struct end to;
    TRY(locate(&copy->from, copy->extent[0], &from));
    TRY(locate(&copy->to, copy->extent[0], &to));
    if (from.context && to.context && from.context != to.context)
        return CU(MemcpyPeerAsync, to.address, to.context, from.address, from.context,
                  copy->extent[0], stream);
    return CU(MemcpyAsync, to.address, from.address, copy->extent[0], stream);
}

anydsl_status_t cuda_copy(void *handle, const struct copy *copy)
{
    const struct cuda_queue *queue = handle;
    TRY(cuda_enter(queue->device));
    return cuda_leave(CAPTURE_SAFE(enqueue_copy(queue->stream, copy)));
}
