// A stream's share of a ring.
#pragma once

#include "platforms/hsa/kernarg.h"
#include "platforms/hsa/printf_buffer.h"
#include "platforms/hsa/ring.h"

struct rocr_queue {
    struct rocr_device *device;
    struct rocr_ring *ring;
    const struct progress *progress;
    struct rocr_kernargs kernargs;
    struct printf_buffer *printf_buffer; // NULL until a kernel may print.
};

anydsl_status_t rocr_queue_open(void *device, void *wrapped, const struct progress *progress,
                                void **out);
void rocr_queue_close(void *handle);
anydsl_status_t rocr_queue_prepare_printf(struct rocr_queue *queue);
anydsl_status_t rocr_queue_finish(void *handle);
void rocr_queue_native(void *handle, anydsl_native_t *native);
anydsl_status_t rocr_queue_wait(void *handle, void *mark);
anydsl_status_t rocr_queue_mark(void *handle, void **mark);
