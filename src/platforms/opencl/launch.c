#include "platforms/opencl/launch.h"

#include "base/numbers.h"
#include "platforms/opencl/level_zero.h"
#include "platforms/opencl/mark.h"
#include "platforms/opencl/mirror.h"
#include "platforms/opencl/program.h"

#include <string.h>

static anydsl_status_t find_object(struct opencl_queue *queue, const struct opencl_kernel *kernel,
                                   struct opencl_kernel_object **result)
{
    struct opencl_kernel_objects *objects = &queue->kernel_objects;
    struct opencl_kernel_object *object = opencl_find_kernel_object(objects, kernel->objects);
    if (!object) {
        cl_kernel handle = NULL;
        TRY(CL_CREATE(&handle, clCreateKernel, kernel->program, kernel->name));
        TRY(opencl_add_kernel_object(objects, kernel->objects, handle, kernel->parameter_count));
        object = opencl_find_kernel_object(objects, kernel->objects);
    }
    *result = object;
    // A new buffer may have the handle of a freed one, and must still be set.
    const uint64_t buffers_freed = queue->device->buffers_freed;
    for (uint32_t i = 0; object->buffers_freed != buffers_freed && i < object->slot_count; i++)
        object->slots[i].size = 0;
    object->buffers_freed = buffers_freed;
    return ANYDSL_OK;
}

/// The buffer is no larger than the struct, since drivers limit a `__constant` buffer's size.
static anydsl_status_t upload_struct(struct opencl_queue *queue, struct opencl_slot *slot,
                                     const void *data, size_t size)
{
    if (!slot->struct_buffer || slot->struct_size != size) {
        cl_mem buffer = NULL;
        TRY(opencl_create_buffer(queue->device, 0, max_u64(size, 1), NULL, &buffer));
        if (slot->struct_buffer)
            CL(clReleaseMemObject, slot->struct_buffer);
        *slot = (struct opencl_slot){.struct_buffer = buffer, .struct_size = size};
    }
    if (size == 0)
        return ANYDSL_OK;
    return CL_ENQUEUE(queue, clEnqueueWriteBuffer, slot->struct_buffer, CL_FALSE, 0, size, data);
}

/// Most arguments are the same from launch to launch, and drivers allocate to set one.
static anydsl_status_t set_if_changed(struct opencl_kernel_object *object, cl_uint position,
                                      size_t size, const void *value)
{
    struct opencl_slot *slot = &object->slots[position];
    uint64_t small = 0;
    const size_t small_size = size <= sizeof small ? size : 0;
    memcpy(&small, value, small_size);
    if (small_size != 0 && slot->size == small_size && slot->value == small)
        return ANYDSL_OK;
    slot->size = 0;
    TRY(opencl_set_argument(object->handle, position, size, value));
    slot->value = small;
    slot->size = small_size;
    return ANYDSL_OK;
}

static anydsl_status_t set_arguments(struct opencl_queue *queue, const struct launch *launch,
                                     struct opencl_kernel_object *object,
                                     struct opencl_views *views)
{
    cl_kernel handle = object->handle;
    const struct opencl_kernel *kernel = launch->kernel;
    for (uint32_t position = 0, i = 0; position < kernel->parameter_count; position++) {
        const anydsl_parameter_kind_t takes = kernel->parameters[position].kind;
        if (takes == ANYDSL_PARAMETER_SHARED) {
            TRY(opencl_set_argument(handle, position, launch->shared_bytes, NULL));
            continue;
        }
        const struct argument *argument = &launch->arguments[i];
        const void *value = launch->values[i++];
        struct opencl_slot *slot = &object->slots[position];
        if (argument->memory && !argument->memory->opaque) {
            void *pointer = NULL;
            memcpy(&pointer, value, sizeof pointer);
            slot->size = 0;
            if (argument->memory->is_mirrored && !views->items)
                TRY(opencl_start_mirrors(queue, launch, views));
            TRY(argument->memory->is_mirrored ? opencl_pass_mirror(views, pointer, handle, position)
                : level_zero_is_usm(queue->device, argument->memory)
                    ? level_zero_pass_usm(queue->device, pointer, handle, position)
                    : CL_STATUS(clSetKernelArgSVMPointer, handle, position, pointer));
        } else if (argument->kind == ANYDSL_ARG_STRUCT && takes == ANYDSL_PARAMETER_POINTER) {
            TRY(upload_struct(queue, slot, value, argument->size));
            TRY(set_if_changed(object, position, sizeof(void *), &slot->struct_buffer));
        } else {
            TRY(set_if_changed(object, position, argument->size, value));
        }
    }
    return ANYDSL_OK;
}

