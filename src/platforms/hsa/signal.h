// Pooled, counted signals. Each goes from 1 to 0 once, for one packet or one copy, and is
// reset only when nothing refers to it: a barrier that missed the 0 would wait for ever.
#pragma once

#include "platforms/hsa/device.h"

/// One of the two times in a signal. This is what core knows as a mark.
struct rocr_mark {
    struct rocr_signal *signal;
    _Atomic uint64_t ticks; // 0 until it is read.
};

struct rocr_signal {
    hsa_signal_t handle;
    struct rocr_device *device;
    bool interrupts; // The host can sleep on it. Others it has to poll.
    atomic_uint references;
    struct rocr_signal *awaited; // What its packet waits for, or NULL. A reference.
    struct rocr_signal *next;    // Among the spare ones, or those in flight on a ring.
    struct rocr_ring *ring;      // Where its packet is.
    struct rocr_device *worker;  // Whose engine makes its copy, or NULL. That may be a peer.
    struct rocr_mark start, end;
};

enum rocr_waiter { ROCR_GPU_WAITS, ROCR_HOST_WAITS };

/// A signal at 1, with one reference. Retains `awaited`, which may be NULL.
anydsl_status_t rocr_signal_take(struct rocr_device *device, enum rocr_waiter waiter,
                                 struct rocr_signal *awaited, struct rocr_signal **signal);

static inline struct rocr_signal *rocr_signal_retain(struct rocr_signal *signal)
{
    atomic_fetch_add_explicit(&signal->references, 1, memory_order_relaxed);
    return signal;
}

/// Takes NULL.
void rocr_signal_release(struct rocr_signal *signal);

/// 1 while its work is pending, 0 once that is done, and negative if it failed.
static inline hsa_signal_value_t rocr_signal_value(const struct rocr_signal *signal)
{
    return rocr.signal_load_scacquire(signal->handle);
}
