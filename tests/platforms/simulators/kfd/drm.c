// What ROCr calls of libdrm: a GPU's name and clock, and mappings at an address of the user's.
// A device's handle is its GPU id.
#include "os/clock.h"
#include "platforms/simulators/kfd/kfd.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

enum { VA_OP_MAP = 1, DRM_MAJOR = 3, DRM_MINOR = 57 };

/// The start of libdrm's `struct amdgpu_gpu_info`.
struct gpu_info {
    uint32_t identity[4];
    uint64_t flags, max_engine_clock, max_memory_clock;
    uint32_t geometry[8];
    uint32_t counter_khz;
};

struct imported_buffer {
    uint64_t handle;
    uint32_t gpu;
};

struct import_result {
    struct imported_buffer *buffer;
    uint64_t size;
};

EXPORTED int drmOpenRender(int minor);
EXPORTED int drmCommandWriteRead(int file, unsigned long command, void *data, unsigned long size);
EXPORTED int amdgpu_device_initialize(int file, uint32_t *major, uint32_t *minor, uintptr_t *gpu);
EXPORTED int amdgpu_device_deinitialize(uintptr_t gpu);
EXPORTED int amdgpu_device_get_fd(uintptr_t gpu);
EXPORTED const char *amdgpu_get_marketing_name(uintptr_t gpu);
EXPORTED int amdgpu_query_gpu_info(uintptr_t gpu, struct gpu_info *info);
EXPORTED int amdgpu_bo_import(uintptr_t gpu, int type, int file, struct import_result *result);
EXPORTED int amdgpu_bo_export(struct imported_buffer *buffer, int type, uint32_t *name);
EXPORTED int amdgpu_bo_free(struct imported_buffer *buffer);
EXPORTED int amdgpu_bo_va_op(struct imported_buffer *buffer, uint64_t offset, uint64_t size,
                             uint64_t address, uint64_t flags, uint32_t operation);

// ROCr initializes a device right after it has opened its file.
static _Thread_local uint32_t opened_gpu;

int open_render_node(int minor)
{
    opened_gpu = (uint32_t)(minor - FIRST_RENDER_MINOR + 1);
    return open_device_file();
}

int drmOpenRender(int minor)
{
    return open_render_node(minor);
}

int drmCommandWriteRead(int file, unsigned long command, void *data, unsigned long size)
{
    (void)file, (void)command;
    memset(data, 0, size); // Only the offset for mapping a buffer is asked for.
    return 0;
}

int amdgpu_device_initialize(int file, uint32_t *major, uint32_t *minor, uintptr_t *gpu)
{
    (void)file;
    *major = DRM_MAJOR;
    *minor = DRM_MINOR;
    *gpu = opened_gpu;
    return 0;
}

int amdgpu_device_deinitialize(uintptr_t gpu)
{
    (void)gpu;
    return 0;
}

int amdgpu_device_get_fd(uintptr_t gpu)
{
    (void)gpu;
    return open_device_file();
}

const char *amdgpu_get_marketing_name(uintptr_t gpu)
{
    (void)gpu;
    return "Stand-in AMD GPU";
}

int amdgpu_query_gpu_info(uintptr_t gpu, struct gpu_info *info)
{
    (void)gpu;
    *info = (struct gpu_info){.counter_khz = NS_PER_MS / GPU_NS_PER_TICK};
    return 0;
}

/// The file of an exported buffer is an eventfd whose count is the buffer's handle.
int amdgpu_bo_import(uintptr_t gpu, int type, int file, struct import_result *result)
{
    (void)type;
    eventfd_t handle = 0;
    if (eventfd_read(file, &handle) != 0)
        return -errno;
    *result = (struct import_result){sim_allocate(sizeof *result->buffer), 0};
    *result->buffer = (struct imported_buffer){handle, (uint32_t)gpu};
    return 0;
}

int amdgpu_bo_export(struct imported_buffer *buffer, int type, uint32_t *name)
{
    (void)type;
    *name = (uint32_t)buffer->handle;
    return 0;
}

int amdgpu_bo_free(struct imported_buffer *buffer)
{
    free(buffer);
    return 0;
}

/// ROCr maps only whole buffers.
int amdgpu_bo_va_op(struct imported_buffer *buffer, uint64_t offset, uint64_t size,
                    uint64_t address, uint64_t flags, uint32_t operation)
{
    (void)offset, (void)size, (void)flags;
    sim_lock();
    int error = map_buffer_at(buffer->handle, buffer->gpu, address, operation == VA_OP_MAP);
    sim_unlock();
    return -error;
}
