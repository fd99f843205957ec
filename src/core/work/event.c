#include "core/work/event.h"

#include "core/stream/mark.h"

#include <inttypes.h>

// A waiter sleeps on the mark, so it looks this often whether the event was destroyed.
#define DESTROY_CHECK_NS (50 * NS_PER_MS)
#define UNRECORDED_WARNING_NS (5 * NS_PER_S)

_Atomic(struct event_slot *) event_chunks[EVENT_CHUNK_COUNT];

static struct leaf_lock slots_lock;
static struct event_slot *free_slots;
static uint32_t slots_used;

/// Needs `slots_lock`.
static anydsl_status_t take_slot(struct event_slot **slot)
{
    if (free_slots) {
        *slot = free_slots;
        free_slots = free_slots->next_free;
        return ANYDSL_OK;
    }
    uint32_t chunk = slots_used / EVENT_CHUNK_SLOTS;
    if (chunk == EVENT_CHUNK_COUNT)
        return fail(ANYDSL_OUT_OF_MEMORY, "at most %u events can exist at once", slots_used);
    if (!event_chunks[chunk])
        event_chunks[chunk] = calloc(EVENT_CHUNK_SLOTS, sizeof(struct event_slot));
    if (!event_chunks[chunk])
        return fail_memory();
    *slot = &event_chunks[chunk][slots_used % EVENT_CHUNK_SLOTS];
    (*slot)->handle = slots_used++;
    return ANYDSL_OK;
}

anydsl_status_t event_create(struct device *device, anydsl_event_t *event)
{
    struct event_slot *slot = NULL;
    leaf_lock(&slots_lock);
    anydsl_status_t status = take_slot(&slot);
    leaf_unlock(&slots_lock);
    TRY(status);
    work_lock(&slot->lock);
    slot->device = device;
    slot->handle = *event = (slot->handle + (1U << EVENT_INDEX_BITS)) % EVENT_FLAG | EVENT_FLAG;
    work_unlock(&slot->lock);
    return ANYDSL_OK;
}

static anydsl_status_t fail_dead(anydsl_event_t event)
{
    return fail(ANYDSL_INVALID_HANDLE, "event %#" PRIx64 " was destroyed or never created", event);
}

/// Locks the slot of a live event of `device`, or of any device for NULL.
static anydsl_status_t lock_event(const struct device *device, anydsl_event_t event,
                                  struct event_slot **result)
{
    struct event_slot *slot = event_slot(event);
    if (!slot)
        return fail_dead(event);
    work_lock(&slot->lock);
    anydsl_status_t status = ANYDSL_OK;
    if (slot->handle != event)
        status = fail_dead(event);
    else if (slot->device->inherited)
        status = fail(ANYDSL_NO_DEVICE, "event %#" PRIx64 " was created before fork", event);
    else if (device && slot->device != device)
        status = fail(ANYDSL_INVALID_ARGUMENT, "event %#" PRIx64 " belongs to device %d", event,
                      slot->device->id);
    if (status != ANYDSL_OK)
        work_unlock(&slot->lock);
    *result = slot;
    return status;
}

/// Gives a locked slot `mark`, which this takes over, and unlocks it.
static void replace_mark(struct event_slot *slot, struct mark *mark)
{
    struct mark *old = slot->mark;
    slot->mark = mark;
    work_unlock(&slot->lock);
    event_count_notify(&slot->changed);
    mark_release(old);
}

anydsl_status_t event_destroy(const struct device *device, anydsl_event_t event)
{
    struct event_slot *slot = NULL;
    TRY(lock_event(device, event, &slot));
    slot->stamped = 0;
    slot->handle = event & ~EVENT_FLAG;
    replace_mark(slot, NULL);
    leaf_lock(&slots_lock);
    slot->next_free = free_slots;
    free_slots = slot;
    leaf_unlock(&slots_lock);
    return ANYDSL_OK;
}

anydsl_status_t event_record(struct stream *stream, int32_t id, anydsl_event_t event)
{
    struct event_slot *slot = NULL;
    TRY(lock_event(stream->device, event, &slot));
    // A trace needs the mark, to show where a wait's arrow starts.
    if (device_is_host(stream->device) && stream_is_idle(stream) && !stream->observed) {
        atomic_store_explicit(&slot->stamp_ns, clock_ns(), memory_order_relaxed);
        slot->stamped = event;
        replace_mark(slot, NULL);
        return ANYDSL_OK;
    }
    // Queueing may wait for room, which must not block those who read the event.
    work_unlock(&slot->lock);
    struct mark *mark = NULL;
    TRY(stream_mark(stream, id, &mark));
    anydsl_status_t status = lock_event(stream->device, event, &slot);
    if (status != ANYDSL_OK) {
        mark_release(mark);
        return status;
    }
    atomic_store_explicit(&slot->stamped, 0, memory_order_release);
    replace_mark(slot, mark);
    return ANYDSL_OK;
}

