// Tensors as TVM's code assumes them to be, without looking.
#include "features/tvm/packed.h"

#ifdef HAVE_DLPACK
#include "core/memory/access.h"
#include "core/stream/stream.h"

#include <dlpack/dlpack.h>
#include <inttypes.h>
#include <string.h>

enum { TENSOR_ALIGNMENT = 64, MAX_DIMENSIONS = 64 }; // TVM's alignment and NumPy's limit.

/// On other devices, the data may be a handle that only the function understands.
static bool is_on_host(const DLTensor *tensor)
{
    return tensor->device.device_type == kDLCPU;
}

static anydsl_status_t count_bytes(const DLTensor *tensor, uint64_t *bytes)
{
    uint64_t bits = (uint64_t)tensor->dtype.bits * tensor->dtype.lanes;
    for (int axis = 0; axis < tensor->ndim; axis++) {
        const int64_t extent = tensor->shape[axis];
        if (extent < 0 || __builtin_mul_overflow(bits, (uint64_t)extent, &bits) || bits > INT64_MAX)
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "the tensor's shape[%d] of %" PRId64 " is negative or too large", axis,
                        extent);
    }
    *bytes = (bits + 7) / 8;
    return ANYDSL_OK;
}

static anydsl_status_t check_strides(const DLTensor *tensor)
{
    int64_t compact = 1;
    for (int axis = tensor->ndim - 1; axis >= 0; compact *= tensor->shape[axis--])
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != compact)
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "the tensor is not compact: strides[%d] is %" PRId64 ", not %" PRId64, axis,
                        tensor->strides[axis], compact);
    return ANYDSL_OK;
}

anydsl_status_t packed_tensor_check(const void *pointer, size_t *storage)
{
    const DLTensor *tensor = pointer;
    if (tensor->ndim < 0 || tensor->ndim > MAX_DIMENSIONS)
        return fail(ANYDSL_INVALID_ARGUMENT, "the tensor's ndim of %d is not between 0 and %d",
                    tensor->ndim, MAX_DIMENSIONS);
    if (tensor->ndim > 0 && !tensor->shape)
        return fail(ANYDSL_INVALID_ARGUMENT, "the tensor's shape is NULL");
    if (tensor->byte_offset != 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "the tensor's byte_offset is %" PRIu64 ", not 0",
                    tensor->byte_offset);
    *storage += sizeof *tensor + 2 * sizeof(int64_t) * (size_t)tensor->ndim;
    uint64_t bytes = 0;
    TRY(count_bytes(tensor, &bytes));
    if (bytes == 0)
        return ANYDSL_OK;
    if (!tensor->data)
        return fail(ANYDSL_INVALID_ARGUMENT, "the tensor's data is NULL");
    if (is_on_host(tensor) && (uintptr_t)tensor->data % TENSOR_ALIGNMENT != 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "the tensor's data at %p is not aligned to %d bytes",
                    tensor->data, TENSOR_ALIGNMENT);
    return tensor->strides ? check_strides(tensor) : ANYDSL_OK;
}

/// The runtime's memory that holds host data, or NULL.
static anydsl_status_t find_memory(struct stream *stream, const void *data,
                                   const struct memory **memory)
{
    if (stream_device(stream)->platform->uses_host_memory)
        return pointer_cache_find(stream_pointers(stream), data, memory);
    // Another stream's cache is for what that device can use.
    struct location location;
    TRY(location_find(data, &location));
    *memory = location.memory;
    return location_check_use(&location, open_devices[ANYDSL_HOST]);
}

static anydsl_status_t check_memory(struct stream *stream, const DLTensor *tensor)
{
    uint64_t bytes = 0;
    const struct memory *memory = NULL;
    TRY(count_bytes(tensor, &bytes));
    if (bytes > 0)
        TRY(find_memory(stream, tensor->data, &memory));
    if (!memory)
        return ANYDSL_OK;
    const size_t size = allocation_size(memory);
    const size_t offset = (uintptr_t)tensor->data - (uintptr_t)memory->pointer;
    if (offset + bytes > size)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the tensor's %" PRIu64 " bytes at offset %zu exceed its allocation of %zu",
                    bytes, offset, size);
    return ANYDSL_OK;
}

anydsl_status_t packed_tensor_copy(struct stream *stream, const void *pointer, bool is_ffi,
                                   char **next)
{
    const DLTensor *tensor = pointer;
    DLTensor *copy = (DLTensor *)*next;
    int64_t *shape = (int64_t *)(copy + 1);
    int64_t *strides = shape + tensor->ndim;
    *next = (char *)(strides + tensor->ndim);
    *copy = *tensor;
    copy->shape = shape;
    copy->strides = tensor->strides || is_ffi ? strides : NULL;
    uint64_t compact = 1;
    for (int axis = tensor->ndim - 1; axis >= 0; compact *= (uint64_t)shape[axis--]) {
        shape[axis] = tensor->shape[axis];
        strides[axis] = tensor->strides ? tensor->strides[axis] : (int64_t)compact;
    }
    return is_on_host(copy) ? check_memory(stream, copy) : ANYDSL_OK;
}
#else
static anydsl_status_t fail_without_dlpack(void)
{
    return fail(ANYDSL_UNSUPPORTED, "tensors need a library that was built with DLPack's header");
}

anydsl_status_t packed_tensor_check(const void *tensor, size_t *storage)
{
    (void)tensor, (void)storage;
    return fail_without_dlpack();
}

anydsl_status_t packed_tensor_copy(struct stream *stream, const void *tensor, bool is_ffi,
                                   char **next)
{
    (void)stream, (void)tensor, (void)is_ffi, (void)next;
    return fail_without_dlpack();
}
#endif
