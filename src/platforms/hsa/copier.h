// The thread that makes a ring's copies, one after another. It gives ROCr a copy only once that can
// start: ROCr has a few small queues for all copies of a GPU and for loading code, and spins for as
// long as one is full.
#pragma once

#include "platforms/hsa/memory.h"
#include "platforms/hsa/ring.h"

enum rocr_route {
    ROCR_DIRECT,  // By a copy engine that reaches both ends.
    ROCR_ON_HOST, // By memcpy.
    ROCR_STAGED,  // In pieces, through pinned buffers.
};

/// A copy that is ready for its turn, from `malloc`. The signals are references.
struct rocr_transfer {
    struct rocr_transfer *next;
    struct rocr_place from, to;
    size_t size;
    enum rocr_route route;
    struct rocr_signal *start, *done;
};

/// Makes what the ring's copier needs for that copy. Under `copier_lock`, as is the next.
anydsl_status_t rocr_copier_prepare(struct rocr_ring *ring, const struct rocr_transfer *transfer);

/// Takes over a prepared copy. One that fails loses the device, and never completes `done`.
void rocr_copier_submit(struct rocr_copier *copier, struct rocr_transfer *transfer);

void rocr_transfer_free(struct rocr_transfer *transfer);
