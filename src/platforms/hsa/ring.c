#include "platforms/hsa/ring.h"

#include "base/numbers.h"
#include "os/wait.h"

#include <stdlib.h>
#include <string.h>

// As many as HIP uses. Beyond a few, the GPU's scheduler starts to swap queues in and out.
enum { MAX_SHARED_RINGS = 4 };

// Room for all the commands that core lets two streams have in flight.
enum { RING_PACKETS = 32768, PACKET_BYTES = 64 };

// The packet starts after all before it, sees what the host and the copy engines wrote, and shows
// them what it writes.
enum {
    IN_ORDER = 1 << HSA_PACKET_HEADER_BARRIER |
               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE
};

enum ring_kind {
    RING_SERVICE,  // A device's first, for core's own queue. Shared only as a last resort.
    RING_SHARED,   // For streams.
    RING_BORROWED, // The user's queue.
};

struct rocr_ring {
    // Changed under `rings_lock`, and only `users` while there are any.
    struct rocr_ring *next;
    struct rocr_device *device;
    hsa_queue_t *queue; // NULL once a borrowed queue has been given back.
    enum ring_kind kind;
    uint32_t users;

    struct mutex producer_lock; // Only for a queue that allows one producer at a time.
    // Indices below this are known to be free. It saves reading a cache line that the GPU writes.
    _Atomic uint64_t free_end;
    struct rocr_signal_list in_flight;

    // Finishing must work when the pool has no signal, or core could free memory that is in use.
    struct mutex reserve_lock;
    struct rocr_signal *reserve;
};

static struct mutex rings_lock;
static struct rocr_ring *rings; // Of all devices.

// ---- Submitting ---------------------------------------------------------------------------------

static anydsl_status_t await_slot(struct rocr_ring *ring, uint64_t index)
{
    struct spin spin = {0};
    for (uint64_t pause_ns = 0;;) {
        // One slot stays spare: the read index may have passed a kernel that still reads its
        // packet.
        const uint64_t end =
            rocr.queue_load_read_index_scacquire(ring->queue) + ring->queue->size - 1;
        ring->free_end = end;
        if (index < end)
            return ANYDSL_OK;
        if (spin_again(&spin))
            continue;
        TRY(rocr_device_status(ring->device));
        rocr_back_off(&pause_ns);
    }
}

/// Copies a packet into the next slot. The header and `setup`, its first 32 bits, are written last,
/// since the GPU may read the packet as soon as it sees them.
static anydsl_status_t write_packet(struct rocr_ring *ring, uint32_t header, const void *packet)
{
    const hsa_queue_t *queue = ring->queue;
    const uint64_t index = rocr.queue_add_write_index_relaxed(queue, 1);
    if (index >= ring->free_end)
        TRY(await_slot(ring, index));
    char *slot = (char *)queue->base_address + (index & (queue->size - 1)) * PACKET_BYTES;
    memcpy(slot + sizeof header, (const char *)packet + sizeof header,
           PACKET_BYTES - sizeof header);
    atomic_store_explicit((_Atomic uint32_t *)slot, header, memory_order_release);
    rocr.signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
    return ANYDSL_OK;
}

static anydsl_status_t submit(struct rocr_ring *ring, hsa_packet_type_t type, uint32_t setup,
                              const void *packet)
{
    TRY(rocr_device_status(ring->device));
    const uint32_t header = type << HSA_PACKET_HEADER_TYPE | IN_ORDER | setup << 16;
    if (ring->queue->type != HSA_QUEUE_TYPE_SINGLE)
        return write_packet(ring, header, packet);
    mutex_lock(&ring->producer_lock);
    const anydsl_status_t status = write_packet(ring, header, packet);
    mutex_unlock(&ring->producer_lock);
    return status;
}

anydsl_status_t rocr_ring_dispatch(struct rocr_ring *ring,
                                   const hsa_kernel_dispatch_packet_t *packet)
{
    return submit(ring, HSA_PACKET_TYPE_KERNEL_DISPATCH, packet->setup, packet);
}

