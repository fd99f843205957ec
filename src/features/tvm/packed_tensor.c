#include "features/tvm/packed_tensor.h"

#include "core/memory/access.h"

#include <inttypes.h>

enum { TENSOR_ALIGNMENT = 64, MAX_DIMENSIONS = 64 }; // TVM's alignment and NumPy's limit.
enum { DEVICE_CPU = 1 }; // On others, the data may be a handle that only the function understands.

/// The layout of a `DLTensor`, which is the same in every version of DLPack.
struct tensor {
    void *data;
    int32_t device_type, device_id, ndim;
    uint8_t type_code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
};

static anydsl_status_t count_bytes(const struct tensor *tensor, uint64_t *bytes)
{
    uint64_t bits = (uint64_t)tensor->bits * tensor->lanes;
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

static anydsl_status_t check_strides(const struct tensor *tensor)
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
    const struct tensor *tensor = pointer;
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
    if (tensor->device_type == DEVICE_CPU && (uintptr_t)tensor->data % TENSOR_ALIGNMENT != 0)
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

static anydsl_status_t check_memory(struct stream *stream, const struct tensor *tensor)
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
    const struct tensor *tensor = pointer;
    struct tensor *copy = (struct tensor *)*next;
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
    return copy->device_type == DEVICE_CPU ? check_memory(stream, copy) : ANYDSL_OK;
}
