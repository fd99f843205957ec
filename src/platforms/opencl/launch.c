#include "base/numbers.h"
#include "platforms/opencl/loan.h"

#include <string.h>

enum { SMALLEST_STRUCT_BUFFER = 1024 };

// The largest `__constant` argument that every device takes. What counts is the buffer's size.
#define CONSTANT_BYTES (64 * KIB)

/// Grows a zero-filled array to hold `index`. NULL without memory.
static void *grow(void *items, size_t *count, size_t item_size, size_t index)
{
    if (index < *count)
        return items;
    size_t new_count = 2 * index + 1;
    char *grown = reallocarray(items, new_count, item_size);
    if (grown) {
        memset(grown + *count * item_size, 0, (new_count - *count) * item_size);
        *count = new_count;
    }
    return grown;
}

static anydsl_status_t create_instance(const struct opencl_kernel *kernel,
                                       struct opencl_instance **result)
{
    struct opencl_instance *instance =
        calloc(1, sizeof *instance + kernel->parameter_count * sizeof(struct opencl_held));
    if (!instance)
        return fail_memory();
    cl_int error = CL_SUCCESS;
    instance->handle = CL(clCreateKernel, kernel->program, kernel->name, &error);
    if (error == CL_SUCCESS)
        *result = instance;
    else
        free(instance);
    return opencl_check("clCreateKernel", error);
}

static anydsl_status_t own_instance(struct opencl_queue *queue, const struct opencl_kernel *kernel,
                                    struct opencl_instance **result)
{
    struct opencl_instance **kernels =
        grow(queue->kernels, &queue->kernel_count, sizeof(void *), kernel->index);
    if (!kernels)
        return fail_memory();
    queue->kernels = kernels;
    if (!kernels[kernel->index])
        TRY(create_instance(kernel, &kernels[kernel->index]));
    struct opencl_instance *instance = *result = kernels[kernel->index];
    const uint64_t buffers_freed = queue->device->buffers_freed;
    if (instance->buffers_freed != buffers_freed)
        memset(instance->held, 0, kernel->parameter_count * sizeof(struct opencl_held));
    instance->buffers_freed = buffers_freed;
    return ANYDSL_OK;
}

static anydsl_status_t upload_struct(struct opencl_queue *queue, uint32_t position,
                                     const void *data, size_t size, cl_mem *handle)
{
    struct opencl_buffer *buffers =
        grow(queue->struct_buffers, &queue->struct_buffer_count, sizeof *buffers, position);
    if (!buffers)
        return fail_memory();
    queue->struct_buffers = buffers;
    struct opencl_buffer *buffer = &buffers[position];
    const size_t most = max_u64(size, CONSTANT_BYTES);
    if (!buffer->handle || buffer->size < size || buffer->size > most) {
        size_t capacity = min_u64(max_u64(2 * size, SMALLEST_STRUCT_BUFFER), most);
        cl_mem fitting = NULL;
        TRY(opencl_create_buffer(queue->device, 0, capacity, NULL, &fitting));
        if (buffer->handle) {
            queue->device->buffers_freed++;
            CL(clReleaseMemObject, buffer->handle);
        }
        *buffer = (struct opencl_buffer){fitting, capacity};
    }
    *handle = buffer->handle;
    if (size == 0)
        return ANYDSL_OK;
    return CL_ENQUEUE(queue, clEnqueueWriteBuffer, buffer->handle, CL_FALSE, 0, size, data);
}

anydsl_status_t opencl_set_argument(cl_kernel kernel, cl_uint position, size_t size,
                                    const void *value)
{
    cl_int error = CL(clSetKernelArg, kernel, position, size, value);
    if (error == CL_INVALID_ARG_SIZE)
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u does not have size %zu", position, size);
    return opencl_check("clSetKernelArg", error);
}

