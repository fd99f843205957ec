// Memory for kernel arguments. The GPU reads them while the kernel runs, so each launch in flight
// has its own. A queue cuts them from chunks, and reuses the oldest chunk once its launches are
// over.
#pragma once

#include "platforms/hsa/device.h"

/// Starts zeroed.
struct rocr_kernargs {
    struct rocr_chunk *oldest, *newest;
    uintptr_t next, end; // What is left of the newest.
};

/// Moves on to a chunk with room for at least `size` bytes.
anydsl_status_t rocr_kernargs_grow(struct rocr_kernargs *kernargs, const struct progress *progress,
                                   size_t size);

/// Room for the arguments of the command that `progress` names as current.
static inline anydsl_status_t rocr_kernargs_take(struct rocr_kernargs *kernargs,
                                                 const struct progress *progress, size_t size,
                                                 size_t alignment, char **bytes)
{
    // A cache line of their own keeps the host from writing to one that the GPU is reading.
    alignment = max_u64(alignment, CACHE_LINE);
    if (align_up(kernargs->next, alignment) + size >= kernargs->end)
        TRY(rocr_kernargs_grow(kernargs, progress, alignment + size));
    *bytes = (char *)align_up(kernargs->next, alignment);
    kernargs->next = (uintptr_t)*bytes + size;
    return ANYDSL_OK;
}

/// The queue is idle, or its device lost.
void rocr_kernargs_free(struct rocr_kernargs *kernargs, const struct rocr_device *device);
