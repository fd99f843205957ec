#include "platforms/hsa/ring.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/wait.h"

#include <stdlib.h>
#include <string.h>

// As many as HIP uses. Beyond a few, the GPU's scheduler starts to swap queues in and out.
enum { MAX_SHARED_RINGS = 4 };

// Room for all that core lets one stream hold, at two packets a copy.
enum { RING_PACKETS = 32768 };

// A lost device completes no signal, so sleepers wake this often to look.
enum { WAKEUPS_PER_S = 50 };

#define FIRST_NAP_NS (20 * NS_PER_US)
#define LONGEST_NAP_NS NS_PER_MS

// ---- Failures and finished packets --------------------------------------------------------------

static void on_queue_error(hsa_status_t result, hsa_queue_t *queue, void *device)
{
    (void)queue;
    error_set("the GPU stopped a queue with 0x%x: %s", (unsigned)result, rocr_explain(result));
    rocr_device_lose(device);
}

/// Lets go of the signals of finished packets.
static void retire(struct rocr_ring *ring)
{
    pthread_mutex_lock(&ring->signals_lock);
    while (ring->oldest && rocr_signal_value(ring->oldest) == 0) {
        struct rocr_signal *signal = ring->oldest;
        ring->oldest = signal->next;
        rocr_signal_release(signal);
    }
    pthread_mutex_unlock(&ring->signals_lock);
}

// ---- Waiting ------------------------------------------------------------------------------------

static void nap(uint64_t *previous_ns)
{
    *previous_ns = min_u64(max_u64(2 * *previous_ns, FIRST_NAP_NS), LONGEST_NAP_NS);
    nanosleep(&(struct timespec){.tv_nsec = (long)*previous_ns}, NULL);
}

anydsl_status_t rocr_poll(struct rocr_signal *signal, bool *done)
{
    hsa_signal_value_t value = rocr_signal_value(signal);
    if (value < 0) {
        error_set("a queued copy or packet failed on the GPU");
        rocr_device_lose(signal->device);
    } else if (value > 0 && signal->worker && rocr_device_status(signal->worker) != ANYDSL_OK) {
        error_set("the GPU that made a copy for this one is lost: %s", error_message());
        rocr_device_lose(signal->device);
    }
    TRY(rocr_device_status(signal->device));
    *done = value == 0;
    return ANYDSL_OK;
}

anydsl_status_t rocr_await(struct rocr_signal *signal)
{
    struct spin spin = {0};
    while (rocr_signal_value(signal) > 0 && spin_again(&spin))
        continue;
    for (uint64_t nap_ns = 0;;) {
        bool done = false;
        TRY(rocr_poll(signal, &done));
        if (done)
            return ANYDSL_OK;
        if (signal->interrupts)
            rocr.signal_wait_scacquire(signal->handle, HSA_SIGNAL_CONDITION_LT, 1,
                                       rocr_system.ticks_per_s / WAKEUPS_PER_S,
                                       HSA_WAIT_STATE_BLOCKED);
        else
            nap(&nap_ns);
    }
}

// ---- Submission ---------------------------------------------------------------------------------

/// Whether the GPU is done with the slot of a reserved index. One stays spare, since the read index
/// may already have passed a kernel that still reads its packet.
static bool has_room(struct rocr_ring *ring, uint64_t index)
{
    const uint64_t end = rocr.queue_load_read_index_scacquire(ring->queue) + ring->queue->size - 1;
    ring->room_end = end;
    return index < end;
}

anydsl_status_t rocr_ring_await_room(struct rocr_ring *ring, uint64_t index)
{
    struct spin spin = {0};
    for (uint64_t nap_ns = 0; !has_room(ring, index);) {
        if (spin_again(&spin))
            continue;
        anydsl_status_t status = rocr_device_status(ring->device);
        if (status != ANYDSL_OK) {
            if (ring->takes_turns)
                pthread_mutex_unlock(&ring->producer_lock);
            return status;
        }
        nap(&nap_ns);
    }
    return ANYDSL_OK;
}