void rocr_ring_keep(struct rocr_ring *ring, struct rocr_signal *completion)
{
    rocr_signal_list_add(&ring->in_flight, completion, NULL);
}

/// `awaited` may be NULL.
static anydsl_status_t submit_barrier(struct rocr_ring *ring, const struct rocr_signal *completion,
                                      const struct rocr_signal *awaited)
{
    hsa_barrier_and_packet_t packet = {.completion_signal = rocr_signal_handle(completion)};
    if (awaited)
        packet.dep_signal[0] = rocr_signal_handle(awaited);
    return submit(ring, HSA_PACKET_TYPE_BARRIER_AND, 0, &packet);
}

/// Submits a barrier with a signal of its own, which the host waits for unless it has `awaited`.
static anydsl_status_t add_barrier(struct rocr_ring *ring, struct rocr_signal *awaited,
                                   struct rocr_signal **completion)
{
    TRY(rocr_signal_take(ring->device, awaited ? ROCR_GPU_WAITS : ROCR_HOST_WAITS, completion));
    const anydsl_status_t status = submit_barrier(ring, *completion, awaited);
    if (status == ANYDSL_OK)
        rocr_signal_list_add(&ring->in_flight, *completion, awaited);
    else
        rocr_signal_release(*completion);
    return status;
}

anydsl_status_t rocr_ring_fence(struct rocr_ring *ring, struct rocr_signal **fence)
{
    return add_barrier(ring, NULL, fence);
}

anydsl_status_t rocr_ring_wait(struct rocr_ring *ring, struct rocr_signal *awaited)
{
    struct rocr_signal *completion = NULL;
    if (rocr_signal_list_must_wait(&ring->in_flight, awaited))
        TRY(add_barrier(ring, awaited, &completion));
    rocr_signal_release(completion);
    return ANYDSL_OK;
}

anydsl_status_t rocr_ring_pause(struct rocr_ring *ring, struct rocr_signal **reached,
                                struct rocr_signal **gate)
{
    *gate = NULL;
    TRY(rocr_ring_fence(ring, reached));
    anydsl_status_t status = rocr_signal_take(ring->device, ROCR_GPU_WAITS, gate);
    if (status == ANYDSL_OK)
        status = rocr_ring_wait(ring, *gate);
    if (status != ANYDSL_OK) {
        rocr_signal_release(*gate);
        rocr_signal_release(*reached);
    }
    return status;
}

static anydsl_status_t finish_with_reserve(struct rocr_ring *ring)
{
    TRY(rocr_device_status(ring->device));
    rocr.signal_silent_store_screlease(rocr_signal_handle(ring->reserve), 1);
    TRY(submit_barrier(ring, ring->reserve, NULL));
    return rocr_signal_await(ring->reserve);
}

anydsl_status_t rocr_ring_finish(struct rocr_ring *ring)
{
    struct rocr_signal *fence = NULL;
    anydsl_status_t status = rocr_ring_fence(ring, &fence);
    if (status == ANYDSL_OK) {
        status = rocr_signal_await(fence);
        rocr_signal_release(fence);
        return status;
    }
    mutex_lock(&ring->reserve_lock);
    status = finish_with_reserve(ring);
    mutex_unlock(&ring->reserve_lock);
    return status;
}

hsa_queue_t *rocr_ring_queue(const struct rocr_ring *ring)
{
    return ring->queue;
}

// ---- Choosing a ring, under `rings_lock` --------------------------------------------------------

/// Puts a ring around `queue`: one that has given its queue back, or a new one.
static anydsl_status_t adopt(struct rocr_device *device, hsa_queue_t *queue, enum ring_kind kind,
                             struct rocr_ring **out)
{
    TRY(ROCR(amd_profiling_set_profiler_enabled, queue, 1));
    struct rocr_ring *ring = rings;
    while (ring && (ring->queue || ring->device != device))
        ring = ring->next;
    if (!ring) {
        ring = calloc(1, sizeof *ring);
        if (!ring)
            return fail_memory();
        ring->device = device;
        ring->next = rings;
        rings = ring;
    }
    if (!ring->reserve)
        TRY(rocr_signal_take(device, ROCR_GPU_WAITS, &ring->reserve));
    ring->queue = queue;
    ring->kind = kind;
    ring->free_end = 0;
    *out = ring;
    return ANYDSL_OK;
}

