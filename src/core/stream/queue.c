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

void queue_expose(struct queue *queue, anydsl_native_t *native)
{
    queue->has_foreign_work = true;
    if (native)
        queue->device->platform->queue_native(queue->native, native);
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
