// Queues and their packet processors. A processor reads the ring only up to the highest doorbell,
// stops at an invalid packet, frees each slot before it runs the packet, and reads arguments last.
#include "base/numbers.h"
#include "os/clock.h"
#include "platforms/simulators/hsa/rocr.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <stdlib.h>

enum { QUEUES = 8, STALL_MS = 60000, DEPENDENCIES = 5, APERTURE = 0x1000 };

union packet {
    uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
};

/// A packet as it was when the processor first knew of it.
struct work {
    bool is_known, is_valid;
    union packet packet;
    const struct kernel *kernel;
    uint64_t arguments_hash;
    struct signal *completion, *dependencies[DEPENDENCIES];
    struct sim_past *host_past;
};

struct queue {
    amd_queue_t shared; // What the user sees, and the indices.
    struct engine engine;
    union packet *ring;
    struct work *work; // By slot.
    uint64_t completed;
    bool profiles, has_unreleased_writes, is_destroyed;
    void (*on_error)(hsa_status_t, hsa_queue_t *, void *);
    void *error_data;
    struct queue *next;
};

static struct queue *queues; // The destroyed ones too.

// The ring is read without the lock, so ThreadSanitizer has to be told of the acquire.
__attribute__((weak)) void __tsan_acquire(void *address);

static struct queue *queue_from(const hsa_queue_t *handle)
{
    for (struct queue *queue = queues; queue; queue = queue->next) {
        if (&queue->shared.hsa_queue == handle && !queue->is_destroyed)
            return queue;
    }
    sim_violation("handle", "%p is no live queue", (const void *)handle);
    return NULL;
}

// ---- Reading packets ----------------------------------------------------------------------------

