// Hardware queues: rings of AQL packets. A GPU has few, so streams share them.
//
// Sharing cannot deadlock, because every packet waits only for work that was submitted before it,
// and a copy reaches ROCr only when it has nothing to wait for.
#pragma once

#include "platforms/hsa/signal.h"

struct rocr_ring {
    struct rocr_device *device;
    struct rocr_ring *next;

    // Changed under the device's `rings_lock`, and only the count while there are users.
    hsa_queue_t *queue; // NULL once a borrowed queue has been given back.
    bool is_borrowed;
    bool takes_turns; // The queue allows one producer at a time, who holds `producer_lock`.
    uint32_t users;
    pthread_mutex_t producer_lock;

    // Indices below this had room at the last look, which reads a line that the GPU writes.
    _Atomic uint64_t room_end;

    pthread_mutex_t signals_lock;
    struct rocr_signal *oldest, *newest; // Of the packets in flight, in ring order; references.

    pthread_mutex_t copier_lock; // Held while a copy is being submitted.
    struct rocr_copier *copier;  // Made by the first copy.
};

/// A packet's place in a ring, from `rocr_ring_reserve` to `rocr_ring_publish`.
struct rocr_slot {
    void *packet;
    uint64_t index;
};

/// The header of a packet that starts after all before it, sees what the host and the copy engines
/// wrote, and shows them what it writes.
static inline uint16_t rocr_header(hsa_packet_type_t type)
{
    return (uint16_t)(type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
                      HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                      HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE);
}

/// The device's least used ring, or one around the user's `wrapped` queue. Rings are never freed.
anydsl_status_t rocr_ring_acquire(struct rocr_device *device, hsa_queue_t *wrapped,
                                  struct rocr_ring **ring);
void rocr_ring_release(struct rocr_ring *ring);

/// The parts of `rocr_ring_reserve` that a plain launch skips.
uint64_t rocr_ring_claim(struct rocr_ring *ring, struct rocr_signal *completion);
__attribute__((cold)) anydsl_status_t rocr_ring_await_room(struct rocr_ring *ring, uint64_t index);

/// Takes the next slot, waiting while the ring is full. The queue stalls until it is published, so
/// nothing may fail in between. `completion` is the packet's signal or NULL; the ring retains it
/// until the packet is done. Fails only if the device is lost.
static inline anydsl_status_t
rocr_ring_reserve(struct rocr_ring *ring, struct rocr_signal *completion, struct rocr_slot *slot)
{
    TRY(rocr_device_status(ring->device));
    hsa_queue_t *queue = ring->queue;
    slot->index = completion || ring->takes_turns ? rocr_ring_claim(ring, completion)
                                                  : rocr.queue_add_write_index_relaxed(queue, 1);
    if (slot->index >= ring->room_end)
        TRY(rocr_ring_await_room(ring, slot->index));
    slot->packet =
        (hsa_kernel_dispatch_packet_t *)queue->base_address + (slot->index & (queue->size - 1));
    return ANYDSL_OK;
}

/// Hands a packet to the GPU. All but its first 32 bits are written: the GPU may read it as soon as
/// it sees the header.
static inline void rocr_ring_publish(struct rocr_ring *ring, struct rocr_slot slot,
                                     hsa_packet_type_t type, uint32_t setup)
{
    __atomic_store_n((uint32_t *)slot.packet, rocr_header(type) | setup << 16, __ATOMIC_RELEASE);
    rocr.signal_store_screlease(ring->queue->doorbell_signal, (hsa_signal_value_t)slot.index);
    if (ring->takes_turns)
        pthread_mutex_unlock(&ring->producer_lock);
}

/// Submits a barrier that waits for what `completion` awaits, if anything.
anydsl_status_t rocr_ring_submit_barrier(struct rocr_ring *ring, struct rocr_signal *completion);

/// Submits a barrier after all earlier packets and after `awaited`, which may be NULL. The caller
/// gets a reference to its signal.
anydsl_status_t rocr_ring_fence(struct rocr_ring *ring, enum rocr_waiter waiter,
                                struct rocr_signal *awaited, struct rocr_signal **fence);

/// Waits for all packets so far. Fails only if the device is lost.
anydsl_status_t rocr_ring_finish(struct rocr_ring *ring);

/// Whether a signal's work is done. If it never can be, the device is lost.
anydsl_status_t rocr_poll(struct rocr_signal *signal, bool *done);

/// Blocks until a signal's work is done or its device lost.
anydsl_status_t rocr_await(struct rocr_signal *signal);
