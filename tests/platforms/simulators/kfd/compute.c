// The packet processor of a compute queue. It runs AQL packets one after another.
#include "platforms/simulators/kfd/kfd.h"

#include <hsa/amd_hsa_signal.h>

enum { DEPENDENCIES = 5, WAVE_TRAP = 2 };

union packet {
    uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
};

/// The start of a queue's context save area, where ROCr says how to report an exception.
struct save_area {
    uint32_t unused[6];
    uint64_t *exception;
    uint32_t event_id;
};

/// The arguments of ROCr's two copy kernels: where each phase starts and the last one ends, and
/// then the number of work items.
struct blit_cursor {
    uint64_t from, to;
};
enum { ALIGNED_BLIT_PHASES = 4, MISALIGNED_BLIT_PHASES = 2 };

/// The arguments of its fill kernel.
struct blit_fill {
    uint64_t start, second_phase, end;
    uint32_t value, items;
};

// The host's waits are hidden inside ROCr, so races cannot be told: all queues are one actor.
static const struct sim_actor every_queue;

static amd_queue_t *shared_part(const struct queue *queue)
{
    return (amd_queue_t *)(queue->setup.write_pointer_address -
                           offsetof(amd_queue_t, write_dispatch_id));
}

static void report_trap(struct queue *queue)
{
    const struct save_area *area = (const void *)queue->setup.ctx_save_restore_address;
    queue->is_stopped = true;
    __atomic_store_n(area->exception, WAVE_TRAP, __ATOMIC_RELEASE);
    set_event(area->event_id);
}

static void run_fill(struct queue *queue, const struct blit_fill *fill)
{
    uint32_t *words = queue_reach(queue, fill->start, fill->end - fill->start);
    for (size_t i = 0; words && i < (fill->end - fill->start) / sizeof *words; i++)
        words[i] = fill->value;
}

/// ROCr's own kernels come without IR, so this does what their arguments ask for.
static void run_blit(struct queue *queue, const hsa_kernel_dispatch_packet_t *packet)
{
    // A copy has the upper half of an address where a fill has its number of work items.
    const struct blit_fill *fill = packet->kernarg_address;
    if (fill->items == packet->grid_size_x && fill->start <= fill->second_phase &&
        fill->second_phase <= fill->end) {
        run_fill(queue, fill);
        return;
    }
    const struct blit_cursor *start = packet->kernarg_address;
    const bool is_aligned = (start->from - start->to) % sizeof(uint32_t) == 0;
    const struct blit_cursor *end =
        start + (is_aligned ? ALIGNED_BLIT_PHASES : MISALIGNED_BLIT_PHASES);
    const uint64_t size = end->from - start->from;
    if (end->to - start->to == size && *(const uint32_t *)(end + 1) == packet->grid_size_x)
        queue_copy(queue, start->to, start->from, size);
    else
        sim_violation("unimplemented", "a kernel is neither in a code object nor ROCr's own");
}

static void run_dispatch(struct queue *queue, const hsa_kernel_dispatch_packet_t *packet)
{
    if (!queue_reach(queue, packet->kernel_object, 1))
        return;
    const struct kernel *kernel = find_kernel(packet->kernel_object);
    if (!kernel) {
        run_blit(queue, packet);
        return;
    }
    if ((kernel->kernarg_bytes > 0 &&
         !queue_reach(queue, (uintptr_t)packet->kernarg_address, kernel->kernarg_bytes)) ||
        !dispatch_check(packet, kernel, shared_part(queue)))
        return;
    kernel->file->dispatches++;
    enum sim_outcome outcome = dispatch_run(packet, kernel, SIM_FIRST_HSA_AGENT + queue->gpu,
                                            &queue->is_stopped, &every_queue);
    kernel->file->dispatches--;
    if (outcome == SIM_BAD_ADDRESS)
        queue_fault(queue, 0);
    if (outcome == SIM_TRAPPED)
        report_trap(queue);
}

static amd_signal_t *reach_signal(struct queue *queue, hsa_signal_t signal)
{
    return signal.handle ? queue_reach(queue, signal.handle, sizeof(amd_signal_t)) : NULL;
}

static void run_barrier(struct queue *queue, const hsa_barrier_and_packet_t *packet)
{
    for (int i = 0; i < DEPENDENCIES; i++) {
        const amd_signal_t *signal = reach_signal(queue, packet->dep_signal[i]);
        while (signal && !queue->is_stopped && __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE))
            queue_nap(queue);
    }
}

static void complete(const struct queue *queue, amd_signal_t *signal, uint64_t start_ticks)
{
    if (shared_part(queue)->queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
        signal->start_ts = start_ticks;
        signal->end_ts = gpu_ticks();
    }
    // Its owner may destroy the signal as soon as it changes.
    const bool interrupts = signal->event_mailbox_ptr != 0;
    const uint32_t event_id = signal->event_id;
    __atomic_fetch_sub(&signal->value, 1, __ATOMIC_SEQ_CST);
    if (interrupts)
        set_event(event_id);
}

static void run_packet(struct queue *queue, union packet *packet, uint8_t type)
{
    const uint64_t start_ticks = gpu_ticks();
    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH)
        run_dispatch(queue, &packet->dispatch);
    else if (type == HSA_PACKET_TYPE_BARRIER_AND)
        run_barrier(queue, &packet->barrier);
    else if (type == HSA_PACKET_TYPE_VENDOR_SPECIFIC) // ROCr flushes caches with those.
        flush_kernels();
    else
        sim_violation("unimplemented", "packets of type %u", type);
    amd_signal_t *completion = reach_signal(queue, packet->barrier.completion_signal);
    if (queue->is_stopped)
        return;
    __atomic_store_n(&packet->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
    __atomic_fetch_add(&shared_part(queue)->read_dispatch_id, 1, __ATOMIC_RELEASE);
    if (completion)
        complete(queue, completion, start_ticks);
}

void run_compute_queue(struct queue *queue)
{
    const amd_queue_t *shared = shared_part(queue);
    union packet *ring = (union packet *)queue->setup.ring_base_address;
    while (!queue->is_stopped) {
        const uint64_t index = shared->read_dispatch_id;
        union packet *packet = &ring[index % (queue->setup.ring_size / sizeof *ring)];
        const uint8_t type = index < __atomic_load_n(&shared->write_dispatch_id, __ATOMIC_ACQUIRE)
                                 ? (uint8_t)__atomic_load_n(&packet->header, __ATOMIC_ACQUIRE)
                                 : HSA_PACKET_TYPE_INVALID;
        if (type == HSA_PACKET_TYPE_INVALID) {
            queue_nap(queue);
        } else {
            run_packet(queue, packet, type);
            queue->idle_ns = 0;
        }
    }
}