/// Most arguments are the same from launch to launch, and drivers allocate to set one.
static anydsl_status_t update_value(struct opencl_instance *instance, cl_uint position, size_t size,
                                    const void *value)
{
    struct opencl_held *held = &instance->held[position];
    struct opencl_held wanted = {.size = size <= sizeof wanted.value ? size : 0};
    memcpy(&wanted.value, value, wanted.size);
    if (wanted.size != 0 && held->size == wanted.size && held->value == wanted.value)
        return ANYDSL_OK;
    held->size = 0;
    TRY(opencl_set_argument(instance->handle, position, size, value));
    *held = wanted;
    return ANYDSL_OK;
}

static anydsl_status_t set_arguments(struct opencl_queue *queue, const struct launch *launch,
                                     struct opencl_instance *instance, struct opencl_loans *loans)
{
    cl_kernel handle = instance->handle;
    const struct opencl_kernel *kernel = launch->kernel;
    for (uint32_t position = 0, i = 0; position < kernel->parameter_count; position++) {
        const enum parameter_kind takes = kernel->parameters[position].kind;
        if (takes == PARAMETER_SHARED) {
            TRY(opencl_set_argument(handle, position, launch->shared_bytes, NULL));
            continue;
        }
        const struct argument *argument = &launch->arguments[i];
        const void *value = launch->values[i++];
        const struct memory *memory = argument->memory;
        cl_mem buffer = NULL;
        if (memory && !memory->opaque) {
            void *pointer = NULL;
            memcpy(&pointer, value, sizeof pointer);
            instance->held[position].size = 0;
            if (!memory->is_lent) {
                TRY(CL_STATUS(clSetKernelArgSVMPointer, handle, position, pointer));
                continue;
            }
            if (loans->count == 0)
                TRY(opencl_lend(queue, launch, loans));
            TRY(opencl_pass_loan(loans, pointer, handle, position));
            continue;
        }
        if (argument->kind == ANYDSL_ARG_STRUCT && takes == PARAMETER_POINTER) {
            TRY(upload_struct(queue, position, value, argument->size, &buffer));
        }
        TRY(buffer ? update_value(instance, position, sizeof(void *), &buffer)
                   : update_value(instance, position, argument->size, value));
    }
    return ANYDSL_OK;
}

/// `event` is the caller's to release, also after a failure.
static anydsl_status_t enqueue_kernel(struct opencl_queue *queue, const struct launch *launch,
                                      struct opencl_instance *instance, cl_event *event)
{
    const size_t grid[] = {launch->grid[0], launch->grid[1], launch->grid[2]};
    const size_t block[] = {launch->block[0], launch->block[1], launch->block[2]};
    const bool watched = opencl_watches(queue, !instance->has_run);
    if (watched)
        TRY(opencl_watch_prepare(queue));
    cl_event own = NULL;
    cl_int error = CL(clEnqueueNDRangeKernel, queue->handle, instance->handle, 3, NULL, grid, block,
                      0, NULL, event || watched ? &own : NULL);
    if (error == CL_INVALID_WORK_GROUP_SIZE)
        return fail(ANYDSL_INVALID_ARGUMENT, "a block of %zu x %zu x %zu is too large for it",
                    block[0], block[1], block[2]);
    TRY(opencl_check("clEnqueueNDRangeKernel", error));
    instance->has_run = true;
    if (event)
        *event = own;
    if (event && watched && CL_STATUS(clRetainEvent, own) != ANYDSL_OK)
        return opencl_fail_queued(queue);
    if (watched)
        opencl_watch_add(queue, own);
    return ANYDSL_OK;
}

static anydsl_status_t enqueue(struct opencl_queue *queue, const struct launch *launch,
                               cl_event *event)
{
    struct opencl_instance *instance = NULL;
    TRY(own_instance(queue, launch->kernel, &instance));
    struct opencl_loans loans = {0};
    anydsl_status_t status = set_arguments(queue, launch, instance, &loans);
    if (status == ANYDSL_OK)
        status = enqueue_kernel(queue, launch, instance, event);
    return loans.count == 0 ? status : opencl_return_loans(queue, &loans, status);
}

anydsl_status_t opencl_launch(void *queue, const struct launch *launch)
{
    TRY(enqueue(queue, launch, NULL));
    return opencl_start_if_idle(queue);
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