uint64_t rocr_ring_claim(struct rocr_ring *ring, struct rocr_signal *completion)
{
    if (ring->takes_turns)
        pthread_mutex_lock(&ring->producer_lock);
    if (!completion)
        return rocr.queue_add_write_index_relaxed(ring->queue, 1);

    retire(ring);
    completion->ring = ring;
    pthread_mutex_lock(&ring->signals_lock);
    uint64_t index = rocr.queue_add_write_index_relaxed(ring->queue, 1);
    if (ring->oldest)
        ring->newest->next = completion;
    else
        ring->oldest = completion;
    ring->newest = rocr_signal_retain(completion);
    pthread_mutex_unlock(&ring->signals_lock);
    return index;
}

anydsl_status_t rocr_ring_submit_barrier(struct rocr_ring *ring, struct rocr_signal *completion)
{
    struct rocr_slot slot;
    TRY(rocr_ring_reserve(ring, completion, &slot));
    hsa_barrier_and_packet_t *packet = slot.packet;
    packet->reserved1 = 0;
    memset(packet->dep_signal, 0, sizeof packet->dep_signal);
    if (completion->awaited)
        packet->dep_signal[0] = completion->awaited->handle;
    packet->reserved2 = 0;
    packet->completion_signal = completion->handle;
    rocr_ring_publish(ring, slot, HSA_PACKET_TYPE_BARRIER_AND, 0);
    return ANYDSL_OK;
}

anydsl_status_t rocr_ring_fence(struct rocr_ring *ring, enum rocr_waiter waiter,
                                struct rocr_signal *awaited, struct rocr_signal **fence)
{
    struct rocr_signal *signal = NULL;
    TRY(rocr_signal_take(ring->device, waiter, awaited, &signal));
    anydsl_status_t status = rocr_ring_submit_barrier(ring, signal);
    if (status == ANYDSL_OK)
        *fence = signal;
    else
        rocr_signal_release(signal);
    return status;
}

static anydsl_status_t finish_with_reserve(struct rocr_ring *ring)
{
    struct rocr_signal *reserve = ring->device->reserve;
    TRY(rocr_device_status(ring->device));
    rocr.signal_silent_store_screlease(reserve->handle, 1);
    reserve->next = NULL;
    TRY(rocr_ring_submit_barrier(ring, reserve));
    TRY(rocr_await(reserve));
    retire(ring);
    return ANYDSL_OK;
}

anydsl_status_t rocr_ring_finish(struct rocr_ring *ring)
{
    struct rocr_signal *fence = NULL;
    anydsl_status_t status = rocr_ring_fence(ring, ROCR_HOST_WAITS, NULL, &fence);
    if (status == ANYDSL_OK) {
        status = rocr_await(fence);
        rocr_signal_release(fence);
        return status;
    }
    pthread_mutex_lock(&ring->device->reserve_lock);
    status = finish_with_reserve(ring);
    pthread_mutex_unlock(&ring->device->reserve_lock);
    return status;
}

// ---- Choosing a ring, under the device's `rings_lock` -------------------------------------------

static anydsl_status_t adopt(struct rocr_device *device, hsa_queue_t *queue, bool is_borrowed,
                             struct rocr_ring **out)
{
    TRY(ROCR(amd_profiling_set_profiler_enabled, queue, 1));
    struct rocr_ring *ring = atomic_load(&device->rings);
    while (ring && ring->queue)
        ring = ring->next;
    if (!ring) {
        ring = malloc(sizeof *ring);
        if (!ring)
            return fail_memory();
        *ring = (struct rocr_ring){
            .device = device,
            .next = atomic_load(&device->rings),
            .producer_lock = PTHREAD_MUTEX_INITIALIZER,
            .signals_lock = PTHREAD_MUTEX_INITIALIZER,
            .copier_lock = PTHREAD_MUTEX_INITIALIZER,
        };
        atomic_store(&device->rings, ring);
    }
    ring->queue = queue;
    ring->room_end = 0;
    ring->is_borrowed = is_borrowed;
    ring->takes_turns = queue->type == HSA_QUEUE_TYPE_SINGLE;
    *out = ring;
    return ANYDSL_OK;
}

