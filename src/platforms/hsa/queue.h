// A stream's share of a ring, and what it submits there. See platform.h for the contracts.
#pragma once

#include "platforms/hsa/kernarg.h"
#include "platforms/hsa/ring.h"

struct rocr_queue {
    struct rocr_ring *ring;
    struct rocr_kernargs kernargs;
};

anydsl_status_t rocr_queue_open(void *device, void *wrapped, const struct progress *progress,
                                void **queue);
void rocr_queue_close(void *queue);
anydsl_status_t rocr_queue_finish(void *queue);
void rocr_queue_native(void *queue, anydsl_native_t *native);
anydsl_status_t rocr_queue_wait(void *queue, void *mark);

anydsl_status_t rocr_mark(void *queue, void **mark);
anydsl_status_t rocr_mark_poll(void *device, void *mark, bool *done);
anydsl_status_t rocr_mark_elapsed(void *device, void *start, void *end, int64_t *ns);
void rocr_mark_drop(void *device, void *mark);
bool rocr_mark_notify(void *device, void *mark, struct notice *notice);

anydsl_status_t rocr_launch(void *queue, const struct launch *launch);
anydsl_status_t rocr_launch_timed(void *queue, const struct launch *launch, void **start,
                                  void **end);

anydsl_status_t rocr_copy(void *queue, const struct copy *copy);
