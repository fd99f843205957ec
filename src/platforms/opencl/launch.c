#include "base/numbers.h"
#include "platforms/opencl/opencl.h"

#include <string.h>

enum { SMALLEST_STRUCT_BUFFER = 1024 };

// The largest `__constant` argument that every device takes. What counts is the buffer's size.
#define CONSTANT_BYTES (64 * KIB)

/// Host memory that one launch uses through buffers, on a device without fine-grained SVM.
struct loans {
    uint32_t count;
    // By rising address. Each reaches to the end of its block, so of two in one block the later
    // must come back last, or the earlier's stale copy of its bytes would replace the results.
    struct loan {
        void *pointer;
        struct opencl_buffer buffer;
    } items[OPENCL_MAX_LOANS];
};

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
        cl_int error = CL_SUCCESS;
        cl_mem fitting =
            CL(clCreateBuffer, queue->device->context, CL_MEM_READ_WRITE, capacity, NULL, &error);
        TRY(opencl_check("clCreateBuffer", error));
        if (buffer->handle) {
            queue->device->buffers_freed++;
            CL(clReleaseMemObject, buffer->handle);
        }
        *buffer = (struct opencl_buffer){fitting, capacity};
    }
    *handle = buffer->handle;
    return size == 0 ? ANYDSL_OK
                     : CL_STATUS(clEnqueueWriteBuffer, queue->handle, buffer->handle, CL_FALSE, 0,
                                 size, data, 0, NULL, NULL);
}

/// Writing a buffer from the memory that backs it, and reading it back there, brings a device's own
/// copy up to date and costs nothing where it has none.
static anydsl_status_t lend(const struct opencl_queue *queue, const struct memory *memory,
                            void *pointer, struct loans *loans, cl_mem *handle)
{
    for (uint32_t i = 0; i < loans->count; i++) {
        if (loans->items[i].pointer == pointer) {
            *handle = loans->items[i].buffer.handle;
            return ANYDSL_OK;
        }
    }
    if (loans->count == OPENCL_MAX_LOANS)
        return fail(ANYDSL_UNSUPPORTED, "this device takes at most %d pinned or unified arguments",
                    OPENCL_MAX_LOANS);
    size_t size = memory->size - (size_t)((char *)pointer - (char *)memory->pointer);
    cl_int error = CL_SUCCESS;
    *handle = CL(clCreateBuffer, queue->device->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                 size, pointer, &error);
    TRY(opencl_check("clCreateBuffer", error));
    uint32_t place = loans->count++;
    for (; place > 0 && (uintptr_t)loans->items[place - 1].pointer > (uintptr_t)pointer; place--)
        loans->items[place] = loans->items[place - 1];
    loans->items[place] = (struct loan){pointer, {*handle, size}};
    return CL_STATUS(clEnqueueWriteBuffer, queue->handle, *handle, CL_FALSE, 0, size, pointer, 0,
                     NULL, NULL);
}

static anydsl_status_t return_loans(const struct opencl_queue *queue, const struct loans *loans,
                                    anydsl_status_t status)
{
    for (const struct loan *loan = loans->items; loan < loans->items + loans->count; loan++) {
        if (status == ANYDSL_OK &&
            CL_STATUS(clEnqueueReadBuffer, queue->handle, loan->buffer.handle, CL_FALSE, 0,
                      loan->buffer.size, loan->pointer, 0, NULL, NULL) != ANYDSL_OK)
            status = opencl_fail_queued(queue);
        CL(clReleaseMemObject, loan->buffer.handle);
    }
    return status;
}

static anydsl_status_t set_value(cl_kernel handle, cl_uint position, size_t size, const void *value)
{
    cl_int error = CL(clSetKernelArg, handle, position, size, value);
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
    TRY(set_value(instance->handle, position, size, value));
    *held = wanted;
    return ANYDSL_OK;
}

static anydsl_status_t set_arguments(struct opencl_queue *queue, const struct launch *launch,
                                     struct opencl_instance *instance, struct loans *loans)
{
    cl_kernel handle = instance->handle;
    const struct opencl_kernel *kernel = launch->kernel;
    for (uint32_t position = 0, i = 0; position < kernel->parameter_count; position++) {
        const enum parameter_kind takes = kernel->parameters[position].kind;
        if (takes == PARAMETER_SHARED) {
            TRY(set_value(handle, position, launch->shared_bytes, NULL));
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
            if (!memory->native) {
                TRY(CL_STATUS(clSetKernelArgSVMPointer, handle, position, pointer));
                continue;
            }
            TRY(lend(queue, memory, pointer, loans, &buffer));
            TRY(set_value(handle, position, sizeof(void *), &buffer));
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

static anydsl_status_t enqueue(struct opencl_queue *queue, const struct launch *launch,
                               cl_event *event)
{
    const size_t grid[] = {launch->grid[0], launch->grid[1], launch->grid[2]};
    const size_t block[] = {launch->block[0], launch->block[1], launch->block[2]};
    struct opencl_instance *instance = NULL;
    TRY(own_instance(queue, launch->kernel, &instance));
    struct loans loans;
    loans.count = 0;
    anydsl_status_t status = set_arguments(queue, launch, instance, &loans);
    if (status == ANYDSL_OK) {
        cl_int error = CL(clEnqueueNDRangeKernel, queue->handle, instance->handle, 3, NULL, grid,
                          block, 0, NULL, event);
        status =
            error == CL_INVALID_WORK_GROUP_SIZE
                ? fail(ANYDSL_INVALID_ARGUMENT, "a block of %zu x %zu x %zu is too large for it",
                       block[0], block[1], block[2])
                : opencl_check("clEnqueueNDRangeKernel", error);
    }
    return return_loans(queue, &loans, status);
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