/// `event`, if not NULL, is the caller's to release, also after a failure.
static anydsl_status_t enqueue_kernel(struct opencl_queue *queue, const struct launch *launch,
                                      struct opencl_kernel_object *object, cl_event *event)
{
    const size_t grid[] = {launch->grid[0], launch->grid[1], launch->grid[2]};
    const size_t block[] = {launch->block[0], launch->block[1], launch->block[2]};
    const bool tracked = opencl_tracks(queue, !object->has_run);
    if (tracked)
        TRY(opencl_tracker_reserve(&queue->tracker));
    cl_event own = NULL;
    cl_int error = CL(clEnqueueNDRangeKernel, queue->handle, object->handle, 3, NULL, grid, block,
                      0, NULL, event || tracked ? &own : NULL);
    if (error == CL_INVALID_WORK_GROUP_SIZE)
        return fail(ANYDSL_INVALID_ARGUMENT, "a block of %zu x %zu x %zu is too large for it",
                    block[0], block[1], block[2]);
    TRY(opencl_check("clEnqueueNDRangeKernel", error));
    object->has_run = true;
    if (event)
        *event = own;
    if (event && tracked && CL_STATUS(clRetainEvent, own) != ANYDSL_OK)
        return opencl_fail_queued(queue);
    if (tracked)
        opencl_tracker_add(&queue->tracker, own);
    return ANYDSL_OK;
}

static anydsl_status_t enqueue(struct opencl_queue *queue, const struct launch *launch,
                               cl_event *event)
{
    struct opencl_kernel_object *object = NULL;
    TRY(find_object(queue, launch->kernel, &object));
    struct opencl_views views = {0};
    anydsl_status_t status = set_arguments(queue, launch, object, &views);
    if (status == ANYDSL_OK && queue->device->lists_pointers)
        status = level_zero_begin_launch(queue->device, object->handle, &object->pointer_list);
    if (status == ANYDSL_OK) {
        status = enqueue_kernel(queue, launch, object, event);
        if (queue->device->lists_pointers)
            level_zero_end_launch(queue->device);
    }
    return views.items ? opencl_finish_mirrors(queue, &views, status) : status;
}

anydsl_status_t opencl_launch(void *opened, const struct launch *launch)
{
    struct opencl_queue *queue = opened;
    // Mirrors are written back after the kernel.
    const bool keeps = opencl_keeps_launch(queue) && queue->device->has_fine_svm;
    cl_event event = NULL;
    const anydsl_status_t status = enqueue(queue, launch, keeps ? &event : NULL);
    if (event)
        opencl_keep_launch(queue, event);
    TRY(status);
    return opencl_flush_if_idle(queue);
}

anydsl_status_t opencl_launch_timed(void *opened, const struct launch *launch, void **start,
                                    void **end)
{
    struct opencl_queue *queue = opened;
    cl_event event = NULL;
    anydsl_status_t status = enqueue(queue, launch, &event);
    if (status == ANYDSL_OK && (CL_STATUS(clFlush, queue->handle) != ANYDSL_OK ||
                                CL_STATUS(clRetainEvent, event) != ANYDSL_OK))
        status = opencl_fail_queued(queue);
    if (status != ANYDSL_OK && event)
        CL(clReleaseEvent, event);
    TRY(status);
    *start = opencl_mark_of_start(event);
    *end = event;
    return ANYDSL_OK;
}
