#include "platforms/cuda/memory.h"

#include "platforms/cuda/device.h"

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
    const anydsl_status_t status = IN_CONTEXT(device, allocate(memory));
    // The size is the only argument that can be invalid, by being beyond any address space.
    return status == ANYDSL_INVALID_ARGUMENT ? ANYDSL_OUT_OF_MEMORY : status;
}

void cuda_free(void *device, const struct memory *memory)
{
    // This fails only where the context is lost, and its memory with it.
    IN_CONTEXT(device, memory->kind == MEMORY_PINNED ? CU(MemFreeHost, memory->pointer)
                                                     : CU(MemFree, (uintptr_t)memory->pointer));
}

anydsl_status_t cuda_device_pointer(void *device, void *host_pointer, void **pointer)
{
    CUdeviceptr address = 0;
    const anydsl_status_t status =
        IN_CONTEXT(device, CU(MemHostGetDevicePointer, &address, host_pointer, 0));
    if (status == ANYDSL_INVALID_ARGUMENT)
        return fail(status, "%p is not pinned host memory", host_pointer);
    *pointer = (void *)(uintptr_t)address;
    return status;
}
