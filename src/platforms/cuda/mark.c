#include "platforms/cuda/mark.h"

#include "base/numbers.h"
#include "os/clock.h"
#include "os/mutex.h"

#include <stdlib.h>

enum { MAX_SPARE_EVENTS = 1024 };

// Creating an event costs more than recording one, so dropped ones are used again. That is safe
// even in flight: a wait keeps the record that it saw.
static struct pool {
    struct mutex lock;
    uint32_t count;
    CUevent *events; // Allocated by the first drop.
} pools[MAX_DEVICES_PER_PLATFORM];

anydsl_status_t cuda_mark_take(const struct cuda_device *device, CUevent *event)
{
    struct pool *pool = &pools[device->index];
    mutex_lock(&pool->lock);
    *event = pool->count > 0 ? pool->events[--pool->count] : NULL;
    mutex_unlock(&pool->lock);
    return *event ? ANYDSL_OK : CU(EventCreate, event, CU_EVENT_DEFAULT);
}

void cuda_mark_drop(void *handle, void *mark)
{
    const struct cuda_device *device = handle;
    struct pool *pool = &pools[device->index];
    mutex_lock(&pool->lock);
    if (!pool->events)
        pool->events = malloc(MAX_SPARE_EVENTS * sizeof(CUevent));
    const bool is_kept = pool->events && pool->count < MAX_SPARE_EVENTS;
    if (is_kept)
        pool->events[pool->count++] = mark;
    mutex_unlock(&pool->lock);
    if (!is_kept)
        IN_CONTEXT(device, CU(EventDestroy, mark));
}

static anydsl_status_t query(const struct cuda_device *device, CUevent event, bool *done)
{
    const CUresult result = cu.EventQuery(event);
    *done = result == CUDA_SUCCESS;
    if (result == CUDA_ERROR_NOT_READY)
        return ANYDSL_OK;
    TRY(cuda_check(result, "cuEventQuery"));
    // Returns at once. Unlike a query, it flushes kernels' printf.
    return cuda_prints(device) ? cuda_flush_printed(device, CU(EventSynchronize, event))
                               : ANYDSL_OK;
}

anydsl_status_t cuda_mark_poll(void *device, void *mark, bool *done)
{
    return IN_CONTEXT(device, query(device, mark, done));
}

static anydsl_status_t measure(CUevent start, CUevent end, float *ms)
{
    TRY(CU(EventElapsedTime, ms, start, end));
    if (*ms != 0)
        return ANYDSL_OK;
    // cuda.h does not promise a negative time for events in the other order.
    TRY(CU(EventElapsedTime, ms, end, start));
    *ms = -*ms;
    return ANYDSL_OK;
}

anydsl_status_t cuda_mark_elapsed(void *device, void *start, void *end, int64_t *ns)
{
    float ms = 0;
    TRY(IN_CONTEXT(device, measure(start, end, &ms)));
    *ns = nearest_integer((double)ms * (double)NS_PER_MS);
    return ANYDSL_OK;
}
