// Checking a user's launch and queueing it.
#pragma once

#include "core/module/kernel.h"

struct stream;

anydsl_status_t launch_enqueue(struct stream *stream, int32_t id, const anydsl_launch_t *launch);

/// Finds the kernel that a launch names, by file or by handle, for the caller to release. Leaves it
/// NULL for an empty grid.
anydsl_status_t launch_acquire_kernel(struct device *device, const anydsl_launch_t *launch,
                                      const struct kernel **kernel);

/// Queues such a launch, with a kernel that the caller has a reference to.
anydsl_status_t launch_enqueue_kernel(struct stream *stream, int32_t id,
                                      const struct kernel *kernel, const anydsl_launch_t *launch);

/// Passes `status` on, and names the kernel and its file in the message of a failure.
anydsl_status_t launch_tag_failure(anydsl_status_t status, const struct kernel *kernel,
                                   const anydsl_launch_t *launch);
