// What compute queues and copy queues have in common.
#include "os/clock.h"
#include "platforms/simulators/kfd/kfd.h"

#include <errno.h>
#include <string.h>

enum { MAX_QUEUES = 128, DOORBELL_BYTES = 8, IDLE_PER_NAP = 8 };
#define SHORTEST_NAP_NS (20 * NS_PER_US)
#define LONGEST_NAP_NS NS_PER_MS

static struct queue queues[MAX_QUEUES]; // By id. A free one has no GPU.
static bool has_faulted[GPU_COUNT + 1];
static pthread_cond_t thread_ended = PTHREAD_COND_INITIALIZER;

static void *run(void *argument)
{
    struct queue *queue = argument;
    sim_lock();
    if (queue->setup.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
        run_compute_queue(queue);
    else
        run_sdma_queue(queue);
    queue->has_thread = false;
    pthread_cond_broadcast(&thread_ended);
    sim_unlock();
    return NULL;
}

int create_queue(struct kfd_ioctl_create_queue_args *request)
{
    uint32_t id = 0;
    while (id < MAX_QUEUES && queues[id].gpu)
        id++;
    if (id == MAX_QUEUES)
        return ENOMEM;
    request->queue_id = id;
    request->doorbell_offset = (uint64_t)id * DOORBELL_BYTES;
    queues[id] = (struct queue){
        .setup = *request,
        .gpu = request->gpu_id,
        .is_stopped = has_faulted[request->gpu_id],
        .has_thread = true,
    };
    sim_start_thread(run, &queues[id]);
    return 0;
}

int destroy_queue(uint32_t id)
{
    if (id >= MAX_QUEUES || !queues[id].gpu)
        return EINVAL;
    queues[id].is_stopped = true;
    while (queues[id].has_thread)
        sim_sleep(&thread_ended, NO_DEADLINE);
    queues[id].gpu = 0;
    return 0;
}

void queue_nap(struct queue *queue)
{
    const uint64_t ns = min_u64(SHORTEST_NAP_NS + queue->idle_ns / IDLE_PER_NAP, LONGEST_NAP_NS);
    queue->idle_ns += ns;
    sim_unlock();
    nanosleep(&(struct timespec){.tv_nsec = (long)ns}, NULL);
    sim_lock();
}

void queue_fault(struct queue *queue, uint64_t address)
{
    has_faulted[queue->gpu] = true;
    for (uint32_t id = 0; id < MAX_QUEUES; id++) {
        if (queues[id].gpu == queue->gpu)
            queues[id].is_stopped = true;
    }
    report_memory_fault(queue->gpu, address);
}

void *queue_reach(struct queue *queue, uint64_t address, size_t size)
{
    void *bytes = translate(queue->gpu, address, size);
    if (!bytes)
        queue_fault(queue, address);
    return bytes;
}

// Block by block, since neighbouring mappings may make up one range.
void queue_copy(struct queue *queue, uint64_t to, uint64_t from, size_t size)
{
    for (size_t done = 0, piece = 0; done < size; done += piece) {
        const char *source = queue_reach(queue, from + done, 1);
        char *target = queue_reach(queue, to + done, 1);
        if (!source || !target)
            return;
        const struct sim_block *read = sim_block_find(from + done);
        const struct sim_block *written = sim_block_find(to + done);
        piece = min_u64(size - done, min_u64((size_t)(read->bytes + read->size - source),
                                             (size_t)(written->bytes + written->size - target)));
        memmove(target, source, piece);
    }
}