#define FIELD(header, name)                                                                        \
    ((header) >> HSA_PACKET_HEADER_##name & ((1 << HSA_PACKET_HEADER_WIDTH_##name) - 1))

static size_t slot_of(const struct queue *queue, uint64_t index)
{
    return index % queue->shared.hsa_queue.size;
}

static bool is_published(const struct queue *queue, uint64_t index)
{
    uint16_t *header = &queue->ring[slot_of(queue, index)].header;
    bool is_valid =
        FIELD(__atomic_load_n(header, __ATOMIC_ACQUIRE), TYPE) != HSA_PACKET_TYPE_INVALID;
    if (is_valid && __tsan_acquire)
        __tsan_acquire(header);
    return is_valid;
}

static bool check_header(struct queue *queue, const union packet *packet)
{
    unsigned type = FIELD(packet->header, TYPE);
    const hsa_barrier_and_packet_t *barrier = &packet->barrier;
    if (type != HSA_PACKET_TYPE_KERNEL_DISPATCH && type != HSA_PACKET_TYPE_BARRIER_AND)
        sim_violation("unimplemented", "packets of type %u", type);
    else if (packet->header >> (HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE +
                                HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE) ||
             (type == HSA_PACKET_TYPE_BARRIER_AND &&
              (barrier->reserved0 || barrier->reserved1 || barrier->reserved2)))
        sim_violation("packet", "a reserved field is not 0");
    else if (!FIELD(packet->header, BARRIER))
        sim_violation("barrier-bit", "a packet of queue %lu may overlap those before it",
                      queue->shared.hsa_queue.id);
    else
        return true;
    return false;
}

static uint64_t hash_arguments(const struct work *work)
{
    size_t size = work->kernel->kernarg_bytes;
    return size > 0 ? XXH3_64bits(work->packet.dispatch.kernarg_address, size) : 0;
}

static const struct kernel *checked_kernel(const struct queue *queue,
                                           const hsa_kernel_dispatch_packet_t *packet)
{
    const struct agent *gpu = queue->engine.gpu;
    const struct kernel *kernel = kernel_from(packet->kernel_object, gpu);
    if (!kernel)
        return NULL;
    const struct sim_block *block =
        accessible_block(gpu, packet->kernarg_address, kernel->kernarg_bytes);
    if (kernel->kernarg_bytes == 0 || (block && is_kernarg_block(block)))
        return dispatch_check(packet, kernel, &queue->shared) ? kernel : NULL;
    sim_violation("kernarg", "%s has no block of the kernarg pool in reach",
                  kernel->metadata->name);
    return NULL;
}

static struct work *get_to_know(struct queue *queue, uint64_t index)
{
    struct work *work = &queue->work[slot_of(queue, index)];
    if (work->is_known)
        return work;
    *work = (struct work){.is_known = true, .packet = queue->ring[slot_of(queue, index)]};
    if (!check_header(queue, &work->packet))
        return work;
    if (FIELD(work->packet.header, TYPE) == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
        census.latest_dispatch = work->packet.dispatch;
        work->kernel = checked_kernel(queue, &work->packet.dispatch);
        if (!work->kernel)
            return work;
        work->kernel->file->dispatches++;
        work->arguments_hash = hash_arguments(work);
    } else {
        for (int i = 0; i < DEPENDENCIES; i++)
            work->dependencies[i] = signal_consume(work->packet.barrier.dep_signal[i]);
        census.waiting_barriers += work->dependencies[0] != NULL;
    }
    work->completion = signal_produce(work->packet.barrier.completion_signal, &queue->engine);
    work->host_past = sim_host_past();
    work->is_valid = true;
    return work;
}

void queue_ring_doorbell(struct queue *queue, uint64_t index)
{
    const amd_queue_t *shared = &queue->shared;
    bool is_unread = index >= shared->read_dispatch_id;
    if (is_unread && index < shared->write_dispatch_id &&
        index - shared->read_dispatch_id >= shared->hsa_queue.size) {
        sim_violation("overrun", "packet %lu is written over one that was not read", index);
    } else if (index >= shared->write_dispatch_id || (is_unread && !is_published(queue, index)) ||
               (shared->hsa_queue.type == HSA_QUEUE_TYPE_SINGLE && index < queue->engine.given)) {
        sim_violation("doorbell", "%lu is not the index of a newly written packet", index);
    } else {
        if (is_unread)
            get_to_know(queue, index);
        engine_give(&queue->engine, index + 1);
    }
}

// ---- Running packets ----------------------------------------------------------------------------

static bool stop_with_error(struct queue *queue, hsa_status_t error)
{
    if (!queue->on_error) {
        sim_violation("unhandled", "a queue without a callback fails, so ROCr aborts");
        return false;
    }
    sim_unlock();
    queue->on_error(error, &queue->shared.hsa_queue, queue->error_data);
    sim_lock();
    return false;
}

static bool is_unchanged(const union packet *slot, const union packet *packet)
{
    const volatile char *now = (const char *)slot;
    for (size_t i = sizeof packet->header; i < sizeof *packet; i++) {
        if (now[i] != ((const char *)packet)[i])
            return false;
    }
    return true;
}

static bool has_its_arguments(const struct queue *queue, const struct work *work)
{
    size_t size = work->kernel->kernarg_bytes;
    if (size == 0 ||
        (accessible_block(queue->engine.gpu, work->packet.dispatch.kernarg_address, size) &&
         hash_arguments(work) == work->arguments_hash))
        return true;
    sim_violation("kernarg", "an argument block changes or is freed before its kernel ends");
    return false;
}

static bool run_kernel(struct queue *queue, const struct work *work, const union packet *slot)
{
    const hsa_kernel_dispatch_packet_t *packet = &work->packet.dispatch;
    struct agent *gpu = queue->engine.gpu;
    if (FIELD(packet->header, SCACQUIRE_FENCE_SCOPE) != HSA_FENCE_SCOPE_SYSTEM)
        sim_violation("fence", "a kernel may miss what the host or a copy wrote");
    if (take_fault(SIM_HSA_QUEUE_ERROR))
        return stop_with_error(queue, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    if (take_fault(SIM_HSA_GPU_RESET)) {
        agent_kill(gpu, HSA_AMD_GPU_MEMORY_FAULT_EVENT + 1);
        return false;
    }
    if (!has_its_arguments(queue, work))
        return false;

    enum sim_outcome outcome = dispatch_run(&slot->dispatch, work->kernel, gpu->number,
                                            &gpu->is_dead, &queue->engine.actor);
    queue->has_unreleased_writes = true;
    if (!is_unchanged(slot, &work->packet))
        sim_violation("overrun", "a packet is written over while its kernel may read it");
    if (outcome == SIM_BAD_ADDRESS)
        agent_kill(gpu, HSA_AMD_GPU_MEMORY_FAULT_EVENT);
    if (outcome == SIM_TRAPPED)
        return stop_with_error(queue, HSA_STATUS_ERROR_EXCEPTION);
    return outcome == SIM_FINISHED && has_its_arguments(queue, work);
}

static bool run_packet(struct queue *queue, const struct work *work, const union packet *slot)
{
    uint64_t start_tick = tick_now();
    sim_actor_learn(&queue->engine.actor, work->host_past);
    sim_past_release(work->host_past);
    for (int i = 0; i < DEPENDENCIES; i++) {
        if (!engine_await_signal(&queue->engine, work->dependencies[i]))
            return false;
    }
    if (work->kernel && !run_kernel(queue, work, slot))
        return false;
    if (work->kernel)
        work->kernel->file->dispatches--;

    if (FIELD(work->packet.header, SCRELEASE_FENCE_SCOPE) == HSA_FENCE_SCOPE_SYSTEM)
        queue->has_unreleased_writes = false;
    if (work->completion && queue->has_unreleased_writes)
        sim_violation("fence", "a signal completes while a kernel's writes may be in a GPU cache");
    if (work->completion && queue->profiles) {
        work->completion->stamped_by = queue->engine.gpu;
        work->completion->start_tick = start_tick;
        work->completion->end_tick = tick_now();
    }
    queue->completed++;
    signal_complete(work->completion, 0);
    return true;
}

// Another producer may have rung for a later slot while this one is still being filled.
static bool await_header(struct queue *queue, uint64_t index)
{
    if (is_published(queue, index))
        return true;
    uint64_t patience_ns = sim_setting("SIM_HSA_STALL_MS", STALL_MS) * NS_PER_MS;
    uint64_t deadline_ns = deadline_after(patience_ns);
    while (!is_published(queue, index) && !queue->engine.is_stopped && clock_ns() < deadline_ns)
        sim_sleep(&queue->engine.wake, patience_ns);
    if (!is_published(queue, index) && !queue->engine.gpu->is_dead)
        sim_violation("stall", "slot %lu is reserved and never filled", index);
    return is_published(queue, index);
}

static void *process(void *engine)
{
    struct queue *queue = (struct queue *)((char *)engine - offsetof(struct queue, engine));
    sim_lock();
    for (uint64_t index = 0; engine_await_turn(engine, index) && await_header(queue, index);
         index++) {
        struct work work = *get_to_know(queue, index);
        union packet *slot = &queue->ring[slot_of(queue, index)];
        if (!is_unchanged(slot, &work.packet))
            sim_violation("overrun", "packet %lu changes after its header was made valid", index);
        queue->work[slot_of(queue, index)].is_known = false;
        __atomic_store_n(&slot->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
        queue->shared.read_dispatch_id = index + 1;
        if (!work.is_valid || !run_packet(queue, &work, slot))
            break;
    }
    queue->engine.is_stopped = true;
    engine_end(engine);
    sim_unlock();
    return NULL;
}

// ---- The interface ------------------------------------------------------------------------------

hsa_status_t hsa_queue_create(hsa_agent_t handle, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_hint, uint32_t group_hint, hsa_queue_t **out)
{
    (void)private_hint, (void)group_hint;
    ENTER_OR_FAIL();
    struct agent *gpu = agent_from(handle);
    if (!gpu || gpu->type != HSA_DEVICE_TYPE_GPU)
        return REFUSE("agent", "only GPUs have queues");
    if (!is_power_of_two(size) || size > sim_setting("SIM_HSA_PACKETS", MIN_PACKETS))
        return REFUSE("queue-size", "a ring cannot have %u packets", size);
    if (gpu->queue_count >= sim_setting("SIM_HSA_QUEUES", QUEUES))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;

    size = (uint32_t)max_u64(size, MIN_PACKETS);
    struct queue *queue = aligned_alloc(_Alignof(struct queue), sizeof *queue);
    if (!queue)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *queue = (struct queue){
        .ring = sim_allocate(size * sizeof *queue->ring),
        .work = sim_allocate(size * sizeof *queue->work),
        .shared.group_segment_aperture_base_hi = APERTURE,
        .shared.private_segment_aperture_base_hi = 2 * APERTURE,
        .on_error = on_error,
        .error_data = data,
        .next = queues,
    };
    for (uint32_t i = 0; i < size; i++)
        queue->ring[i].barrier = (hsa_barrier_and_packet_t){
            HSA_PACKET_TYPE_INVALID, UINT16_MAX, UINT32_MAX, {{1}, {1}, {1}, {1}, {1}}, 1, {1}};
    *out = &queue->shared.hsa_queue;
    **out = (hsa_queue_t){.type = type,
                          .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                          .base_address = queue->ring,
                          .size = size,
                          .id = queues ? queues->shared.hsa_queue.id + 1 : 0};
    signal_new(&(*out)->doorbell_signal)->doorbell_of = queue;
    queues = queue;
    gpu->queue_count++;
    census.queues++;
    engine_start(&queue->engine, gpu, process);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *handle)
{
    ENTER_OR_FAIL();
    struct queue *queue = queue_from(handle);
    if (!queue)
        return HSA_STATUS_ERROR_INVALID_QUEUE;
    if (queue->completed < queue->shared.write_dispatch_id && !queue->engine.is_stopped)
        return REFUSE("lifetime", "a queue is destroyed before its packets are done");
    signal_from(handle->doorbell_signal)->is_destroyed = true;
    queue->is_destroyed = queue->engine.is_stopped = true;
    pthread_cond_signal(&queue->engine.wake);
    queue->engine.gpu->queue_count--;
    census.queues--;
    return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *handle, uint64_t count)
{
    ENTER();
    struct queue *queue = queue_from(handle);
    return queue ? (queue->shared.write_dispatch_id += count) - count : 0;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *handle)
{
    ENTER();
    const struct queue *queue = queue_from(handle);
    if (!queue)
        return 0;
    if (queue->shared.write_dispatch_id - queue->shared.read_dispatch_id >= handle->size - 1)
        engines_demand();
    return queue->shared.read_dispatch_id;
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *handle, int enable)
{
    ENTER_OR_FAIL();
    struct queue *queue = queue_from(handle);
    if (!queue)
        return HSA_STATUS_ERROR_INVALID_QUEUE;
    queue->profiles = enable;
    return HSA_STATUS_SUCCESS;
}
