// Marks are CUDA events.
#pragma once

#include "platforms/cuda/device.h"

/// An event for the caller to record, and then to drop. Needs the context.
anydsl_status_t cuda_mark_take(const struct cuda_device *device, CUevent *event);

anydsl_status_t cuda_mark_poll(void *device, void *mark, bool *done);
anydsl_status_t cuda_mark_elapsed(void *device, void *start, void *end, int64_t *ns);
void cuda_mark_drop(void *handle, void *mark);
