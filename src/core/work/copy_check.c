#include "core/work/copy_check.h"

#include "core/life/open.h"
#include "core/memory/access.h"
#include "core/memory/variables.h"
#include "core/stream/stream.h"

#include <inttypes.h>

static anydsl_status_t check_sign(const char *what, int64_t value)
{
    return value < 0 ? fail(ANYDSL_INVALID_ARGUMENT, "%s %" PRId64 " is negative", what, value)
                     : ANYDSL_OK;
}

/// Turns `*span` from that of one row or slice into that of `count`.
static anydsl_status_t repeat(const char *what, int64_t count, int64_t pitch, int64_t *span)
{
    if (count == 1)
        return ANYDSL_OK;
    if (pitch < *span)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "%ss of %" PRId64 " bytes overlap at a %s pitch of %" PRId64, what, *span, what,
                    pitch);
    int64_t last = 0;
    if (__builtin_mul_overflow(count - 1, pitch, &last) ||
        __builtin_add_overflow(last, *span, span))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the range of %" PRId64 " %ss at a pitch of %" PRId64 " overflows", count, what,
                    pitch);
    return ANYDSL_OK;
}

static anydsl_status_t check_range(const struct location *location, const anydsl_region_t *end,
                                   const int64_t extent[3])
{
    const int64_t offset = end->offset;
    int64_t size = extent[0];
    TRY(check_sign("offset", offset));
    TRY(repeat("row", extent[1], end->row_pitch, &size));
    TRY(repeat("slice", extent[2], end->slice_pitch, &size));
    const uint64_t stop = (uint64_t)offset + (uint64_t)size;
    const size_t available = location->size - min_u64(location->offset, location->size);
    if (location->size > 0 && stop > available)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the range of %" PRId64 " bytes at offset %" PRId64
                    " exceeds the size of buffer %p, which has %zu",
                    size, offset, location->pointer, available);
    if (stop > INT64_MAX || (uintptr_t)location->pointer + stop < stop)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the range of %" PRId64 " bytes at offset %" PRId64 " overflows", size, offset);
    return ANYDSL_OK;
}

static bool is_empty(const int64_t extent[3])
{
    return extent[0] == 0 || extent[1] == 0 || extent[2] == 0;
}

static anydsl_status_t resolve(const anydsl_region_t *end, const int64_t extent[3],
                               struct location *location, struct region *region,
                               struct device **device)
{
    struct stream *stream = NULL;
    TRY(stream_get(end->dev, &stream));
    if (is_empty(extent))
        return ANYDSL_OK;
    if (!end->base)
        return fail(ANYDSL_INVALID_ARGUMENT, "the pointer is NULL");
    TRY(location_find(end->base, location));
    variables_locate(location);
    struct device *named = stream_device(stream);
    TRY(location_check_use(location, named));
    TRY(check_range(location, end, extent));

    *device = location->allocation ? location->device : named;
    if (named->platform->uses_host_memory || location->copy_as_host)
        *device = NULL;
    *region = (struct region){
        .device = *device ? (*device)->native : NULL,
        .memory = location->device == *device ? location->memory : NULL,
        .base = end->base,
        .offset = (size_t)end->offset,
        .row_pitch = (size_t)end->row_pitch,
        .slice_pitch = (size_t)end->slice_pitch,
    };
    return ANYDSL_OK;
}

static anydsl_status_t name_end(const char *name, anydsl_status_t status)
{
    return status == ANYDSL_OK ? status : fail(status, "%s: %s", name, error_message());
}

