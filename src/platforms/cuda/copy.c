#include "platforms/cuda/copy.h"

#include "base/numbers.h"
#include "platforms/cuda/queue.h"

#include <string.h>

// `CU_DEVICE_ATTRIBUTE_MAX_PITCH` of every GPU.
enum { MAX_PITCH = INT32_MAX };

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

static anydsl_status_t locate(const struct copy *copy, const struct region *region, struct end *end)
{
    const struct cuda_device *device = region->device;
    bool on_gpu = device && region->memory && region->memory->kind == MEMORY_DEVICE;
    if (device && !region->memory)
        TRY(check_foreign(region, copy_span(copy, region), &on_gpu));
    end->address = (uintptr_t)region->base + region->offset;
    end->context = on_gpu ? device->context : NULL;
    return ANYDSL_OK;
}

bool cuda_takes(const struct copy *copy)
{
    return copy_has_whole_rows(copy) &&
           max_u64(copy->from.row_pitch, copy->to.row_pitch) <= MAX_PITCH;
}

static size_t pitch_of(const struct copy *copy, const struct region *end)
{
    return max_u64(end->row_pitch, copy->extent[0]);
}

static size_t height_of(const struct copy *copy, const struct region *end)
{
    return copy->extent[2] > 1 ? end->slice_pitch / end->row_pitch : copy->extent[1];
}

// The driver has two structs for a copy, with the same names for these fields.
#define COPY_FIELDS(copy, source, target, type)                                                    \
    .srcMemoryType = (type), .srcDevice = (source).address,                                        \
    .srcPitch = pitch_of(copy, &(copy)->from), .srcHeight = height_of(copy, &(copy)->from),        \
    .dstMemoryType = (type), .dstDevice = (target).address,                                        \
    .dstPitch = pitch_of(copy, &(copy)->to), .dstHeight = height_of(copy, &(copy)->to),            \
    .WidthInBytes = (copy)->extent[0], .Height = (copy)->extent[1], .Depth = (copy)->extent[2]

anydsl_status_t cuda_describe_copy(const struct copy *copy, CUDA_MEMCPY3D *description)
{
    struct end from;
    struct end to;
    TRY(locate(copy, &copy->from, &from));
    TRY(locate(copy, &copy->to, &to));
    *description = (CUDA_MEMCPY3D){COPY_FIELDS(copy, from, to, CU_MEMORYTYPE_UNIFIED)};
    return ANYDSL_OK;
}

static anydsl_status_t enqueue_copy(CUstream stream, const struct copy *copy)
{
    struct end from;
    struct end to;
    TRY(locate(copy, &copy->from, &from));
    TRY(locate(copy, &copy->to, &to));
    const bool is_peer = from.context && to.context && from.context != to.context;
    if (copy_is_one_row(copy))
        return is_peer ? CU(MemcpyPeerAsync, to.address, to.context, from.address, from.context,
                            copy->extent[0], stream)
                       : CU(MemcpyAsync, to.address, from.address, copy->extent[0], stream);
    if (is_peer) {
        const CUDA_MEMCPY3D_PEER rows = {COPY_FIELDS(copy, from, to, CU_MEMORYTYPE_DEVICE),
                                         .srcContext = from.context, .dstContext = to.context};
        return CU(Memcpy3DPeerAsync, &rows, stream);
    }
    const CUDA_MEMCPY3D rows = {COPY_FIELDS(copy, from, to, CU_MEMORYTYPE_UNIFIED)};
    return CU(Memcpy3DAsync, &rows, stream);
}

anydsl_status_t cuda_describe_fill(const struct copy *fill,
                                   CUDA_MEMSET_NODE_PARAMS columns[CUDA_MAX_FILL_COLUMNS],
                                   uint32_t *count)
{
    struct end to;
    TRY(locate(fill, &fill->to, &to));
    const uint32_t period = fill_period(fill);
    const uint32_t element = (uint32_t)min_u64(period, sizeof(uint32_t));
    const size_t repeats = fill->extent[0] / period;
    *count = period / element;
    for (size_t i = 0; i < *count; i++) {
        columns[i] = (CUDA_MEMSET_NODE_PARAMS){.dst = to.address + i * element,
                                               .pitch = *count > 1 ? period : 0,
                                               .elementSize = element,
                                               .width = *count > 1 ? 1 : repeats,
                                               .height = *count > 1 ? repeats : 1};
        memcpy(&columns[i].value, fill->pattern + i * element, element);
    }
    return ANYDSL_OK;
}

static anydsl_status_t enqueue_fill(CUstream stream, const struct copy *fill)
{
    CUDA_MEMSET_NODE_PARAMS columns[CUDA_MAX_FILL_COLUMNS] = {0};
    uint32_t count = 0;
    TRY(cuda_describe_fill(fill, columns, &count));
    const CUDA_MEMSET_NODE_PARAMS *set = columns;
    if (set->elementSize == sizeof(uint8_t))
        return CU(MemsetD8Async, set->dst, (uint8_t)set->value, set->width, stream);
    if (set->elementSize == sizeof(uint16_t))
        return CU(MemsetD16Async, set->dst, (uint16_t)set->value, set->width, stream);
    if (count == 1)
        return CU(MemsetD32Async, set->dst, set->value, set->width, stream);
    for (; set < columns + count; set++)
        TRY(CU(MemsetD2D32Async, set->dst, set->pitch, set->value, set->width, set->height,
               stream));
    return ANYDSL_OK;
}

anydsl_status_t cuda_copy(void *handle, const struct copy *copy)
{
    const struct cuda_queue *queue = handle;
    return IN_CONTEXT(queue->device, copy_is_fill(copy) ? enqueue_fill(queue->stream, copy)
                                                        : enqueue_copy(queue->stream, copy));
}
