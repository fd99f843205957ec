// Checking a user's copy or fill, which gives a request that copy.h can queue any number of times.
#pragma once

#include "core/memory/allocation.h"
#include "core/work/transfer.h"

/// It owns nothing, and does not keep its buffers from being released. A plain record.
struct copy_request {
    struct transfer transfer; // Its extent is all zeros if there is nothing to do.
    struct location from, to;
    int32_t id;       // The stream that the call queues it on.
    int32_t other_id; // The other end's, whose earlier work it waits for. For a fill, `id`.
};

/// One row of `size` bytes, so the pitches are unused. The ends may overlap.
anydsl_status_t copy_check_row(const anydsl_region_t *from, const anydsl_region_t *to, int64_t size,
                               struct copy_request *request);

anydsl_status_t copy_check_3d(const anydsl_region_t *from, const anydsl_region_t *to,
                              const int64_t extent[3], struct copy_request *request);

anydsl_status_t copy_check_fill(const anydsl_region_t *to, int64_t size, const void *pattern,
                                uint32_t pattern_size, struct copy_request *request);

/// Fails if one of its buffers has been released, or its variable unloaded, since it was checked.
anydsl_status_t copy_check_buffers(const struct copy_request *request);