/// No number of `extent` is negative.
static anydsl_status_t check_ends(const anydsl_region_t *from, const anydsl_region_t *to,
                                  const int64_t extent[3], struct copy_request *request)
{
    const bool to_host = to->dev == ANYDSL_HOST;
    *request = (struct copy_request){.id = to_host ? from->dev : to->dev,
                                     .other_id = to_host ? to->dev : from->dev};
    struct transfer *transfer = &request->transfer;
    struct copy *copy = &transfer->copy;
    TRY(name_end("source", resolve(from, extent, &request->from, &copy->from, &transfer->from)));
    TRY(name_end("destination", resolve(to, extent, &request->to, &copy->to, &transfer->to)));
    if (is_empty(extent))
        return ANYDSL_OK;
    for (size_t axis = 0; axis < 3; axis++)
        copy->extent[axis] = (size_t)extent[axis];
    copy_simplify(copy);
    return ANYDSL_OK;
}

anydsl_status_t copy_check_row(const anydsl_region_t *from, const anydsl_region_t *to, int64_t size,
                               struct copy_request *request)
{
    TRY(check_sign("size", size));
    return check_ends(from, to, (int64_t[]){size, 1, 1}, request);
}

static anydsl_status_t check_signs(const anydsl_region_t *end)
{
    TRY(check_sign("offset", end->offset));
    TRY(check_sign("row pitch", end->row_pitch));
    return check_sign("slice pitch", end->slice_pitch);
}

anydsl_status_t copy_check_3d(const anydsl_region_t *from, const anydsl_region_t *to,
                              const int64_t extent[3], struct copy_request *request)
{
    for (size_t axis = 0; axis < 3; axis++)
        TRY(check_sign("extent", extent[axis]));
    TRY(name_end("source", check_signs(from)));
    TRY(name_end("destination", check_signs(to)));
    TRY(check_ends(from, to, extent, request));
    if (!is_empty(extent) && copy_overlaps(&request->transfer.copy))
        return fail(ANYDSL_INVALID_ARGUMENT, "the source and the destination overlap");
    return ANYDSL_OK;
}

static anydsl_status_t check_pattern(int64_t size, uint32_t pattern_size)
{
    if (!is_power_of_two(pattern_size) || pattern_size > MAX_PATTERN_BYTES)
        return fail(ANYDSL_INVALID_ARGUMENT, "pattern size %u is not 1, 2, 4, 8 or 16",
                    pattern_size);
    if (size & (pattern_size - 1))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "size %" PRId64 " is not a multiple of the pattern size %u", size,
                    pattern_size);
    return ANYDSL_OK;
}

anydsl_status_t copy_check_fill(const anydsl_region_t *to, int64_t size, const void *pattern,
                                uint32_t pattern_size, struct copy_request *request)
{
    TRY(check_sign("size", size));
    TRY(check_sign("offset", to->offset));
    TRY(check_pattern(size, pattern_size));
    *request = (struct copy_request){.id = to->dev, .other_id = to->dev};
    struct copy *fill = &request->transfer.copy;
    TRY(resolve(to, (int64_t[]){size, 1, 1}, &request->to, &fill->to, &request->transfer.to));
    if (size == 0)
        return ANYDSL_OK;
    const bool is_handle = fill->to.memory && fill->to.memory->opaque;
    if (((is_handle ? 0 : (uintptr_t)to->base) + fill->to.offset) & (pattern_size - 1))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "offset %" PRId64 " of %p is misaligned: it must be aligned to the pattern "
                    "size %u",
                    to->offset, to->base, pattern_size);
    fill->extent[0] = (size_t)size;
    fill->extent[1] = fill->extent[2] = 1;
    fill->pattern_size = pattern_size;
    for (size_t i = 0; i < MAX_PATTERN_BYTES; i++)
        fill->pattern[i] = ((const uint8_t *)pattern)[i & (pattern_size - 1)];
    return ANYDSL_OK;
}

anydsl_status_t copy_check_buffers(const struct copy_request *request)
{
    const struct location *ends[] = {&request->from, &request->to};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i]->size > 0 && !location_is_current(ends[i]))
            return fail(ANYDSL_INVALID_ARGUMENT, "buffer %p was released", ends[i]->pointer);
    return ANYDSL_OK;
}
