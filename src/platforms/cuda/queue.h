// Queues are CUDA streams, and marks are CUDA events.
#pragma once

#include "platforms/cuda/device.h"

struct cuda_queue {
    struct cuda_device *device;
    CUstream stream;
    bool wrapped;
};

anydsl_status_t cuda_queue_open(void *device, void *wrapped, const struct progress *progress,
                                void **result);
void cuda_queue_close(void *self);
anydsl_status_t cuda_queue_finish(void *self);
bool cuda_queue_is_idle(void *self);
void cuda_queue_native(void *self, anydsl_native_t *native);
anydsl_status_t cuda_queue_wait(void *self, void *mark);

anydsl_status_t cuda_mark(void *self, void **mark);
anydsl_status_t cuda_mark_poll(void *device, void *mark, bool *done);
anydsl_status_t cuda_mark_elapsed(void *device, void *start, void *end, int64_t *ns);
void cuda_mark_drop(void *owner, void *mark);
