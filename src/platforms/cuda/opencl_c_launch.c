#include "platforms/cuda/opencl_c_launch.h"

#include "base/numbers.h"
#include "platforms/cuda/opencl_c.h"

#include <stdlib.h>

enum { SMALLEST_BUFFER = 4096 };

/// Whether the next argument is a struct for a pointer. Moves `*parameter` past its parameter.
static bool goes_by_pointer(const anydsl_parameter_t **parameter, const struct argument *argument)
{
    while ((*parameter)->kind == ANYDSL_PARAMETER_SHARED)
        ++*parameter;
    return (*parameter)++->kind == ANYDSL_PARAMETER_POINTER && argument->kind == ANYDSL_ARG_STRUCT;
}

static size_t room_for(const struct argument *argument)
{
    return align_up(max_u64(argument->size, 1), CUDA_LOCAL_ALIGNMENT);
}

static size_t struct_bytes(const struct signature *signature, const struct launch *launch)
{
    size_t bytes = 0;
    const anydsl_parameter_t *parameter = signature->parameters;
    for (uint32_t i = 0; i < launch->count; i++)
        if (goes_by_pointer(&parameter, &launch->arguments[i]))
            bytes += room_for(&launch->arguments[i]);
    return bytes;
}

bool cuda_adapt_launch(const struct signature *signature, struct launch *launch)
{
    const uint32_t locals = signature->count - launch->count;
    if (locals > 1)
        launch->shared_bytes = (uint32_t)min_u64(
            locals * align_up(launch->shared_bytes, CUDA_LOCAL_ALIGNMENT), UINT32_MAX);
    return struct_bytes(signature, launch) > 0;
}

static anydsl_status_t grow(struct cuda_struct_buffer *buffer, CUstream stream, size_t size)
{
    if (buffer->address) {
        TRY(CU(StreamSynchronize, stream));
        TRY(CU(MemFree, buffer->address));
    }
    buffer->address = buffer->size = 0;
    size = max_u64(2 * size, SMALLEST_BUFFER);
    TRY(CU(MemAlloc, &buffer->address, size));
    buffer->size = size;
    return ANYDSL_OK;
}

static anydsl_status_t reserve(struct cuda_struct_buffer *buffer, CUstream stream, size_t size,
                               uint32_t count)
{
    // The graph would read the struct from memory that is reused by then.
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    TRY(CU(StreamIsCapturing, stream, &capture));
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return fail(ANYDSL_UNSUPPORTED, "a struct for a pointer parameter cannot be captured");
    if (count > buffer->count) {
        void **values = realloc(buffer->values, 2 * sizeof *values * count);
        if (!values)
            return fail_memory();
        buffer->values = values;
        buffer->count = count;
    }
    return size > buffer->size ? grow(buffer, stream, size) : ANYDSL_OK;
}

anydsl_status_t cuda_upload_structs(const struct signature *signature, CUstream stream,
                                    struct cuda_struct_buffer *buffer, struct launch *launch)
{
    TRY(reserve(buffer, stream, struct_bytes(signature, launch), launch->count));
    void **addresses = buffer->values + launch->count;
    CUdeviceptr next = buffer->address;
    const anydsl_parameter_t *parameter = signature->parameters;
    for (uint32_t i = 0; i < launch->count; i++) {
        const struct argument *argument = &launch->arguments[i];
        buffer->values[i] = launch->values[i];
        if (!goes_by_pointer(&parameter, argument))
            continue;
        if (argument->size > 0)
            TRY(CU(MemcpyAsync, next, (uintptr_t)launch->values[i], argument->size, stream));
        addresses[i] = (void *)(uintptr_t)next;
        buffer->values[i] = &addresses[i];
        next += room_for(argument);
    }
    launch->values = buffer->values;
    return ANYDSL_OK;
}

void cuda_struct_buffer_free(struct cuda_struct_buffer *buffer, struct cuda_device *device)
{
    if (buffer->address)
        IN_CONTEXT(device, CU(MemFree, buffer->address));
    free(buffer->values);
}
