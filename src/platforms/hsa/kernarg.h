// Argument blocks. The GPU reads one while its kernel runs, so each launch in flight has its own.
// A queue cuts them from a circle of chunks, which grows while the oldest is still in use.
#pragma once

#include "base/numbers.h"
#include "platforms/hsa/device.h"

struct rocr_chunk {
    struct rocr_chunk *next; // The one after the newest is the oldest.
    char *bytes;
    size_t size;
    uint64_t last_ticket; // No later command uses it. Set when the queue moves on.
};

/// Starts zeroed but for `progress`.
struct rocr_kernargs {
    const struct progress *progress;
    struct rocr_chunk *newest;
    uintptr_t next, end; // What is left of it.
};

/// Moves on to an empty chunk of at least `size` bytes.
__attribute__((cold)) anydsl_status_t rocr_kernargs_advance(struct rocr_kernargs *kernargs,
                                                            size_t size);

/// A block for the command being submitted. `alignment` is at most a page, which chunks have.
static inline anydsl_status_t rocr_kernargs_take(struct rocr_kernargs *kernargs, size_t size,
                                                 size_t alignment, char **block)
{
    uintptr_t start = align_up(kernargs->next, alignment);
    if (start + size >= kernargs->end) {
        TRY(rocr_kernargs_advance(kernargs, size));
        start = kernargs->next;
    }
    kernargs->next = start + size;
    *block = (char *)start;
    return ANYDSL_OK;
}

/// The queue is idle, or its device lost.
void rocr_kernargs_free(struct rocr_kernargs *kernargs, struct rocr_device *device);