static void on_queue_error(hsa_status_t result, hsa_queue_t *queue, void *device)
{
    (void)queue;
    error_set("the GPU stopped a queue with 0x%x: %s", (unsigned)result, rocr_explain(result));
    rocr_device_lose(device);
}

static anydsl_status_t create(struct rocr_device *device, enum ring_kind kind,
                              struct rocr_ring **out)
{
    uint32_t max_packets = 0;
    hsa_queue_type32_t type = HSA_QUEUE_TYPE_MULTI;
    hsa_queue_t *queue = NULL;
    TRY(ROCR(agent_get_info, device->agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &max_packets));
    TRY(ROCR(agent_get_info, device->agent, HSA_AGENT_INFO_QUEUE_TYPE, &type));
    TRY(ROCR(queue_create, device->agent, (uint32_t)min_u64(max_packets, RING_PACKETS), type,
             on_queue_error, device, UINT32_MAX, UINT32_MAX, &queue));
    const anydsl_status_t status = adopt(device, queue, kind, out);
    if (status != ANYDSL_OK)
        rocr.queue_destroy(queue);
    return status;
}

static anydsl_status_t choose(struct rocr_device *device, struct rocr_ring **out)
{
    struct rocr_ring *service = NULL;
    struct rocr_ring *least_used = NULL;
    uint32_t count = 0;
    for (struct rocr_ring *ring = rings; ring; ring = ring->next) {
        if (ring->device != device || !ring->queue)
            continue;
        if (ring->kind == RING_SERVICE)
            service = ring;
        if (ring->kind == RING_SHARED && (count++ == 0 || ring->users < least_used->users))
            least_used = ring;
    }
    if (!service)
        return create(device, RING_SERVICE, out);
    const bool wants_another = !least_used || (least_used->users > 0 && count < MAX_SHARED_RINGS);
    if (!wants_another || create(device, RING_SHARED, out) != ANYDSL_OK)
        *out = least_used ? least_used : service;
    return ANYDSL_OK;
}

static anydsl_status_t borrow(struct rocr_device *device, hsa_queue_t *queue,
                              struct rocr_ring **out)
{
    struct rocr_ring *ring = rings;
    while (ring && ring->queue != queue)
        ring = ring->next;
    // ROCr cannot be asked for a queue's agent, but that of a queue with a ring is known.
    if (ring && ring->device != device)
        return fail(ANYDSL_INVALID_ARGUMENT, "queue %p belongs to the HSA device of index %u",
                    (void *)queue, ring->device->index);
    if (!(queue->features & HSA_QUEUE_FEATURE_KERNEL_DISPATCH) || queue->size < 2 ||
        !is_power_of_two(queue->size))
        return fail(ANYDSL_INVALID_ARGUMENT, "%p is no HSA queue for kernels", (void *)queue);
    *out = ring;
    return ring ? ANYDSL_OK : adopt(device, queue, RING_BORROWED, out);
}

anydsl_status_t rocr_ring_acquire(struct rocr_device *device, hsa_queue_t *wrapped,
                                  struct rocr_ring **ring)
{
    TRY(rocr_device_status(device));
    mutex_lock(&rings_lock);
    const anydsl_status_t status = wrapped ? borrow(device, wrapped, ring) : choose(device, ring);
    if (status == ANYDSL_OK)
        (*ring)->users++;
    mutex_unlock(&rings_lock);
    return status;
}

void rocr_ring_release(struct rocr_ring *ring)
{
    mutex_lock(&rings_lock);
    if (--ring->users == 0 && ring->kind == RING_BORROWED)
        ring->queue = NULL;
    mutex_unlock(&rings_lock);
}