anydsl_status_t event_read(const struct device *device, anydsl_event_t event, struct moment *moment)
{
    struct event_slot *slot = NULL;
    TRY(lock_event(device, event, &slot));
    *moment = (struct moment){
        .device = slot->device,
        .recorded = slot->mark || slot->stamped,
        .mark = mark_retain(slot->mark),
        .stamp_ns = slot->stamp_ns,
    };
    work_unlock(&slot->lock);
    return ANYDSL_OK;
}

anydsl_status_t event_check(const struct device *device, anydsl_event_t event, bool *complete)
{
    struct moment moment;
    TRY(event_read(device, event, &moment));
    *complete =
        moment.mark ? mark_poll(moment.mark) : moment.recorded || !device_is_host(moment.device);
    mark_release(moment.mark);
    return ANYDSL_OK;
}

static anydsl_status_t fail_timeout(anydsl_event_t event)
{
    return fail(ANYDSL_TIMEOUT, "timed out: event %#" PRIx64 " is not complete yet", event);
}

static anydsl_status_t wait_for_first_record(anydsl_event_t event, uint64_t deadline_ns,
                                             struct moment *moment)
{
    struct event_slot *slot = event_slot(event);
    uint64_t warning_ns =
        deadline_ns == NO_DEADLINE ? deadline_after(UNRECORDED_WARNING_NS) : NO_DEADLINE;
    for (;;) {
        uint32_t token = event_count_prepare(&slot->changed);
        TRY(event_read(NULL, event, moment));
        if (moment->recorded)
            return ANYDSL_OK;
        uint64_t now = clock_ns();
        if (now >= deadline_ns)
            return fail_timeout(event);
        if (now >= warning_ns) {
            warn("still waiting for host event %#" PRIx64 ", which was never recorded", event);
            warning_ns = NO_DEADLINE;
        }
        event_count_wait(&slot->changed, token, min_u64(deadline_ns, warning_ns));
    }
}

static bool is_destroyed(anydsl_event_t event)
{
    const struct event_slot *slot = event_slot(event);
    return !slot || slot->handle != event;
}

static anydsl_status_t sleep_on_mark(anydsl_event_t event, struct mark *mark, uint64_t deadline_ns)
{
    for (;;) {
        uint64_t check_ns = deadline_after(DESTROY_CHECK_NS);
        bool done = mark_wait(mark, min_u64(check_ns, deadline_ns));
        if (is_destroyed(event))
            return fail_dead(event);
        if (done)
            return ANYDSL_OK;
        if (deadline_ns <= check_ns)
            return fail_timeout(event);
    }
}

static bool is_issued_or_destroyed(const struct wait *wait)
{
    const struct mark *mark = wait->object;
    return mark->state != MARK_QUEUED || is_destroyed(wait->number);
}

static anydsl_status_t wait_for_mark(anydsl_event_t event, struct mark *mark, uint64_t timeout_ns,
                                     uint64_t deadline_ns)
{
    if (!mark_poll(mark)) {
        if (timeout_ns == 0)
            return fail_timeout(event);
        TRY(stream_check_may_wait(mark));
        struct wait wait = {.awaited = &mark->stream->waiter,
                            .is_over = is_issued_or_destroyed,
                            .object = mark,
                            .number = event};
        // A wait with a deadline ends by itself, and so holds nobody up for good.
        if (thread_waiter && deadline_ns == NO_DEADLINE && !mark_is_soon_issued(mark))
            TRY(wait_begin(&wait));
        const anydsl_status_t status = sleep_on_mark(event, mark, deadline_ns);
        wait_end(&wait);
        TRY(status);
    }
    if (mark->stream->observed)
        span_publish(mark->stream);
    return stream_report(mark, WAIT_FOR_STREAM);
}

anydsl_status_t event_wait(const struct device *device, anydsl_event_t event, uint64_t timeout_ns)
{
    const uint64_t deadline_ns = deadline_after(timeout_ns);
    struct moment moment;
    TRY(event_read(device, event, &moment));
    if (!moment.recorded && device_is_host(moment.device))
        TRY(wait_for_first_record(event, deadline_ns, &moment));
    if (!moment.mark)
        return ANYDSL_OK;
    anydsl_status_t status = wait_for_mark(event, moment.mark, timeout_ns, deadline_ns);
    mark_release(moment.mark);
    return status;
}
