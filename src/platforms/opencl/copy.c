#include "platforms/opencl/copy.h"

#include "platforms/opencl/memory.h"
#include "platforms/opencl/queue.h"

static anydsl_status_t enqueue_fill(struct opencl_queue *queue, const struct copy *fill)
{
    const struct region *to = &fill->to;
    if (queue->device->buffers_are_svm)
        return CL_ENQUEUE(queue, clEnqueueSVMMemFill, region_address(to), fill->pattern,
                          fill->pattern_size, fill->extent[0]);
    return CL_ENQUEUE(queue, clEnqueueFillBuffer, to->base, fill->pattern, fill->pattern_size,
                      to->offset, fill->extent[0]);
}

static anydsl_status_t enqueue_row(struct opencl_queue *queue, const struct copy *copy)
{
    const struct region *from = &copy->from;
    const struct region *to = &copy->to;
    const size_t size = copy->extent[0];
    if (queue->device->buffers_are_svm)
        return CL_ENQUEUE(queue, clEnqueueSVMMemcpy, CL_FALSE, region_address(to),
                          region_address(from), size);
    if (!from->device)
        return CL_ENQUEUE(queue, clEnqueueWriteBuffer, to->base, CL_FALSE, to->offset, size,
                          region_address(from));
    if (!to->device)
        return CL_ENQUEUE(queue, clEnqueueReadBuffer, from->base, CL_FALSE, from->offset, size,
                          region_address(to));
    return CL_ENQUEUE(queue, clEnqueueCopyBuffer, from->base, to->base, from->offset, to->offset,
                      size);
}

/// The byte, row and slice at which an end starts in its buffer.
static void find_origin(const struct region *region, size_t origin[3])
{
    size_t offset = region->offset + ((uintptr_t)region->base - (uintptr_t)region->memory->pointer);
    origin[2] = region->slice_pitch > 0 ? offset / region->slice_pitch : 0;
    offset -= origin[2] * region->slice_pitch;
    origin[1] = offset / region->row_pitch;
    origin[0] = offset % region->row_pitch;
}

/// Whether an end is a box in a grid that starts with its buffer.
static bool is_box(const struct copy *copy, const struct region *region)
{
    size_t origin[3];
    find_origin(region, origin);
    return origin[0] + copy->extent[0] <= region->row_pitch &&
           (copy->extent[2] == 1 ||
            origin[1] + copy->extent[1] <= region->slice_pitch / region->row_pitch);
}

bool opencl_takes(const struct copy *copy)
{
    const struct region *from = &copy->from;
    const struct region *to = &copy->to;
    const struct opencl_device *device = from->device ? from->device : to->device;
    if (!copy_has_whole_rows(copy) ||
        (device->joins_rows_wrongly && from->row_pitch == copy->extent[1] &&
         to->row_pitch == copy->extent[1]))
        return false;
    // Within one buffer, drivers take anything but two boxes of one grid for an overlap.
    return !from->device || from->memory != to->memory ||
           (from->row_pitch == to->row_pitch && from->slice_pitch == to->slice_pitch &&
            is_box(copy, from) && is_box(copy, to));
}

/// One end of a copy of several rows.
struct end {
    cl_mem buffer; // NULL on the host.
    size_t origin[3];
};

static anydsl_status_t locate(const struct region *region, struct end *end)
{
    *end = (struct end){0};
    if (!region->device)
        return ANYDSL_OK;
    find_origin(region, end->origin);
    return opencl_buffer_of(region->device, region->memory, &end->buffer);
}

static anydsl_status_t enqueue_rows(struct opencl_queue *queue, const struct copy *copy)
{
    const struct region *from = &copy->from;
    const struct region *to = &copy->to;
    struct end source;
    struct end target;
    TRY(locate(from, &source));
    TRY(locate(to, &target));
    if (!source.buffer)
        return CL_ENQUEUE(queue, clEnqueueWriteBufferRect, target.buffer, CL_FALSE, target.origin,
                          source.origin, copy->extent, to->row_pitch, to->slice_pitch,
                          from->row_pitch, from->slice_pitch, region_address(from));
    if (!target.buffer)
        return CL_ENQUEUE(queue, clEnqueueReadBufferRect, source.buffer, CL_FALSE, source.origin,
                          target.origin, copy->extent, from->row_pitch, from->slice_pitch,
                          to->row_pitch, to->slice_pitch, region_address(to));
    return CL_ENQUEUE(queue, clEnqueueCopyBufferRect, source.buffer, target.buffer, source.origin,
                      target.origin, copy->extent, from->row_pitch, from->slice_pitch,
                      to->row_pitch, to->slice_pitch);
}

anydsl_status_t opencl_copy(void *queue, const struct copy *copy)
{
    TRY(copy_is_fill(copy)      ? enqueue_fill(queue, copy)
        : copy_is_one_row(copy) ? enqueue_row(queue, copy)
                                : enqueue_rows(queue, copy));
    return opencl_flush_if_idle(queue);
}
