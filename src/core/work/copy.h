// Ordering a checked copy or fill with the streams at both of its ends.
#pragma once

#include "core/work/copy_check.h"

/// Returns when it is done.
anydsl_status_t copy_now(const struct copy_request *request);

/// Queues it on `id`, which is `request->id` or another stream of that device.
anydsl_status_t copy_enqueue(const struct copy_request *request, int32_t id);

/// The first half of that: orders `id` after the work so far on the other end's stream, if the
/// call named two.
anydsl_status_t copy_await_other_end(const struct copy_request *request, int32_t id);

/// What the platform's `copy` gets for it on a stream of `device`. NULL if it is empty, or takes
/// the host's help. Ask only while `copy_check_buffers` succeeds.
const struct copy *copy_for_queue(const struct copy_request *request, const struct device *device);
