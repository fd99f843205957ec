// Pinned and unified memory without fine-grained SVM. It is host memory, and each kernel works on a
// mirror: a copy of the whole allocation.
#pragma once

#include "platforms/opencl/queue.h"

anydsl_status_t opencl_alloc_mirrored(const struct opencl_device *device, struct memory *memory);
void opencl_free_mirrored(const struct opencl_device *device, const struct memory *memory);

/// The distinct pointers of one launch into mirrored memory. Starts zeroed; private to mirror.c.
struct opencl_views {
    uint32_t count;
    struct opencl_view *items; // By rising address.
};

/// Waits for the queue's earlier work, then locks and fills all of the launch's mirrors.
anydsl_status_t opencl_start_mirrors(struct opencl_queue *queue, const struct launch *launch,
                                     struct opencl_views *views);

/// Sets a kernel's argument to the mirror of `pointer`.
anydsl_status_t opencl_pass_mirror(const struct opencl_views *views, const void *pointer,
                                   cl_kernel kernel, cl_uint position);

/// Must follow a start if there are `items`, also after a failure. If `status` says that the kernel
/// was queued, waits for it and writes its changes back. Gives the launch's status.
anydsl_status_t opencl_finish_mirrors(struct opencl_queue *queue, const struct opencl_views *views,
                                      anydsl_status_t status);
