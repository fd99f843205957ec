// The host as one more copy engine, for memory that the GPU's engines cannot reach. Each ring that
// needs it has a thread, which takes steps in order, and pinned buffers to stage them in.
#pragma once

#include "base/numbers.h"
#include "platforms/hsa/ring.h"

// While the host fills or empties one lane's buffer, the GPU works on the other's.
enum { ROCR_LANES = 2 };
#define ROCR_LANE_BYTES (2 * MIB)

/// Makes the ring's copier, unless it has one. Under its `copier_lock`, as are the other two.
anydsl_status_t rocr_copier_start(struct rocr_ring *ring);

char *rocr_copier_buffer(const struct rocr_copier *copier, size_t lane);

/// Queues a memcpy that starts once what `done` awaits is done, and then completes `done`.
anydsl_status_t rocr_copier_submit(struct rocr_copier *copier, void *to, const void *from,
                                   size_t size, struct rocr_signal *done);
