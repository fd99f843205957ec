#include "core/stream/queue.h"

#include "os/thread.h"

void queue_init(struct queue *queue, struct device *device, bool is_shared)
{
    *queue = (struct queue){.device = device, .is_shared = is_shared};
}

anydsl_status_t queue_open(struct queue *queue, void *wrapped)
{
    struct device *device = queue->device;
    TRY(device_check(device));
    queue->wants_timing = false;
    queue->is_timed = !device->platform->queue_start_timing;
    return device_result(device, device->platform->queue_open(device->native, wrapped,
                                                              &queue->progress, &queue->native));
}

void queue_close(struct queue *queue)
{
    queue->device->platform->queue_close(queue->native);
}

void queue_pin(struct queue *queue)
{
    queue->pins++;
}

void queue_unpin(struct queue *queue)
{
    queue->pins--;
}

void queue_wait_unpinned(const struct queue *queue)
{
    while (queue->pins > 0)
        thread_yield();
}

void queue_expose(struct queue *queue)
{
    queue->has_foreign_work = true;
}

void queue_want_timing(struct queue *queue)
{
    // Every command reads this cache line.
    if (!queue->wants_timing)
        queue->wants_timing = true;
}

anydsl_status_t queue_start_timing(struct queue *queue)
{
    if (queue->is_timed || !queue->wants_timing)
        return ANYDSL_OK;
    struct device *device = queue->device;
    TRY(device_check(device));
    TRY(device_result(device, device->platform->queue_start_timing(queue->native)));
    queue->is_timed = true;
    return ANYDSL_OK;
}

void queue_advance(struct queue *queue, uint64_t ticket)
{
    uint64_t passed = queue->progress.passed;
    while (passed < ticket &&
           !atomic_compare_exchange_weak(&queue->progress.passed, &passed, ticket))
        continue;
}

void queue_drain(struct queue *queue)
{
    struct device *device = queue->device;
    if (!device->lost && device->platform->queue_finish(queue->native) != ANYDSL_OK)
        device_lose(device);
}

anydsl_status_t queue_finish(struct queue *queue, uint64_t ticket)
{
    if (queue->progress.passed < ticket || queue->has_foreign_work || queue->is_shared) {
        queue_drain(queue);
        queue_advance(queue, ticket);
    }
    return device_check(queue->device);
}

void queue_forget_work(struct queue *queue)
{
    queue->has_foreign_work = false;
    queue->pins = 0;
    queue->progress.passed = ++queue->submitted;
}

bool queue_has_shared_work(const struct queue *queue, const struct platform *platform)
{
    return queue->is_shared && queue->device->platform == platform && !queue->device->lost &&
           !platform->queue_is_idle(queue->native);
}