static anydsl_status_t create(struct rocr_device *device, struct rocr_ring **out)
{
    uint32_t max_packets = 0;
    hsa_queue_type32_t type = HSA_QUEUE_TYPE_MULTI;
    hsa_queue_t *queue = NULL;
    TRY(ROCR(agent_get_info, device->agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &max_packets));
    TRY(ROCR(agent_get_info, device->agent, HSA_AGENT_INFO_QUEUE_TYPE, &type));
    TRY(ROCR(queue_create, device->agent, (uint32_t)min_u64(max_packets, RING_PACKETS), type,
             on_queue_error, device, UINT32_MAX, UINT32_MAX, &queue));
    anydsl_status_t status = adopt(device, queue, false, out);
    if (status != ANYDSL_OK)
        rocr.queue_destroy(queue);
    return status;
}

static anydsl_status_t choose(struct rocr_device *device, struct rocr_ring **out)
{
    struct rocr_ring *least_used = NULL;
    struct rocr_ring *ring = atomic_load(&device->rings);
    uint32_t count = 0;
    if (!ring)
        return create(device, out);
    // The list ends with the ring of core's own queue, which is shared only as a last resort.
    for (; ring->next; ring = ring->next) {
        if (ring->is_borrowed)
            continue;
        count++;
        if (!least_used || ring->users < least_used->users)
            least_used = ring;
    }
    bool wants_another = !least_used || (least_used->users > 0 && count < MAX_SHARED_RINGS);
    if (!wants_another || create(device, out) != ANYDSL_OK)
        *out = least_used ? least_used : ring;
    return ANYDSL_OK;
}

static struct rocr_ring *find(struct rocr_device *device, const hsa_queue_t *queue)
{
    struct rocr_ring *ring = atomic_load(&device->rings);
    while (ring && ring->queue != queue)
        ring = ring->next;
    return ring;
}

static anydsl_status_t borrow(struct rocr_device *device, hsa_queue_t *queue,
                              struct rocr_ring **out)
{
    *out = find(device, queue);
    if (*out)
        return ANYDSL_OK;
    if (!(queue->features & HSA_QUEUE_FEATURE_KERNEL_DISPATCH) || queue->size < 2 ||
        !is_power_of_two(queue->size))
        return fail(ANYDSL_INVALID_ARGUMENT, "%p is no HSA queue for kernels", (void *)queue);
    return adopt(device, queue, true, out);
}

// ROCr cannot be asked for a queue's agent, but the queues that streams use are known.
static anydsl_status_t check_not_elsewhere(struct rocr_device *device, const hsa_queue_t *queue)
{
    for (uint32_t i = 0; i < rocr_system.device_count; i++) {
        struct rocr_device *other = &rocr_system.devices[i];
        pthread_mutex_lock(&other->rings_lock);
        bool is_there = other != device && find(other, queue);
        pthread_mutex_unlock(&other->rings_lock);
        if (is_there)
            return fail(ANYDSL_INVALID_ARGUMENT, "queue %p belongs to the HSA device of index %u",
                        (const void *)queue, i);
    }
    return ANYDSL_OK;
}

anydsl_status_t rocr_ring_acquire(struct rocr_device *device, hsa_queue_t *wrapped,
                                  struct rocr_ring **ring)
{
    TRY(rocr_device_status(device));
    if (wrapped)
        TRY(check_not_elsewhere(device, wrapped));
    pthread_mutex_lock(&device->rings_lock);
    anydsl_status_t status = wrapped ? borrow(device, wrapped, ring) : choose(device, ring);
    if (status == ANYDSL_OK)
        (*ring)->users++;
    pthread_mutex_unlock(&device->rings_lock);
    return status;
}

void rocr_ring_release(struct rocr_ring *ring)
{
    retire(ring);
    pthread_mutex_lock(&ring->device->rings_lock);
    if (--ring->users == 0 && ring->is_borrowed)
        ring->queue = NULL;
    pthread_mutex_unlock(&ring->device->rings_lock);
}
