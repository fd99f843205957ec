// Hardware queues: rings of AQL packets. A GPU has few, so streams share them. Sharing cannot
// deadlock, because every packet waits only for work that was submitted before it.
//
// Each packet starts after all before it. Submitting blocks while the ring is full, and fails only
// if the device is lost.
#pragma once

#include "platforms/hsa/signal.h"

struct rocr_ring;

/// The device's least used ring, or one around the user's `wrapped` queue. Rings are never freed.
anydsl_status_t rocr_ring_acquire(struct rocr_device *device, hsa_queue_t *wrapped,
                                  struct rocr_ring **ring);
void rocr_ring_release(struct rocr_ring *ring);

hsa_queue_t *rocr_ring_queue(const struct rocr_ring *ring);

/// Submits a kernel. The ring sets the packet's header.
anydsl_status_t rocr_ring_dispatch(struct rocr_ring *ring,
                                   const hsa_kernel_dispatch_packet_t *packet);

/// Retains the signal of a kernel that was submitted, until that is done.
void rocr_ring_keep(struct rocr_ring *ring, struct rocr_signal *completion);

/// Submits a barrier. The caller gets a reference to its signal.
anydsl_status_t rocr_ring_fence(struct rocr_ring *ring, struct rocr_signal **fence);

/// Orders later packets after a signal of any ring.
anydsl_status_t rocr_ring_wait(struct rocr_ring *ring, struct rocr_signal *awaited);

/// Makes a place for work of the host: `reached` completes after the packets so far, and later ones
/// wait until the caller opens `gate`. That work must wait for nothing else, or streams that share
/// the ring could deadlock. The caller gets a reference to both.
anydsl_status_t rocr_ring_pause(struct rocr_ring *ring, struct rocr_signal **reached,
                                struct rocr_signal **gate);

/// Blocks until all packets so far are done. Fails only if the device is lost.
anydsl_status_t rocr_ring_finish(struct rocr_ring *ring);
